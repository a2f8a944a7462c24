/* SSE4.2. */
#ifndef __SANCC_NMMINTRIN_H
#define __SANCC_NMMINTRIN_H

#include <smmintrin.h>

#endif
