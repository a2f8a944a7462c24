/* AES and PCLMUL. */
#ifndef __SANCC_WMMINTRIN_H
#define __SANCC_WMMINTRIN_H
#include <emmintrin.h>

__SIMD_BINARY(_mm_aesenc_si128, __m128i, __SIMD_LANES(128) "aesenc")
__SIMD_BINARY(_mm_aesenclast_si128, __m128i, __SIMD_LANES(128) "aesenclast")
__SIMD_BINARY(_mm_aesdec_si128, __m128i, __SIMD_LANES(128) "aesdec")
__SIMD_BINARY(_mm_aesdeclast_si128, __m128i, __SIMD_LANES(128) "aesdeclast")
__SIMD_UNARY(_mm_aesimc_si128, __m128i, __m128i, __SIMD_LANES(128) "aesimc")
#define _mm_aeskeygenassist_si128(a, control) \
    __simd_unary_with(__m128i, __m128i, "=x", __SIMD_LANES(128) "aeskeygenassist", a, control)
#define _mm_clmulepi64_si128(a, b, control) __simd_binary_with(__m128i, __SIMD_LANES(128) "pclmulqdq", a, b, control)

#endif
