/* SSE2. Its MMX forms are in mmintrin.h. */
#ifndef __SANCC_EMMINTRIN_H
#define __SANCC_EMMINTRIN_H
#include <xmmintrin.h>

__SIMD __m128d _mm_load_pd(const double *__p) { return *(const __m128d *)__p; }
__SIMD __m128d _mm_loadu_pd(const double *__p) { return *(const __m128d_u *)__p; }
__SIMD void _mm_store_pd(double *__p, __m128d __a) { *(__m128d *)__p = __a; }
__SIMD void _mm_storeu_pd(double *__p, __m128d __a) { *(__m128d_u *)__p = __a; }
__SIMD_STREAM(_mm_stream_pd, __m128d, "movntpd", "x")
__SIMD __m128d _mm_setzero_pd(void) { return (__m128d){0}; }
#define _mm_undefined_pd _mm_setzero_pd
__SIMD_OPERATOR(_mm_and_pd, __m128d, __v2du, &)
__SIMD_OPERATOR(_mm_or_pd, __m128d, __v2du, |)
__SIMD_OPERATOR(_mm_xor_pd, __m128d, __v2du, ^)
__SIMD __m128d _mm_andnot_pd(__m128d __a, __m128d __b) { return (__m128d)(~(__v2du)__a & (__v2du)__b); }
__SIMD __m128d _mm_set_pd(double __b, double __a) { return (__m128d){__a, __b}; }
__SIMD __m128d _mm_setr_pd(double __a, double __b) { return (__m128d){__a, __b}; }
__SIMD __m128d _mm_set1_pd(double __a) { return (__m128d){__a, __a}; }
__SIMD_OPERATOR(_mm_add_pd, __m128d, __m128d, +)
__SIMD_OPERATOR(_mm_sub_pd, __m128d, __m128d, -)
__SIMD_OPERATOR(_mm_mul_pd, __m128d, __m128d, *)
__SIMD_OPERATOR(_mm_div_pd, __m128d, __m128d, /)
__SIMD_OPERATOR(_mm_cmpeq_pd, __m128d, __m128d, ==)
__SIMD_OPERATOR(_mm_cmpneq_pd, __m128d, __m128d, !=)
__SIMD_OPERATOR(_mm_cmplt_pd, __m128d, __m128d, <)
__SIMD_OPERATOR(_mm_cmple_pd, __m128d, __m128d, <=)
__SIMD_OPERATOR(_mm_cmpgt_pd, __m128d, __m128d, >)
__SIMD_OPERATOR(_mm_cmpge_pd, __m128d, __m128d, >=)
__SIMD_BINARY(_mm_min_pd, __m128d, __SIMD_LANES(64) "minpd")
__SIMD_BINARY(_mm_max_pd, __m128d, __SIMD_LANES(64) "maxpd")
__SIMD_BINARY(_mm_cmpnlt_pd, __m128d, __SIMD_LANES(64) "cmpnltpd")
__SIMD_BINARY(_mm_cmpnle_pd, __m128d, __SIMD_LANES(64) "cmpnlepd")
__SIMD_BINARY(_mm_cmpord_pd, __m128d, __SIMD_LANES(64) "cmpordpd")
__SIMD_BINARY(_mm_cmpunord_pd, __m128d, __SIMD_LANES(64) "cmpunordpd")
__SIMD_BINARY(_mm_unpackhi_pd, __m128d, __SIMD_MOVES "unpckhpd")
__SIMD_BINARY(_mm_unpacklo_pd, __m128d, __SIMD_MOVES "unpcklpd")
__SIMD_BINARY(_mm_add_sd, __m128d, __SIMD_LANES(64) "addsd")
__SIMD_BINARY(_mm_sub_sd, __m128d, __SIMD_LANES(64) "subsd")
__SIMD_BINARY(_mm_mul_sd, __m128d, __SIMD_LANES(64) "mulsd")
__SIMD_BINARY(_mm_div_sd, __m128d, __SIMD_LANES(64) "divsd")
__SIMD_BINARY(_mm_min_sd, __m128d, __SIMD_LANES(64) "minsd")
__SIMD_BINARY(_mm_max_sd, __m128d, __SIMD_LANES(64) "maxsd")
__SIMD_BINARY(_mm_cmpeq_sd, __m128d, __SIMD_LANES(64) "cmpeqsd")
__SIMD_BINARY(_mm_cmpneq_sd, __m128d, __SIMD_LANES(64) "cmpneqsd")
__SIMD_BINARY(_mm_cmplt_sd, __m128d, __SIMD_LANES(64) "cmpltsd")
__SIMD_BINARY(_mm_cmple_sd, __m128d, __SIMD_LANES(64) "cmplesd")
__SIMD_BINARY(_mm_cmpnlt_sd, __m128d, __SIMD_LANES(64) "cmpnltsd")
__SIMD_BINARY(_mm_cmpnle_sd, __m128d, __SIMD_LANES(64) "cmpnlesd")
__SIMD_BINARY(_mm_cmpord_sd, __m128d, __SIMD_LANES(64) "cmpordsd")
__SIMD_BINARY(_mm_cmpunord_sd, __m128d, __SIMD_LANES(64) "cmpunordsd")
__SIMD_BINARY(_mm_move_sd, __m128d, __SIMD_MOVES "movsd")
__SIMD __m128d _mm_cmpngt_pd(__m128d __a, __m128d __b) { return _mm_cmpnlt_pd(__b, __a); }
__SIMD __m128d _mm_cmpnge_pd(__m128d __a, __m128d __b) { return _mm_cmpnle_pd(__b, __a); }
__SIMD __m128d _mm_cmpgt_sd(__m128d __a, __m128d __b) { return _mm_move_sd(__a, _mm_cmplt_sd(__b, __a)); }
__SIMD __m128d _mm_cmpge_sd(__m128d __a, __m128d __b) { return _mm_move_sd(__a, _mm_cmple_sd(__b, __a)); }
__SIMD __m128d _mm_cmpngt_sd(__m128d __a, __m128d __b) { return _mm_move_sd(__a, _mm_cmpnlt_sd(__b, __a)); }
__SIMD __m128d _mm_cmpnge_sd(__m128d __a, __m128d __b) { return _mm_move_sd(__a, _mm_cmpnle_sd(__b, __a)); }
__SIMD int _mm_comieq_sd(__m128d __a, __m128d __b) { return __a[0] == __b[0]; }
#define _mm_ucomieq_sd _mm_comieq_sd
__SIMD int _mm_comineq_sd(__m128d __a, __m128d __b) { return __a[0] != __b[0]; }
#define _mm_ucomineq_sd _mm_comineq_sd
__SIMD int _mm_comilt_sd(__m128d __a, __m128d __b) { return __a[0] < __b[0]; }
#define _mm_ucomilt_sd _mm_comilt_sd
__SIMD int _mm_comile_sd(__m128d __a, __m128d __b) { return __a[0] <= __b[0]; }
#define _mm_ucomile_sd _mm_comile_sd
__SIMD int _mm_comigt_sd(__m128d __a, __m128d __b) { return __a[0] > __b[0]; }
#define _mm_ucomigt_sd _mm_comigt_sd
__SIMD int _mm_comige_sd(__m128d __a, __m128d __b) { return __a[0] >= __b[0]; }
#define _mm_ucomige_sd _mm_comige_sd
__SIMD_UNARY(_mm_sqrt_pd, __m128d, __m128d, __SIMD_LANES(64) "sqrtpd")
#define _mm_shuffle_pd(a, b, control) __simd_binary_with(__m128d, __SIMD_MOVES "shufpd", a, b, control)
__SIMD_TO_INTEGER(_mm_movemask_pd, int, __m128d, __SIMD_MOVES "movmskpd")
__SIMD_FIRST_TO_INTEGER(_mm_cvtsd_si32, int, __m128d, __SIMD_LANES(128) "cvtsd2si")
__SIMD_FIRST_TO_INTEGER(_mm_cvttsd_si32, int, __m128d, __SIMD_LANES(128) "cvttsd2si")
__SIMD_FIRST_TO_INTEGER(_mm_cvtsd_si64, long long, __m128d, __SIMD_LANES(128) "cvtsd2si")
__SIMD_FIRST_TO_INTEGER(_mm_cvttsd_si64, long long, __m128d, __SIMD_LANES(128) "cvttsd2si")
__SIMD __m128d _mm_cvtsi32_sd(__m128d __a, int __b) { return _mm_move_sd(__a, (__m128d){(double)__b}); }
__SIMD __m128d _mm_cvtsi64_sd(__m128d __a, long long __b) { return _mm_move_sd(__a, (__m128d){(double)__b}); }
__SIMD double _mm_cvtsd_f64(__m128d __a) { return __a[0]; }
__SIMD __m128d _mm_set_sd(double __a) { return (__m128d){__a}; }
__SIMD __m128d _mm_load_sd(const double *__p) { return (__m128d){*(const __double_u *)__p}; }
__SIMD __m128d _mm_load1_pd(const double *__p) { return _mm_set1_pd(*(const __double_u *)__p); }
__SIMD __m128d _mm_loadr_pd(const double *__p) {
    __m128d __a = _mm_load_pd(__p); return __builtin_shufflevector(__a, __a, 1, 0);
}
__SIMD void _mm_store_sd(double *__p, __m128d __a) { *(__double_u *)__p = __a[0]; }
__SIMD void _mm_store1_pd(double *__p, __m128d __a) { _mm_store_pd(__p, _mm_set1_pd(__a[0])); }
__SIMD void _mm_storer_pd(double *__p, __m128d __a) { _mm_store_pd(__p, __builtin_shufflevector(__a, __a, 1, 0)); }
#define _mm_set_pd1 _mm_set1_pd
#define _mm_load_pd1 _mm_load1_pd
#define _mm_store_pd1 _mm_store1_pd

