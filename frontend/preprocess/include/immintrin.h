/* All the intrinsics: the vector ones up to SSE4.2, and BMI, BMI2, LZCNT and the other scalar ones. */
#ifndef __SANCC_IMMINTRIN_H
#define __SANCC_IMMINTRIN_H
#include <smmintrin.h>
#include <wmmintrin.h>

__SIMD unsigned _blsi_u32(unsigned __a) { return __a & -__a; }
#define __blsi_u32 _blsi_u32
__SIMD unsigned _blsmsk_u32(unsigned __a) { return __a ^ (__a - 1); }
#define __blsmsk_u32 _blsmsk_u32
__SIMD unsigned _blsr_u32(unsigned __a) { return __a & (__a - 1); }
#define __blsr_u32 _blsr_u32
__SIMD unsigned _tzcnt_u32(unsigned __a) { return __a ? __builtin_ctz(__a) : 32; }
#define __tzcnt_u32 _tzcnt_u32
__SIMD unsigned _lzcnt_u32(unsigned __a) { return __a ? __builtin_clz(__a) : 32; }
#define __lzcnt32 _lzcnt_u32
__SIMD unsigned _andn_u32(unsigned __a, unsigned __b) { return ~__a & __b; }
#define __andn_u32 _andn_u32
#define _mm_tzcnt_32 _tzcnt_u32
__SIMD unsigned _pdep_u32(unsigned __a, unsigned __b) {
    unsigned __r; __asm__("pdep %2, %1, %0" : "=r"(__r) : "r"(__a), "r"(__b)); return __r;
}
__SIMD unsigned _pext_u32(unsigned __a, unsigned __b) {
    unsigned __r; __asm__("pext %2, %1, %0" : "=r"(__r) : "r"(__a), "r"(__b)); return __r;
}
__SIMD unsigned _bzhi_u32(unsigned __a, unsigned __b) {
    unsigned __r; __asm__("bzhi %2, %1, %0" : "=r"(__r) : "r"(__a), "r"(__b)); return __r;
}
__SIMD unsigned __bextr_u32(unsigned __a, unsigned __b) {
    unsigned __r; __asm__("bextr %2, %1, %0" : "=r"(__r) : "r"(__a), "r"(__b)); return __r;
}
__SIMD unsigned _bextr_u32(unsigned __a, unsigned __start, unsigned __length) {
    return __bextr_u32(__a, (__start & 255) | (__length & 255) << 8);
}
__SIMD unsigned _mulx_u32(unsigned __a, unsigned __b, unsigned *__high) {
    unsigned __int128 __product = (unsigned __int128)__a * __b;
    *__high = __product >> 32;
    return __product;
}
__SIMD unsigned char _addcarry_u32(
    unsigned char __in, unsigned __a, unsigned __b, unsigned *__r) {
    unsigned __out; *__r = __builtin_addc(__a, __b, __in != 0, &__out); return __out;
}
__SIMD unsigned char _subborrow_u32(
    unsigned char __in, unsigned __a, unsigned __b, unsigned *__r) {
    unsigned __out; *__r = __builtin_subc(__a, __b, __in != 0, &__out); return __out;
}
__SIMD unsigned long long _blsi_u64(unsigned long long __a) { return __a & -__a; }
#define __blsi_u64 _blsi_u64
__SIMD unsigned long long _blsmsk_u64(unsigned long long __a) { return __a ^ (__a - 1); }
#define __blsmsk_u64 _blsmsk_u64
__SIMD unsigned long long _blsr_u64(unsigned long long __a) { return __a & (__a - 1); }
#define __blsr_u64 _blsr_u64
__SIMD unsigned long long _tzcnt_u64(unsigned long long __a) { return __a ? __builtin_ctzll(__a) : 64; }
#define __tzcnt_u64 _tzcnt_u64
__SIMD unsigned long long _lzcnt_u64(unsigned long long __a) { return __a ? __builtin_clzll(__a) : 64; }
#define __lzcnt64 _lzcnt_u64
__SIMD unsigned long long _andn_u64(unsigned long long __a, unsigned long long __b) { return ~__a & __b; }
#define __andn_u64 _andn_u64
#define _mm_tzcnt_64 _tzcnt_u64
__SIMD unsigned long long _pdep_u64(unsigned long long __a, unsigned long long __b) {
    unsigned long long __r; __asm__("pdep %2, %1, %0" : "=r"(__r) : "r"(__a), "r"(__b)); return __r;
}
__SIMD unsigned long long _pext_u64(unsigned long long __a, unsigned long long __b) {
    unsigned long long __r; __asm__("pext %2, %1, %0" : "=r"(__r) : "r"(__a), "r"(__b)); return __r;
}
__SIMD unsigned long long _bzhi_u64(unsigned long long __a, unsigned long long __b) {
    unsigned long long __r; __asm__("bzhi %2, %1, %0" : "=r"(__r) : "r"(__a), "r"(__b)); return __r;
}
__SIMD unsigned long long __bextr_u64(unsigned long long __a, unsigned long long __b) {
    unsigned long long __r; __asm__("bextr %2, %1, %0" : "=r"(__r) : "r"(__a), "r"(__b)); return __r;
}
__SIMD unsigned long long _bextr_u64(unsigned long long __a, unsigned __start, unsigned __length) {
    return __bextr_u64(__a, (__start & 255) | (__length & 255) << 8);
}
__SIMD unsigned long long _mulx_u64(unsigned long long __a, unsigned long long __b, unsigned long long *__high) {
    unsigned __int128 __product = (unsigned __int128)__a * __b;
    *__high = __product >> 64;
    return __product;
}
__SIMD unsigned char _addcarry_u64(
    unsigned char __in, unsigned long long __a, unsigned long long __b, unsigned long long *__r) {
    unsigned long long __out; *__r = __builtin_addcll(__a, __b, __in != 0, &__out); return __out;
}
__SIMD unsigned char _subborrow_u64(
    unsigned char __in, unsigned long long __a, unsigned long long __b, unsigned long long *__r) {
    unsigned long long __out; *__r = __builtin_subcll(__a, __b, __in != 0, &__out); return __out;
}
__SIMD unsigned long long __rdtscp(unsigned *__processor) {
    unsigned __low, __high;
    __asm__ __volatile__("rdtscp" : "=a"(__low), "=d"(__high), "=c"(*__processor));
    return (unsigned long long)__high << 32 | __low;
}
__SIMD unsigned long long _xgetbv(unsigned __index) {
    unsigned __low, __high;
    __asm__ __volatile__("xgetbv" : "=a"(__low), "=d"(__high) : "c"(__index));
    return (unsigned long long)__high << 32 | __low;
}
#define __rdtsc __builtin_ia32_rdtsc
#define _rdtsc __builtin_ia32_rdtsc
#define _bswap __builtin_bswap32
#define _bswap64 __builtin_bswap64
#define _popcnt32 __builtin_popcount
#define _popcnt64 __builtin_popcountll
#define _rotl __builtin_rotateleft32
#define _rotr __builtin_rotateright32
#define _lrotl __builtin_rotateleft64
#define _lrotr __builtin_rotateright64
#define _bit_scan_forward __builtin_ctz
#define _bit_scan_reverse(value) (31 - __builtin_clz(value))

#endif
