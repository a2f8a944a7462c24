/* SHA-1 and SHA-256. */
#ifndef __SANCC_SHAINTRIN_H
#define __SANCC_SHAINTRIN_H
#include <emmintrin.h>

__SIMD_ROWS(sha)

/* These take a constant, so programs may expect macros. */
#define _mm_sha1rnds4_epu32 _mm_sha1rnds4_epu32

#endif