__SIMD_BINARY(_mm_sqrt_sd, __m128d, __SIMD_LANES(64) "sqrtsd")
__SIMD_UNARY(_mm_cvtpd_ps, __m128, __m128d, __SIMD_LANES(128) "cvtpd2ps")
__SIMD_WIDEN(_mm_cvtps_pd, __m128, "cvtps2pd")
__SIMD_WIDEN(_mm_cvtepi32_pd, __m128i, "cvtdq2pd")
__SIMD_UNARY(_mm_cvtepi32_ps, __m128, __m128i, __SIMD_LANES(32) "cvtdq2ps")
__SIMD_UNARY(_mm_cvtpd_epi32, __m128i, __m128d, __SIMD_LANES(128) "cvtpd2dq")
__SIMD_UNARY(_mm_cvttpd_epi32, __m128i, __m128d, __SIMD_LANES(128) "cvttpd2dq")
__SIMD_UNARY(_mm_cvtps_epi32, __m128i, __m128, __SIMD_LANES(32) "cvtps2dq")
__SIMD_UNARY(_mm_cvttps_epi32, __m128i, __m128, __SIMD_LANES(32) "cvttps2dq")
__SIMD __m128 _mm_cvtsd_ss(__m128 __a, __m128d __b) { return _mm_move_ss(__a, (__m128){(float)__b[0]}); }
__SIMD __m128d _mm_cvtss_sd(__m128d __a, __m128 __b) { return (__m128d){__b[0], __a[1]}; }
__SIMD __m128d _mm_loadl_pd(__m128d __a, const double *__p) { return (__m128d){*(const __double_u *)__p, __a[1]}; }
__SIMD __m128d _mm_loadh_pd(__m128d __a, const double *__p) { return (__m128d){__a[0], *(const __double_u *)__p}; }
__SIMD void _mm_storel_pd(double *__p, __m128d __a) { *(__double_u *)__p = __a[0]; }
__SIMD void _mm_storeh_pd(double *__p, __m128d __a) { *(__double_u *)__p = __a[1]; }
__SIMD __m128d _mm_castps_pd(__m128 __a) { return (__m128d)__a; }
__SIMD __m128i _mm_castps_si128(__m128 __a) { return (__m128i)__a; }
__SIMD __m128 _mm_castpd_ps(__m128d __a) { return (__m128)__a; }
__SIMD __m128i _mm_castpd_si128(__m128d __a) { return (__m128i)__a; }
__SIMD __m128 _mm_castsi128_ps(__m128i __a) { return (__m128)__a; }
__SIMD __m128d _mm_castsi128_pd(__m128i __a) { return (__m128d)__a; }
#define _MM_SHUFFLE2(b, a) ((b) << 1 | (a))

