/* SSE3. */
#ifndef __SANCC_PMMINTRIN_H
#define __SANCC_PMMINTRIN_H
#include <emmintrin.h>

__SIMD_ROWS(sse3)

#define _mm_lddqu_si128 _mm_loadu_si128
#define _mm_loaddup_pd _mm_load1_pd
#define _MM_DENORMALS_ZERO_ON 0x40
#define _MM_DENORMALS_ZERO_OFF 0
#define _MM_DENORMALS_ZERO_MASK 0x40
#define _MM_GET_DENORMALS_ZERO_MODE() (_mm_getcsr() & _MM_DENORMALS_ZERO_MASK)
#define _MM_SET_DENORMALS_ZERO_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_DENORMALS_ZERO_MASK) | (bits))

#endif
