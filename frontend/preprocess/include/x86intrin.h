/* All the intrinsics. */
#ifndef __SANCC_X86INTRIN_H
#define __SANCC_X86INTRIN_H

#include <immintrin.h>
#include <ammintrin.h>

#define __SANCC_BITS(from, to, value) (__extension__(union { from __from; to __to; }){(value)}.__to)
#define _castf32_u32(value) __SANCC_BITS(float, unsigned, value)
#define _castu32_f32(value) __SANCC_BITS(unsigned, float, value)
#define _castf64_u64(value) __SANCC_BITS(double, unsigned long long, value)
#define _castu64_f64(value) __SANCC_BITS(unsigned long long, double, value)

#endif