__SIMD __m128i _mm_load_si128(const __m128i *__p) { return *(const __m128i *)__p; }
__SIMD __m128i _mm_loadu_si128(const __m128i_u *__p) { return *(const __m128i_u *)__p; }
__SIMD void _mm_store_si128(__m128i *__p, __m128i __a) { *(__m128i *)__p = __a; }
__SIMD void _mm_storeu_si128(__m128i_u *__p, __m128i __a) { *(__m128i_u *)__p = __a; }
__SIMD_STREAM(_mm_stream_si128, __m128i, "movntdq", "x")
__SIMD __m128i _mm_setzero_si128(void) { return (__m128i){0}; }
#define _mm_undefined_si128 _mm_setzero_si128
__SIMD_OPERATOR(_mm_and_si128, __m128i, __v2du, &)
__SIMD_OPERATOR(_mm_or_si128, __m128i, __v2du, |)
__SIMD_OPERATOR(_mm_xor_si128, __m128i, __v2du, ^)
__SIMD __m128i _mm_andnot_si128(__m128i __a, __m128i __b) { return (__m128i)(~(__v2du)__a & (__v2du)__b); }
__SIMD __m128i _mm_set_epi8(
    char __p, char __o, char __n, char __m, char __l, char __k, char __j, char __i,
    char __h, char __g, char __f, char __e, char __d, char __c, char __b, char __a) {
    return (__m128i)(__v16qi){__a, __b, __c, __d, __e, __f, __g, __h, __i, __j, __k, __l, __m, __n, __o, __p};
}
__SIMD __m128i _mm_setr_epi8(
    char __a, char __b, char __c, char __d, char __e, char __f, char __g, char __h,
    char __i, char __j, char __k, char __l, char __m, char __n, char __o, char __p) {
    return (__m128i)(__v16qi){__a, __b, __c, __d, __e, __f, __g, __h, __i, __j, __k, __l, __m, __n, __o, __p};
}
__SIMD __m128i _mm_set1_epi8(char __a) {
    return (__m128i)(__v16qi){__a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a, __a};
}
__SIMD __m128i _mm_set_epi16(
    short __h, short __g, short __f, short __e, short __d, short __c, short __b, short __a) {
    return (__m128i)(__v8hi){__a, __b, __c, __d, __e, __f, __g, __h};
}
__SIMD __m128i _mm_setr_epi16(
    short __a, short __b, short __c, short __d, short __e, short __f, short __g, short __h) {
    return (__m128i)(__v8hi){__a, __b, __c, __d, __e, __f, __g, __h};
}
__SIMD __m128i _mm_set1_epi16(short __a) { return (__m128i)(__v8hi){__a, __a, __a, __a, __a, __a, __a, __a}; }
__SIMD __m128i _mm_set_epi32(int __d, int __c, int __b, int __a) { return (__m128i)(__v4si){__a, __b, __c, __d}; }
__SIMD __m128i _mm_setr_epi32(int __a, int __b, int __c, int __d) { return (__m128i)(__v4si){__a, __b, __c, __d}; }
__SIMD __m128i _mm_set1_epi32(int __a) { return (__m128i)(__v4si){__a, __a, __a, __a}; }
__SIMD __m128i _mm_set_epi64x(long long __b, long long __a) { return (__m128i){__a, __b}; }
__SIMD __m128i _mm_set1_epi64x(long long __a) { return (__m128i){__a, __a}; }
__SIMD_OPERATOR(_mm_add_epi8, __m128i, __v16qu, +)
__SIMD_OPERATOR(_mm_sub_epi8, __m128i, __v16qu, -)
__SIMD_OPERATOR(_mm_cmpeq_epi8, __m128i, __v16qs, ==)
__SIMD_OPERATOR(_mm_cmpgt_epi8, __m128i, __v16qs, >)
__SIMD_OPERATOR(_mm_cmplt_epi8, __m128i, __v16qs, <)
__SIMD_OPERATOR(_mm_add_epi16, __m128i, __v8hu, +)
__SIMD_OPERATOR(_mm_sub_epi16, __m128i, __v8hu, -)
__SIMD_OPERATOR(_mm_cmpeq_epi16, __m128i, __v8hi, ==)
__SIMD_OPERATOR(_mm_cmpgt_epi16, __m128i, __v8hi, >)
__SIMD_OPERATOR(_mm_cmplt_epi16, __m128i, __v8hi, <)
__SIMD_OPERATOR(_mm_add_epi32, __m128i, __v4su, +)
__SIMD_OPERATOR(_mm_sub_epi32, __m128i, __v4su, -)
__SIMD_OPERATOR(_mm_cmpeq_epi32, __m128i, __v4si, ==)
__SIMD_OPERATOR(_mm_cmpgt_epi32, __m128i, __v4si, >)
__SIMD_OPERATOR(_mm_cmplt_epi32, __m128i, __v4si, <)
__SIMD_OPERATOR(_mm_add_epi64, __m128i, __v2du, +)
__SIMD_OPERATOR(_mm_sub_epi64, __m128i, __v2du, -)
__SIMD_OPERATOR(_mm_mullo_epi16, __m128i, __v8hu, *)
__SIMD_BINARY(_mm_adds_epi8, __m128i, __SIMD_LANES(8) "paddsb")
__SIMD_BINARY(_mm_adds_epu8, __m128i, __SIMD_LANES(8) "paddusb")
__SIMD_BINARY(_mm_subs_epi8, __m128i, __SIMD_LANES(8) "psubsb")
__SIMD_BINARY(_mm_subs_epu8, __m128i, __SIMD_LANES(8) "psubusb")
__SIMD_BINARY(_mm_avg_epu8, __m128i, __SIMD_LANES(8) "pavgb")
__SIMD_BINARY(_mm_adds_epi16, __m128i, __SIMD_LANES(16) "paddsw")
__SIMD_BINARY(_mm_adds_epu16, __m128i, __SIMD_LANES(16) "paddusw")
__SIMD_BINARY(_mm_subs_epi16, __m128i, __SIMD_LANES(16) "psubsw")
__SIMD_BINARY(_mm_subs_epu16, __m128i, __SIMD_LANES(16) "psubusw")
__SIMD_BINARY(_mm_avg_epu16, __m128i, __SIMD_LANES(16) "pavgw")
__SIMD_BINARY(_mm_madd_epi16, __m128i, __SIMD_LANES(32) "pmaddwd")
__SIMD_BINARY(_mm_max_epi16, __m128i, __SIMD_LANES(16) "pmaxsw")
__SIMD_BINARY(_mm_max_epu8, __m128i, __SIMD_LANES(8) "pmaxub")
__SIMD_BINARY(_mm_min_epi16, __m128i, __SIMD_LANES(16) "pminsw")
__SIMD_BINARY(_mm_min_epu8, __m128i, __SIMD_LANES(8) "pminub")
__SIMD_BINARY(_mm_mulhi_epi16, __m128i, __SIMD_LANES(16) "pmulhw")
__SIMD_BINARY(_mm_mulhi_epu16, __m128i, __SIMD_LANES(16) "pmulhuw")
__SIMD_BINARY(_mm_mul_epu32, __m128i, __SIMD_LANES(64) "pmuludq")
__SIMD_BINARY(_mm_sad_epu8, __m128i, __SIMD_LANES(64) "psadbw")
__SIMD_BINARY(_mm_packs_epi16, __m128i, __SIMD_PAIRS(8) "packsswb")
__SIMD_BINARY(_mm_packs_epi32, __m128i, __SIMD_PAIRS(16) "packssdw")
__SIMD_BINARY(_mm_packus_epi16, __m128i, __SIMD_PAIRS(8) "packuswb")
__SIMD_BINARY(_mm_unpacklo_epi8, __m128i, __SIMD_MOVES "punpcklbw")
__SIMD_BINARY(_mm_unpackhi_epi8, __m128i, __SIMD_MOVES "punpckhbw")
__SIMD_BINARY(_mm_unpacklo_epi16, __m128i, __SIMD_MOVES "punpcklwd")
__SIMD_BINARY(_mm_unpackhi_epi16, __m128i, __SIMD_MOVES "punpckhwd")
__SIMD_BINARY(_mm_unpacklo_epi32, __m128i, __SIMD_MOVES "punpckldq")
__SIMD_BINARY(_mm_unpackhi_epi32, __m128i, __SIMD_MOVES "punpckhdq")
__SIMD_BINARY(_mm_unpacklo_epi64, __m128i, __SIMD_MOVES "punpcklqdq")
__SIMD_BINARY(_mm_unpackhi_epi64, __m128i, __SIMD_MOVES "punpckhqdq")
__SIMD_BINARY(_mm_sll_epi16, __m128i, __SIMD_STEERED(128) "psllw")
#define _mm_slli_epi16(a, count) __simd_shift(_mm_sll_epi16, __SIMD_MOVES "psllw", a, count)
__SIMD_BINARY(_mm_sll_epi32, __m128i, __SIMD_STEERED(128) "pslld")
#define _mm_slli_epi32(a, count) __simd_shift(_mm_sll_epi32, __SIMD_MOVES "pslld", a, count)
__SIMD_BINARY(_mm_sll_epi64, __m128i, __SIMD_STEERED(128) "psllq")
#define _mm_slli_epi64(a, count) __simd_shift(_mm_sll_epi64, __SIMD_MOVES "psllq", a, count)
__SIMD_BINARY(_mm_srl_epi16, __m128i, __SIMD_STEERED(128) "psrlw")
#define _mm_srli_epi16(a, count) __simd_shift(_mm_srl_epi16, __SIMD_MOVES "psrlw", a, count)
__SIMD_BINARY(_mm_srl_epi32, __m128i, __SIMD_STEERED(128) "psrld")
#define _mm_srli_epi32(a, count) __simd_shift(_mm_srl_epi32, __SIMD_MOVES "psrld", a, count)
__SIMD_BINARY(_mm_srl_epi64, __m128i, __SIMD_STEERED(128) "psrlq")
#define _mm_srli_epi64(a, count) __simd_shift(_mm_srl_epi64, __SIMD_MOVES "psrlq", a, count)
__SIMD_BINARY(_mm_sra_epi16, __m128i, __SIMD_STEERED(128) "psraw")
#define _mm_srai_epi16(a, count) __simd_shift(_mm_sra_epi16, __SIMD_MOVES "psraw", a, count)
__SIMD_BINARY(_mm_sra_epi32, __m128i, __SIMD_STEERED(128) "psrad")
#define _mm_srai_epi32(a, count) __simd_shift(_mm_sra_epi32, __SIMD_MOVES "psrad", a, count)
#define _mm_slli_si128(a, count) __simd_shift_by_constant(__SIMD_MOVES "pslldq", a, count)
#define _mm_bslli_si128 _mm_slli_si128
#define _mm_srli_si128(a, count) __simd_shift_by_constant(__SIMD_MOVES "psrldq", a, count)
#define _mm_bsrli_si128 _mm_srli_si128
#define _mm_shuffle_epi32(a, control) __simd_unary_with(__m128i, __m128i, "=x", __SIMD_MOVES "pshufd", a, control)
#define _mm_shufflelo_epi16(a, control) __simd_unary_with(__m128i, __m128i, "=x", __SIMD_MOVES "pshuflw", a, control)
#define _mm_shufflehi_epi16(a, control) __simd_unary_with(__m128i, __m128i, "=x", __SIMD_MOVES "pshufhw", a, control)
__SIMD_TO_INTEGER(_mm_movemask_epi8, int, __m128i, __SIMD_MOVES "pmovmskb")
#define _mm_extract_epi16(a, index) ((int)__simd_extract(__v8hu, a, index))
#define _mm_insert_epi16(a, value, index) __simd_insert(__v8hu, a, value, index)
__SIMD __m128i _mm_loadu_si16(const void *__p) { return (__m128i)(__v8hi){*(const __short_u *)__p}; }
__SIMD void _mm_storeu_si16(void *__p, __m128i __a) { *(__short_u *)__p = ((__v8hi)__a)[0]; }
__SIMD __m128i _mm_cvtsi32_si128(int __a) { return (__m128i)(__v4si){__a}; }
__SIMD int _mm_cvtsi128_si32(__m128i __a) { return ((__v4si)__a)[0]; }
__SIMD_STREAM(_mm_stream_si32, __int_u, "movnti", "r")
__SIMD __m128i _mm_loadu_si32(const void *__p) { return (__m128i)(__v4si){*(const __int_u *)__p}; }
__SIMD void _mm_storeu_si32(void *__p, __m128i __a) { *(__int_u *)__p = ((__v4si)__a)[0]; }
__SIMD __m128i _mm_cvtsi64_si128(long long __a) { return (__m128i)(__v2di){__a}; }
__SIMD long long _mm_cvtsi128_si64(__m128i __a) { return ((__v2di)__a)[0]; }
__SIMD_STREAM(_mm_stream_si64, __long_u, "movnti", "r")
__SIMD __m128i _mm_loadu_si64(const void *__p) { return (__m128i)(__v2di){*(const __long_u *)__p}; }
__SIMD void _mm_storeu_si64(void *__p, __m128i __a) { *(__long_u *)__p = ((__v2di)__a)[0]; }
#define _mm_loadl_epi64 _mm_loadu_si64
#define _mm_storel_epi64 _mm_storeu_si64
#define _mm_cvtsd_si64x _mm_cvtsd_si64
#define _mm_cvttsd_si64x _mm_cvttsd_si64
#define _mm_cvtsi64x_sd _mm_cvtsi64_sd
#define _mm_cvtsi64x_si128 _mm_cvtsi64_si128
#define _mm_cvtsi128_si64x _mm_cvtsi128_si64
__SIMD __m128i _mm_move_epi64(__m128i __a) { return (__m128i){__a[0]}; }
__SIMD void _mm_maskmoveu_si128(__m128i __a, __m128i __mask, char *__p) {
    for (int __i = 0; __i < 16; __i++)
        if (((__v16qs)__mask)[__i] < 0) __p[__i] = ((__v16qi)__a)[__i];
}
__SIMD void _mm_lfence(void) { __builtin_ia32_lfence(); }
__SIMD void _mm_mfence(void) { __builtin_ia32_mfence(); }
__SIMD void _mm_clflush(const void *__p) { __builtin_ia32_clflush(__p); }

#include <mmintrin.h>

#endif
