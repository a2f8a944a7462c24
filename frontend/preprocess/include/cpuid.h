/* Asks the processor what it supports. */
#ifndef __SANCC_CPUID_H
#define __SANCC_CPUID_H

/* Leaf 1, ecx. */
#define bit_SSE3 0x1
#define bit_PCLMUL 0x2
#define bit_PCLMULQDQ 0x2
#define bit_SSSE3 0x200
#define bit_FMA 0x1000
#define bit_CMPXCHG16B 0x2000
#define bit_SSE4_1 0x80000
#define bit_SSE41 0x80000
#define bit_SSE4_2 0x100000
#define bit_SSE42 0x100000
#define bit_MOVBE 0x400000
#define bit_POPCNT 0x800000
#define bit_AES 0x2000000
#define bit_AESNI 0x2000000
#define bit_XSAVE 0x4000000
#define bit_OSXSAVE 0x8000000
#define bit_AVX 0x10000000
#define bit_F16C 0x20000000
#define bit_RDRND 0x40000000
/* Leaf 1, edx. */
#define bit_CMPXCHG8B 0x100
#define bit_CMOV 0x8000
#define bit_MMX 0x800000
#define bit_FXSAVE 0x1000000
#define bit_SSE 0x2000000
#define bit_SSE2 0x4000000
/* Leaf 7, ebx. */
#define bit_BMI 0x8
#define bit_AVX2 0x20
#define bit_BMI2 0x100
#define bit_AVX512F 0x10000
#define bit_AVX512DQ 0x20000
#define bit_RDSEED 0x40000
#define bit_ADX 0x80000
#define bit_AVX512CD 0x10000000
#define bit_SHA 0x20000000
#define bit_AVX512BW 0x40000000
#define bit_AVX512VL 0x80000000
#define bit_FSGSBASE 0x1
#define bit_HLE 0x10
#define bit_RTM 0x800
#define bit_AVX512IFMA 0x200000
#define bit_CLFLUSHOPT 0x800000
#define bit_CLWB 0x1000000
/* Leaf 7, ecx. */
#define bit_AVX512VBMI 0x2
#define bit_AVX512VBMI2 0x40
#define bit_GFNI 0x100
#define bit_VAES 0x200
#define bit_VPCLMULQDQ 0x400
#define bit_AVX512VNNI 0x800
#define bit_AVX512BITALG 0x1000
#define bit_AVX512VPOPCNTDQ 0x4000
/* Leaf 0x80000001, ecx. */
#define bit_LAHF_LM 0x1
#define bit_SSE4a 0x40
#define bit_PRFCHW 0x100
#define bit_XOP 0x800
#define bit_FMA4 0x10000
#define bit_LZCNT 0x20
#define bit_ABM 0x20
/* Leaf 0: the maker's name, four letters to a register. */
#define signature_INTEL_ebx 0x756e6547
#define signature_INTEL_edx 0x49656e69
#define signature_INTEL_ecx 0x6c65746e
#define signature_AMD_ebx 0x68747541
#define signature_AMD_edx 0x69746e65
#define signature_AMD_ecx 0x444d4163

#define __cpuid_count(leaf, subleaf, a, b, c, d) \
    __asm__ __volatile__("cpuid" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "0"(leaf), "2"(subleaf))
#define __cpuid(leaf, a, b, c, d) __cpuid_count(leaf, 0, a, b, c, d)

static __inline__ unsigned __get_cpuid_max(unsigned __range, unsigned *__signature) {
    unsigned __a, __b, __c, __d;
    __cpuid(__range, __a, __b, __c, __d);
    if (__signature) *__signature = __b;
    return __a;
}

static __inline__ int __get_cpuid_count(
    unsigned __leaf, unsigned __subleaf, unsigned *__a, unsigned *__b, unsigned *__c, unsigned *__d) {
    if (__get_cpuid_max(__leaf & 0x80000000, 0) < __leaf) return 0;
    __cpuid_count(__leaf, __subleaf, *__a, *__b, *__c, *__d);
    return 1;
}

static __inline__ int __get_cpuid(unsigned __leaf, unsigned *__a, unsigned *__b, unsigned *__c, unsigned *__d) {
    return __get_cpuid_count(__leaf, 0, __a, __b, __c, __d);
}

static __inline__ void __cpuidex(int __result[4], int __leaf, int __subleaf) {
    __cpuid_count(__leaf, __subleaf, __result[0], __result[1], __result[2], __result[3]);
}

#endif
