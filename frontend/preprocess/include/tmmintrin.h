/* SSSE3. */
#ifndef __SANCC_TMMINTRIN_H
#define __SANCC_TMMINTRIN_H
#include <pmmintrin.h>

__SIMD_ROWS(ssse3)

/* These take a constant, so programs may expect macros. */
#define _mm_alignr_epi8 _mm_alignr_epi8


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
