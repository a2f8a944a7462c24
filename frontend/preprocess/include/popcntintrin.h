/* POPCNT. */
#ifndef __SANCC_POPCNTINTRIN_H
#define __SANCC_POPCNTINTRIN_H
#include <__simd.h>

__SIMD int _mm_popcnt_u32(unsigned __a) { return __builtin_popcount(__a); }
__SIMD long long _mm_popcnt_u64(unsigned long long __a) { return __builtin_popcountll(__a); }

#endif
