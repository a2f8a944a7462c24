/* SHA-1 and SHA-256. */
#ifndef __SANCC_SHAINTRIN_H
#define __SANCC_SHAINTRIN_H
#include <emmintrin.h>

__SIMD_ROWS(sha)

#endif
