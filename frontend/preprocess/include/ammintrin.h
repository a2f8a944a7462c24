/* SSE4a. */
#ifndef __SANCC_AMMINTRIN_H
#define __SANCC_AMMINTRIN_H
#include <pmmintrin.h>

__SIMD_ROWS(sse4a)

#define _mm_extracti_si64(a, length, index) _mm_extract_si64(a, _mm_cvtsi32_si128(((length) & 63) | ((index) & 63) << 8))
#define _mm_inserti_si64(a, b, length, index) \
    _mm_insert_si64(a, _mm_unpacklo_epi64(b, _mm_cvtsi32_si128(((length) & 63) | ((index) & 63) << 8)))
__SIMD void _mm_stream_sd(void *__p, __m128d __a) { _mm_stream_si64(__p, ((__v2di)__a)[0]); }
__SIMD void _mm_stream_ss(void *__p, __m128 __a) { _mm_stream_si32(__p, ((__v4si)__a)[0]); }

#endif
