/* AES and PCLMUL. */
#ifndef __SANCC_WMMINTRIN_H
#define __SANCC_WMMINTRIN_H
#include <emmintrin.h>

__SIMD_ROWS(aes)
__SIMD_ROWS(pclmul)

#endif
