/* SSSE3. */
#ifndef __SANCC_TMMINTRIN_H
#define __SANCC_TMMINTRIN_H
#include <pmmintrin.h>

__SIMD_UNARY(_mm_abs_epi8, __m128i, __m128i, __SIMD_LANES(8) "pabsb")
__SIMD_BINARY(_mm_sign_epi8, __m128i, __SIMD_LANES(8) "psignb")
__SIMD_UNARY(_mm_abs_epi16, __m128i, __m128i, __SIMD_LANES(16) "pabsw")
__SIMD_BINARY(_mm_sign_epi16, __m128i, __SIMD_LANES(16) "psignw")
__SIMD_UNARY(_mm_abs_epi32, __m128i, __m128i, __SIMD_LANES(32) "pabsd")
__SIMD_BINARY(_mm_sign_epi32, __m128i, __SIMD_LANES(32) "psignd")
__SIMD_BINARY(_mm_hadd_epi16, __m128i, __SIMD_PAIRS(16) "phaddw")
__SIMD_BINARY(_mm_hadd_epi32, __m128i, __SIMD_PAIRS(32) "phaddd")
__SIMD_BINARY(_mm_hadds_epi16, __m128i, __SIMD_PAIRS(16) "phaddsw")
__SIMD_BINARY(_mm_hsub_epi16, __m128i, __SIMD_PAIRS(16) "phsubw")
__SIMD_BINARY(_mm_hsub_epi32, __m128i, __SIMD_PAIRS(32) "phsubd")
__SIMD_BINARY(_mm_hsubs_epi16, __m128i, __SIMD_PAIRS(16) "phsubsw")
__SIMD_BINARY(_mm_maddubs_epi16, __m128i, __SIMD_LANES(16) "pmaddubsw")
__SIMD_BINARY(_mm_mulhrs_epi16, __m128i, __SIMD_LANES(16) "pmulhrsw")
__SIMD_BINARY(_mm_shuffle_epi8, __m128i, __SIMD_STEERED(8) "pshufb")
#define _mm_alignr_epi8(a, b, control) __simd_binary_with(__m128i, __SIMD_MOVES "palignr", a, b, control)

__SIMD_HALF(_mm_sign_pi8, _mm_sign_epi8)
__SIMD_HALF(_mm_sign_pi16, _mm_sign_epi16)
__SIMD_HALF(_mm_sign_pi32, _mm_sign_epi32)
__SIMD_HALF(_mm_maddubs_pi16, _mm_maddubs_epi16)
__SIMD_HALF(_mm_mulhrs_pi16, _mm_mulhrs_epi16)
__SIMD_HALF_JOINED(_mm_hadd_pi16, _mm_hadd_epi16)
__SIMD_HALF_JOINED(_mm_hadd_pi32, _mm_hadd_epi32)
__SIMD_HALF_JOINED(_mm_hadds_pi16, _mm_hadds_epi16)
__SIMD_HALF_JOINED(_mm_hsub_pi16, _mm_hsub_epi16)
__SIMD_HALF_JOINED(_mm_hsub_pi32, _mm_hsub_epi32)
__SIMD_HALF_JOINED(_mm_hsubs_pi16, _mm_hsubs_epi16)
__SIMD __m64 _mm_abs_pi8(__m64 __a) { return _mm_movepi64_pi64(_mm_abs_epi8(_mm_movpi64_epi64(__a))); }
__SIMD __m64 _mm_abs_pi16(__m64 __a) { return _mm_movepi64_pi64(_mm_abs_epi16(_mm_movpi64_epi64(__a))); }
__SIMD __m64 _mm_abs_pi32(__m64 __a) { return _mm_movepi64_pi64(_mm_abs_epi32(_mm_movpi64_epi64(__a))); }
__SIMD __m64 _mm_shuffle_pi8(__m64 __a, __m64 __b) {
    return _mm_movepi64_pi64(_mm_shuffle_epi8(_mm_set1_epi64(__a), _mm_movpi64_epi64(__b)));
}
#define _mm_alignr_pi8(a, b, count) _mm_movepi64_pi64(_mm_srli_si128(_mm_set_epi64(a, b), count))

#endif
