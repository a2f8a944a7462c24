/* SSE3. */
#ifndef __SANCC_PMMINTRIN_H
#define __SANCC_PMMINTRIN_H
#include <emmintrin.h>

__SIMD_BINARY(_mm_addsub_ps, __m128, "addsubps")
__SIMD_BINARY(_mm_hadd_ps, __m128, "haddps")
__SIMD_BINARY(_mm_hsub_ps, __m128, "hsubps")
__SIMD_BINARY(_mm_addsub_pd, __m128d, "addsubpd")
__SIMD_BINARY(_mm_hadd_pd, __m128d, "haddpd")
__SIMD_BINARY(_mm_hsub_pd, __m128d, "hsubpd")
__SIMD_UNARY(_mm_movehdup_ps, __m128, __m128, "movshdup")
__SIMD_UNARY(_mm_moveldup_ps, __m128, __m128, "movsldup")
__SIMD_UNARY(_mm_movedup_pd, __m128d, __m128d, "movddup")
#define _mm_lddqu_si128 _mm_loadu_si128
#define _mm_loaddup_pd _mm_load1_pd
#define _MM_DENORMALS_ZERO_ON 0x40
#define _MM_DENORMALS_ZERO_OFF 0
#define _MM_DENORMALS_ZERO_MASK 0x40
#define _MM_GET_DENORMALS_ZERO_MODE() (_mm_getcsr() & _MM_DENORMALS_ZERO_MASK)
#define _MM_SET_DENORMALS_ZERO_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_DENORMALS_ZERO_MASK) | (bits))

#endif
