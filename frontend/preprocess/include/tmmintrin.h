/* SSSE3. */
#ifndef __SANCC_TMMINTRIN_H
#define __SANCC_TMMINTRIN_H
#include <pmmintrin.h>

__SIMD_UNARY(_mm_abs_epi8, __m128i, __m128i, "pabsb")
__SIMD_BINARY(_mm_sign_epi8, __m128i, "psignb")
__SIMD_UNARY(_mm_abs_epi16, __m128i, __m128i, "pabsw")
__SIMD_BINARY(_mm_sign_epi16, __m128i, "psignw")
__SIMD_UNARY(_mm_abs_epi32, __m128i, __m128i, "pabsd")
__SIMD_BINARY(_mm_sign_epi32, __m128i, "psignd")
__SIMD_BINARY(_mm_hadd_epi16, __m128i, "phaddw")
__SIMD_BINARY(_mm_hadd_epi32, __m128i, "phaddd")
__SIMD_BINARY(_mm_hadds_epi16, __m128i, "phaddsw")
__SIMD_BINARY(_mm_hsub_epi16, __m128i, "phsubw")
__SIMD_BINARY(_mm_hsub_epi32, __m128i, "phsubd")
__SIMD_BINARY(_mm_hsubs_epi16, __m128i, "phsubsw")
__SIMD_BINARY(_mm_maddubs_epi16, __m128i, "pmaddubsw")
__SIMD_BINARY(_mm_mulhrs_epi16, __m128i, "pmulhrsw")
__SIMD_BINARY(_mm_shuffle_epi8, __m128i, "pshufb")
#define _mm_alignr_epi8(a, b, control) __simd_binary_with(__m128i, "palignr", a, b, control)

#endif
