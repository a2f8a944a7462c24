/* AES and PCLMUL. */
#ifndef __SANCC_WMMINTRIN_H
#define __SANCC_WMMINTRIN_H
#include <emmintrin.h>

__SIMD_ROWS(aes)
__SIMD_ROWS(pclmul)

/* These take a constant, so programs may expect macros. */
#define _mm_aeskeygenassist_si128 _mm_aeskeygenassist_si128
#define _mm_clmulepi64_si128 _mm_clmulepi64_si128

#endif
