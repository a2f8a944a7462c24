/* SSE. Its MMX forms are in mmintrin.h. */
#ifndef __SANCC_XMMINTRIN_H
#define __SANCC_XMMINTRIN_H
#include <__simd.h>

#if __STDC_HOSTED__
#include <mm_malloc.h>
#endif

__SIMD_ROWS(sse2)

/* These take a constant, so programs may expect macros. */
#define _mm_shuffle_ps _mm_shuffle_ps

__SIMD __m128 _mm_load_ps(const float *__p) { return *(const __m128 *)__p; }
__SIMD __m128 _mm_loadu_ps(const float *__p) { return *(const __m128_u *)__p; }
__SIMD void _mm_store_ps(float *__p, __m128 __a) { *(__m128 *)__p = __a; }
__SIMD void _mm_storeu_ps(float *__p, __m128 __a) { *(__m128_u *)__p = __a; }
__SIMD __m128 _mm_setzero_ps(void) { return (__m128){0}; }
#define _mm_undefined_ps _mm_setzero_ps
__SIMD_OPERATOR(_mm_and_ps, __m128, __v2du, &)
__SIMD_OPERATOR(_mm_or_ps, __m128, __v2du, |)
__SIMD_OPERATOR(_mm_xor_ps, __m128, __v2du, ^)
__SIMD __m128 _mm_andnot_ps(__m128 __a, __m128 __b) { return (__m128)(~(__v2du)__a & (__v2du)__b); }
__SIMD __m128 _mm_set_ps(float __d, float __c, float __b, float __a) { return (__m128){__a, __b, __c, __d}; }
__SIMD __m128 _mm_setr_ps(float __a, float __b, float __c, float __d) { return (__m128){__a, __b, __c, __d}; }
__SIMD __m128 _mm_set1_ps(float __a) { return (__m128){__a, __a, __a, __a}; }
__SIMD_OPERATOR(_mm_add_ps, __m128, __m128, +)
__SIMD_OPERATOR(_mm_sub_ps, __m128, __m128, -)
__SIMD_OPERATOR(_mm_mul_ps, __m128, __m128, *)
__SIMD_OPERATOR(_mm_div_ps, __m128, __m128, /)
__SIMD_OPERATOR(_mm_cmpeq_ps, __m128, __m128, ==)
__SIMD_OPERATOR(_mm_cmpneq_ps, __m128, __m128, !=)
__SIMD_OPERATOR(_mm_cmplt_ps, __m128, __m128, <)
__SIMD_OPERATOR(_mm_cmple_ps, __m128, __m128, <=)
__SIMD_OPERATOR(_mm_cmpgt_ps, __m128, __m128, >)
__SIMD_OPERATOR(_mm_cmpge_ps, __m128, __m128, >=)
__SIMD __m128 _mm_cmpngt_ps(__m128 __a, __m128 __b) { return _mm_cmpnlt_ps(__b, __a); }
__SIMD __m128 _mm_cmpnge_ps(__m128 __a, __m128 __b) { return _mm_cmpnle_ps(__b, __a); }
__SIMD __m128 _mm_cmpgt_ss(__m128 __a, __m128 __b) { return _mm_move_ss(__a, _mm_cmplt_ss(__b, __a)); }
__SIMD __m128 _mm_cmpge_ss(__m128 __a, __m128 __b) { return _mm_move_ss(__a, _mm_cmple_ss(__b, __a)); }
__SIMD __m128 _mm_cmpngt_ss(__m128 __a, __m128 __b) { return _mm_move_ss(__a, _mm_cmpnlt_ss(__b, __a)); }
__SIMD __m128 _mm_cmpnge_ss(__m128 __a, __m128 __b) { return _mm_move_ss(__a, _mm_cmpnle_ss(__b, __a)); }
__SIMD int _mm_comieq_ss(__m128 __a, __m128 __b) { return __a[0] == __b[0]; }
#define _mm_ucomieq_ss _mm_comieq_ss
__SIMD int _mm_comineq_ss(__m128 __a, __m128 __b) { return __a[0] != __b[0]; }
#define _mm_ucomineq_ss _mm_comineq_ss
__SIMD int _mm_comilt_ss(__m128 __a, __m128 __b) { return __a[0] < __b[0]; }
#define _mm_ucomilt_ss _mm_comilt_ss
__SIMD int _mm_comile_ss(__m128 __a, __m128 __b) { return __a[0] <= __b[0]; }
#define _mm_ucomile_ss _mm_comile_ss
__SIMD int _mm_comigt_ss(__m128 __a, __m128 __b) { return __a[0] > __b[0]; }
#define _mm_ucomigt_ss _mm_comigt_ss
__SIMD int _mm_comige_ss(__m128 __a, __m128 __b) { return __a[0] >= __b[0]; }
#define _mm_ucomige_ss _mm_comige_ss
__SIMD __m128 _mm_cvtsi32_ss(__m128 __a, int __b) { return _mm_move_ss(__a, (__m128){(float)__b}); }
__SIMD __m128 _mm_cvtsi64_ss(__m128 __a, long long __b) { return _mm_move_ss(__a, (__m128){(float)__b}); }
__SIMD float _mm_cvtss_f32(__m128 __a) { return __a[0]; }
__SIMD __m128 _mm_set_ss(float __a) { return (__m128){__a}; }
__SIMD __m128 _mm_load_ss(const float *__p) { return (__m128){*(const __float_u *)__p}; }
__SIMD __m128 _mm_load1_ps(const float *__p) { return _mm_set1_ps(*(const __float_u *)__p); }
__SIMD __m128 _mm_loadr_ps(const float *__p) {
    __m128 __a = _mm_load_ps(__p); return __builtin_shufflevector(__a, __a, 3, 2, 1, 0);
}
__SIMD void _mm_store_ss(float *__p, __m128 __a) { *(__float_u *)__p = __a[0]; }
__SIMD void _mm_store1_ps(float *__p, __m128 __a) { _mm_store_ps(__p, _mm_set1_ps(__a[0])); }
__SIMD void _mm_storer_ps(float *__p, __m128 __a) { _mm_store_ps(__p, __builtin_shufflevector(__a, __a, 3, 2, 1, 0)); }
#define _mm_set_ps1 _mm_set1_ps
#define _mm_load_ps1 _mm_load1_ps
#define _mm_store_ps1 _mm_store1_ps
__SIMD __m128 _mm_sqrt_ss(__m128 __a) { return __simd_sqrt_ss(__a, __a); }
__SIMD __m128 _mm_rcp_ss(__m128 __a) { return __simd_rcp_ss(__a, __a); }
__SIMD __m128 _mm_rsqrt_ss(__m128 __a) { return __simd_rsqrt_ss(__a, __a); }
__SIMD __m128 _mm_loadl_pi(__m128 __a, const __m64 *__p) {
    return (__m128)(__m128i){*(const __long_u *)__p, ((__m128i)__a)[1]};
}
__SIMD __m128 _mm_loadh_pi(__m128 __a, const __m64 *__p) {
    return (__m128)(__m128i){((__m128i)__a)[0], *(const __long_u *)__p};
}
__SIMD void _mm_storel_pi(__m64 *__p, __m128 __a) { *(__long_u *)__p = ((__m128i)__a)[0]; }
__SIMD void _mm_storeh_pi(__m64 *__p, __m128 __a) { *(__long_u *)__p = ((__m128i)__a)[1]; }
__SIMD void _mm_sfence(void) { __builtin_ia32_sfence(); }
__SIMD void _mm_pause(void) { __builtin_ia32_pause(); }
__SIMD unsigned _mm_getcsr(void) { unsigned __r; __simd_store_csr(&__r); return __r; }
__SIMD void _mm_setcsr(unsigned __a) { __simd_load_csr(&__a); }
#define _mm_cvtss_si64x _mm_cvtss_si64
#define _mm_cvttss_si64x _mm_cvttss_si64
#define _mm_cvtsi64x_ss _mm_cvtsi64_ss
#define _mm_cvt_ss2si _mm_cvtss_si32
#define _mm_cvtt_ss2si _mm_cvttss_si32
#define _mm_cvt_si2ss _mm_cvtsi32_ss
#define _MM_HINT_ET0 7
#define _MM_HINT_ET1 6
#define _MM_HINT_T0 3
#define _MM_HINT_T1 2
#define _MM_HINT_T2 1
#define _MM_HINT_NTA 0
#define _MM_ROUND_NEAREST 0
#define _MM_ROUND_DOWN 0x2000
#define _MM_ROUND_UP 0x4000
#define _MM_ROUND_TOWARD_ZERO 0x6000
#define _MM_ROUND_MASK 0x6000
#define _MM_FLUSH_ZERO_ON 0x8000
#define _MM_FLUSH_ZERO_OFF 0
#define _MM_FLUSH_ZERO_MASK 0x8000
#define _MM_EXCEPT_MASK 0x3f
#define _MM_MASK_MASK 0x1f80
#define _MM_EXCEPT_INVALID 0x1
#define _MM_MASK_INVALID 0x80
#define _MM_EXCEPT_DENORM 0x2
#define _MM_MASK_DENORM 0x100
#define _MM_EXCEPT_DIV_ZERO 0x4
#define _MM_MASK_DIV_ZERO 0x200
#define _MM_EXCEPT_OVERFLOW 0x8
#define _MM_MASK_OVERFLOW 0x400
#define _MM_EXCEPT_UNDERFLOW 0x10
#define _MM_MASK_UNDERFLOW 0x800
#define _MM_EXCEPT_INEXACT 0x20
#define _MM_MASK_INEXACT 0x1000
#define _MM_GET_ROUNDING_MODE() (_mm_getcsr() & _MM_ROUND_MASK)
#define _MM_SET_ROUNDING_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_ROUND_MASK) | (bits))
#define _MM_GET_FLUSH_ZERO_MODE() (_mm_getcsr() & _MM_FLUSH_ZERO_MASK)
#define _MM_SET_FLUSH_ZERO_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_FLUSH_ZERO_MASK) | (bits))
#define _MM_GET_EXCEPTION_STATE() (_mm_getcsr() & _MM_EXCEPT_MASK)
#define _MM_SET_EXCEPTION_STATE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_EXCEPT_MASK) | (bits))
#define _MM_GET_EXCEPTION_MASK() (_mm_getcsr() & _MM_MASK_MASK)
#define _MM_SET_EXCEPTION_MASK(bits) _mm_setcsr((_mm_getcsr() & ~_MM_MASK_MASK) | (bits))
#define _mm_prefetch(address, hint) __builtin_prefetch((const void *)(address), (hint) >> 2 & 1, (hint) & 3)
#define _MM_ALIGN16 __attribute__((__aligned__(16)))
#define _MM_SHUFFLE(d, c, b, a) ((d) << 6 | (c) << 4 | (b) << 2 | (a))
#define _MM_TRANSPOSE4_PS(a, b, c, d) do { \
    __m128 __low_ab = _mm_unpacklo_ps(a, b), __high_ab = _mm_unpackhi_ps(a, b); \
    __m128 __low_cd = _mm_unpacklo_ps(c, d), __high_cd = _mm_unpackhi_ps(c, d); \
    (a) = _mm_movelh_ps(__low_ab, __low_cd), (b) = _mm_movehl_ps(__low_cd, __low_ab); \
    (c) = _mm_movelh_ps(__high_ab, __high_cd), (d) = _mm_movehl_ps(__high_cd, __high_ab); \
} while (0)

#include <emmintrin.h>

#endif
