/* All the intrinsics. */
#ifndef __SANCC_X86INTRIN_H
#define __SANCC_X86INTRIN_H

#include <immintrin.h>
#include <ammintrin.h>

#endif
