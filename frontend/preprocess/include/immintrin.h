/* All of Intel's intrinsics. BMI, BMI2, LZCNT and the other scalar ones are here. */
#ifndef __SANCC_IMMINTRIN_H
#define __SANCC_IMMINTRIN_H
#include <shaintrin.h>
#include <smmintrin.h>
#include <wmmintrin.h>
#include <__avx.h>
#include <__system.h>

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
#define _pdep_u32 __builtin_ia32_pdep_si
#define _pext_u32 __builtin_ia32_pext_si
#define _bzhi_u32 __builtin_ia32_bzhi_si
#define __bextr_u32 __builtin_ia32_bextr_u32
#define _bextr2_u32 __builtin_ia32_bextr_u32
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
#define _pdep_u64 __builtin_ia32_pdep_di
#define _pext_u64 __builtin_ia32_pext_di
#define _bzhi_u64 __builtin_ia32_bzhi_di
#define __bextr_u64 __builtin_ia32_bextr_u64
#define _bextr2_u64 __builtin_ia32_bextr_u64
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
#define __rdtscp __builtin_ia32_rdtscp
#define _rdtscp __rdtscp
#define _xgetbv __builtin_ia32_xgetbv
#define _XCR_XFEATURE_ENABLED_MASK 0
#define _xsetbv __builtin_ia32_xsetbv
#define _fxsave __builtin_ia32_fxsave
#define _fxsave64 __builtin_ia32_fxsave64
#define _fxrstor __builtin_ia32_fxrstor
#define _fxrstor64 __builtin_ia32_fxrstor64
#define _xsave __builtin_ia32_xsave
#define _xsave64 __builtin_ia32_xsave64
#define _xrstor __builtin_ia32_xrstor
#define _xrstor64 __builtin_ia32_xrstor64
#define __SIMD_BIG_ENDIAN(bits, type) \
    __SIMD type _loadbe_i##bits(const void *__p) { \
        type __r; __builtin_memcpy(&__r, __p, sizeof __r); return (type)__builtin_bswap##bits(__r); } \
    __SIMD void _storebe_i##bits(void *__p, type __a) { \
        __a = (type)__builtin_bswap##bits(__a); __builtin_memcpy(__p, &__a, sizeof __a); }
__SIMD_BIG_ENDIAN(16, short)
__SIMD_BIG_ENDIAN(32, int)
__SIMD_BIG_ENDIAN(64, long long)
__SIMD void _m_prefetch(void *__p) { __builtin_prefetch(__p, 0); }
__SIMD void _m_prefetchw(const volatile void *__p) { __builtin_prefetch((const void *)__p, 1); }
#define _rdrand16_step __builtin_ia32_rdrand16_step
#define _rdrand32_step __builtin_ia32_rdrand32_step
#define _rdrand64_step __builtin_ia32_rdrand64_step
#define _rdseed16_step __builtin_ia32_rdseed16_step
#define _rdseed32_step __builtin_ia32_rdseed32_step
#define _rdseed64_step __builtin_ia32_rdseed64_step
__SIMD unsigned short _tzcnt_u16(unsigned short __a) { return __builtin_ctzg(__a, 16); }
#define __tzcnt_u16 _tzcnt_u16
__SIMD unsigned short __lzcnt16(unsigned short __a) { return __builtin_clzg(__a, 16); }
#define _addcarryx_u32 _addcarry_u32
#define _addcarryx_u64 _addcarry_u64
#define __rdpmc __builtin_ia32_rdpmc
#define _rdpmc __builtin_ia32_rdpmc
#define __readeflags __builtin_ia32_readeflags_u64
__SIMD void __writeeflags(unsigned long long __flags) { __builtin_ia32_writeeflags_u64(__flags); }
#define __pause __builtin_ia32_pause
#define __bsfd __builtin_ctz
#define __bsfq __builtin_ctzll
#define __bsrd _bit_scan_reverse
#define __bsrq(value) (63 - __builtin_clzll(value))
#define __bswapd _bswap
#define __bswapq _bswap64
#define __popcntd __builtin_popcount
#define __popcntq _popcnt64
#define __crc32b _mm_crc32_u8
#define __rolb __builtin_rotateleft8
#define __rorb __builtin_rotateright8
#define __crc32w _mm_crc32_u16
#define __rolw __builtin_rotateleft16
#define __rorw __builtin_rotateright16
#define __crc32d _mm_crc32_u32
#define __rold __builtin_rotateleft32
#define __rord __builtin_rotateright32
#define __crc32q _mm_crc32_u64
#define __rolq __builtin_rotateleft64
#define __rorq __builtin_rotateright64
#define _rotwl __rolw
#define _rotwr __rorw
#define __rdtsc __builtin_ia32_rdtsc
#define _rdtsc __builtin_ia32_rdtsc
#define _bswap(value) ((int)__builtin_bswap32(value))
#define _bswap64(value) ((long long)__builtin_bswap64(value))
#define _popcnt32 __builtin_popcount
#define _popcnt64 _mm_popcnt_u64
#define _rotl __builtin_rotateleft32
#define _rotr __builtin_rotateright32
#define _lrotl __builtin_rotateleft64
#define _lrotr __builtin_rotateright64
#define _bit_scan_forward __builtin_ctz
#define _bit_scan_reverse(value) (31 - __builtin_clz(value))

#endif
