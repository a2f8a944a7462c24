/* SSE3. */
#ifndef __SANCC_PMMINTRIN_H
#define __SANCC_PMMINTRIN_H
#include <emmintrin.h>

__SIMD_BINARY(_mm_addsub_ps, __m128, __SIMD_LANES(32) "addsubps")
__SIMD_BINARY(_mm_hadd_ps, __m128, __SIMD_PAIRS(32) "haddps")
__SIMD_BINARY(_mm_hsub_ps, __m128, __SIMD_PAIRS(32) "hsubps")
__SIMD_BINARY(_mm_addsub_pd, __m128d, __SIMD_LANES(64) "addsubpd")
__SIMD_BINARY(_mm_hadd_pd, __m128d, __SIMD_PAIRS(64) "haddpd")
__SIMD_BINARY(_mm_hsub_pd, __m128d, __SIMD_PAIRS(64) "hsubpd")
__SIMD_UNARY(_mm_movehdup_ps, __m128, __m128, __SIMD_MOVES "movshdup")
__SIMD_UNARY(_mm_moveldup_ps, __m128, __m128, __SIMD_MOVES "movsldup")
__SIMD_UNARY(_mm_movedup_pd, __m128d, __m128d, __SIMD_MOVES "movddup")
#define _mm_lddqu_si128 _mm_loadu_si128
#define _mm_loaddup_pd _mm_load1_pd
__SIMD void _mm_monitor(const void *__p, unsigned __extensions, unsigned __hints) {
    __asm__ __volatile__("monitor" : : "a"(__p), "c"(__extensions), "d"(__hints));
}
__SIMD void _mm_mwait(unsigned __extensions, unsigned __hints) {
    __asm__ __volatile__("mwait" : : "c"(__extensions), "a"(__hints) : "memory");
}
#define _MM_DENORMALS_ZERO_ON 0x40
#define _MM_DENORMALS_ZERO_OFF 0
#define _MM_DENORMALS_ZERO_MASK 0x40
#define _MM_GET_DENORMALS_ZERO_MODE() (_mm_getcsr() & _MM_DENORMALS_ZERO_MASK)
#define _MM_SET_DENORMALS_ZERO_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_DENORMALS_ZERO_MASK) | (bits))

#endif
