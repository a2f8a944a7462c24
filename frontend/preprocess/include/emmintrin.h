/* SSE2. Its MMX forms are in mmintrin.h. */
#ifndef __SANCC_EMMINTRIN_H
#define __SANCC_EMMINTRIN_H
#include <xmmintrin.h>

/* These take a constant, so programs may expect macros. */
#define _mm_shuffle_pd _mm_shuffle_pd
#define _mm_slli_si128 _mm_slli_si128
#define _mm_srli_si128 _mm_srli_si128
#define _mm_shuffle_epi32 _mm_shuffle_epi32
#define _mm_shufflelo_epi16 _mm_shufflelo_epi16
#define _mm_shufflehi_epi16 _mm_shufflehi_epi16

__SIMD __m128d _mm_load_pd(const double *__p) { return *(const __m128d *)__p; }
__SIMD __m128d _mm_loadu_pd(const double *__p) { return *(const __m128d_u *)__p; }
__SIMD void _mm_store_pd(double *__p, __m128d __a) { *(__m128d *)__p = __a; }
__SIMD void _mm_storeu_pd(double *__p, __m128d __a) { *(__m128d_u *)__p = __a; }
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
#define _mm_slli_epi16(a, count) __simd_shift(_mm_sll_epi16, __simd_slli_epi16, a, count)
#define _mm_slli_epi32(a, count) __simd_shift(_mm_sll_epi32, __simd_slli_epi32, a, count)
#define _mm_slli_epi64(a, count) __simd_shift(_mm_sll_epi64, __simd_slli_epi64, a, count)
#define _mm_srli_epi16(a, count) __simd_shift(_mm_srl_epi16, __simd_srli_epi16, a, count)
#define _mm_srli_epi32(a, count) __simd_shift(_mm_srl_epi32, __simd_srli_epi32, a, count)
#define _mm_srli_epi64(a, count) __simd_shift(_mm_srl_epi64, __simd_srli_epi64, a, count)
#define _mm_srai_epi16(a, count) __simd_shift(_mm_sra_epi16, __simd_srai_epi16, a, count)
#define _mm_srai_epi32(a, count) __simd_shift(_mm_sra_epi32, __simd_srai_epi32, a, count)
#define _mm_bslli_si128 _mm_slli_si128
#define _mm_bsrli_si128 _mm_srli_si128
#define _mm_extract_epi16(a, index) ((int)__simd_extract(__v8hu, a, index))
#define _mm_insert_epi16(a, value, index) __simd_insert(__v8hu, a, value, index)
__SIMD __m128i _mm_loadu_si16(const void *__p) { return (__m128i)(__v8hi){*(const __short_u *)__p}; }
__SIMD void _mm_storeu_si16(void *__p, __m128i __a) { *(__short_u *)__p = ((__v8hi)__a)[0]; }
__SIMD __m128i _mm_cvtsi32_si128(int __a) { return (__m128i)(__v4si){__a}; }
__SIMD int _mm_cvtsi128_si32(__m128i __a) { return ((__v4si)__a)[0]; }
__SIMD __m128i _mm_loadu_si32(const void *__p) { return (__m128i)(__v4si){*(const __int_u *)__p}; }
__SIMD void _mm_storeu_si32(void *__p, __m128i __a) { *(__int_u *)__p = ((__v4si)__a)[0]; }
__SIMD __m128i _mm_cvtsi64_si128(long long __a) { return (__m128i)(__v2di){__a}; }
__SIMD long long _mm_cvtsi128_si64(__m128i __a) { return ((__v2di)__a)[0]; }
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
