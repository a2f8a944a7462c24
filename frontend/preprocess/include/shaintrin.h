/* SHA-1 and SHA-256. */
#ifndef __SANCC_SHAINTRIN_H
#define __SANCC_SHAINTRIN_H
#include <emmintrin.h>

__SIMD_BINARY(_mm_sha1msg1_epu32, __m128i, __SIMD_LANES(128) "sha1msg1")
__SIMD_BINARY(_mm_sha1msg2_epu32, __m128i, __SIMD_LANES(128) "sha1msg2")
__SIMD_BINARY(_mm_sha1nexte_epu32, __m128i, __SIMD_LANES(128) "sha1nexte")
__SIMD_BINARY(_mm_sha256msg1_epu32, __m128i, __SIMD_LANES(128) "sha256msg1")
__SIMD_BINARY(_mm_sha256msg2_epu32, __m128i, __SIMD_LANES(128) "sha256msg2")
#define _mm_sha1rnds4_epu32(a, b, control) __simd_binary_with(__m128i, __SIMD_LANES(128) "sha1rnds4", a, b, control)
__SIMD __m128i _mm_sha256rnds2_epu32(__m128i __a, __m128i __b, __m128i __words) {
    register __m128i __implied __asm__("xmm0") = __words;
    __asm__(__SIMD_LANES(128) "sha256rnds2 %2, %1, %0" : "+x"(__a) : "x"(__b), "x"(__implied));
    return __a;
}

#endif
