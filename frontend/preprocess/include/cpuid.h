/* Asks the processor what it supports. */
#ifndef __SANCC_CPUID_H
#define __SANCC_CPUID_H

/* Leaf 1, ecx. */
#define bit_SSE3 0x1
#define bit_PCLMUL 0x2
#define bit_PCLMULQDQ 0x2
#define bit_DTES64 0x4
#define bit_MONITOR 0x8
#define bit_DSCPL 0x10
#define bit_VMX 0x20
#define bit_SMX 0x40
#define bit_EIST 0x80
#define bit_TM2 0x100
#define bit_SSSE3 0x200
#define bit_CNXTID 0x400
#define bit_FMA 0x1000
#define bit_CMPXCHG16B 0x2000
#define bit_xTPR 0x4000
#define bit_PDCM 0x8000
#define bit_PCID 0x20000
#define bit_DCA 0x40000
#define bit_SSE4_1 0x80000
#define bit_SSE41 0x80000
#define bit_SSE4_2 0x100000
#define bit_SSE42 0x100000
#define bit_x2APIC 0x200000
#define bit_MOVBE 0x400000
#define bit_POPCNT 0x800000
#define bit_TSCDeadline 0x1000000
#define bit_AES 0x2000000
#define bit_AESNI 0x2000000
#define bit_XSAVE 0x4000000
#define bit_OSXSAVE 0x8000000
#define bit_AVX 0x10000000
#define bit_F16C 0x20000000
#define bit_RDRND 0x40000000
/* Leaf 1, edx. */
#define bit_FPU 0x1
#define bit_VME 0x2
#define bit_DE 0x4
#define bit_PSE 0x8
#define bit_TSC 0x10
#define bit_MSR 0x20
#define bit_PAE 0x40
#define bit_MCE 0x80
#define bit_CX8 0x100
#define bit_CMPXCHG8B 0x100
#define bit_APIC 0x200
#define bit_SEP 0x800
#define bit_MTRR 0x1000
#define bit_PGE 0x2000
#define bit_MCA 0x4000
#define bit_CMOV 0x8000
#define bit_PAT 0x10000
#define bit_PSE36 0x20000
#define bit_PSN 0x40000
#define bit_CLFSH 0x80000
#define bit_DS 0x200000
#define bit_ACPI 0x400000
#define bit_MMX 0x800000
#define bit_FXSR 0x1000000
#define bit_FXSAVE 0x1000000
#define bit_SSE 0x2000000
#define bit_SSE2 0x4000000
#define bit_SS 0x8000000
#define bit_HTT 0x10000000
#define bit_TM 0x20000000
#define bit_PBE 0x80000000
/* Leaf 7, ebx. */
#define bit_FSGSBASE 0x1
#define bit_SGX 0x4
#define bit_BMI 0x8
#define bit_HLE 0x10
#define bit_AVX2 0x20
#define bit_SMEP 0x80
#define bit_BMI2 0x100
#define bit_ENH_MOVSB 0x200
#define bit_INVPCID 0x400
#define bit_RTM 0x800
#define bit_MPX 0x4000
#define bit_AVX512F 0x10000
#define bit_AVX512DQ 0x20000
#define bit_RDSEED 0x40000
#define bit_ADX 0x80000
#define bit_AVX512IFMA 0x200000
#define bit_CLFLUSHOPT 0x800000
#define bit_CLWB 0x1000000
#define bit_AVX512PF 0x4000000
#define bit_AVX512ER 0x8000000
#define bit_AVX512CD 0x10000000
#define bit_SHA 0x20000000
#define bit_AVX512BW 0x40000000
#define bit_AVX512VL 0x80000000
/* Leaf 7, ecx. */
#define bit_PREFETCHWT1 0x1
#define bit_PREFTCHWT1 0x1
#define bit_AVX512VBMI 0x2
#define bit_PKU 0x8
#define bit_OSPKE 0x10
#define bit_WAITPKG 0x20
#define bit_AVX512VBMI2 0x40
#define bit_SHSTK 0x80
#define bit_GFNI 0x100
#define bit_VAES 0x200
#define bit_VPCLMULQDQ 0x400
#define bit_AVX512VNNI 0x800
#define bit_AVX512BITALG 0x1000
#define bit_AVX512VPOPCNTDQ 0x4000
#define bit_RDPID 0x400000
#define bit_KL 0x800000
#define bit_CLDEMOTE 0x2000000
#define bit_MOVDIRI 0x8000000
#define bit_MOVDIR64B 0x10000000
#define bit_ENQCMD 0x20000000
/* Leaf 7, edx. */
#define bit_AVX5124VNNIW 0x4
#define bit_AVX5124FMAPS 0x8
#define bit_UINTR 0x20
#define bit_AVX512VP2INTERSECT 0x100
#define bit_SERIALIZE 0x4000
#define bit_TSXLDTRK 0x10000
#define bit_PCONFIG 0x40000
#define bit_IBT 0x100000
#define bit_AMX_BF16 0x400000
#define bit_AMXBF16 0x400000
#define bit_AVX512FP16 0x800000
#define bit_AMX_TILE 0x1000000
#define bit_AMXTILE 0x1000000
#define bit_AMX_INT8 0x2000000
#define bit_AMXINT8 0x2000000
/* Leaf 7.1, eax. */
#define bit_SHA512 0x1
#define bit_SM3 0x2
#define bit_SM4 0x4
#define bit_RAOINT 0x8
#define bit_AVXVNNI 0x10
#define bit_AVX512BF16 0x20
#define bit_CMPCCXADD 0x80
#define bit_AMXFP16 0x200000
#define bit_HRESET 0x400000
#define bit_AVXIFMA 0x800000
/* Leaf 7.1, edx. */
#define bit_AVXVNNIINT8 0x10
#define bit_AVXNECONVERT 0x20
#define bit_AMXCOMPLEX 0x100
#define bit_AVXVNNIINT16 0x400
#define bit_PREFETCHI 0x4000
#define bit_USERMSR 0x8000
#define bit_AVX10 0x80000
#define bit_APXF 0x200000
/* Leaf 13.1, eax. */
#define bit_XSAVEOPT 0x1
#define bit_XSAVEC 0x2
#define bit_XSAVES 0x8
/* Leaf 0x14, ebx. */
#define bit_PTWRITE 0x10
/* Leaf 0x19, ebx. */
#define bit_AESKLE 0x1
#define bit_WIDEKL 0x4
/* Leaf 0x24, ebx. */
#define bit_AVX10_256 0x20000
#define bit_AVX10_512 0x40000
/* Leaf 0x80000001, ecx. */
#define bit_LAHF_LM 0x1
#define bit_LZCNT 0x20
#define bit_ABM 0x20
#define bit_SSE4a 0x40
#define bit_PRFCHW 0x100
#define bit_XOP 0x800
#define bit_LWP 0x8000
#define bit_FMA4 0x10000
#define bit_TBM 0x200000
#define bit_MWAITX 0x20000000
/* Leaf 0x80000001, edx. */
#define bit_MMXEXT 0x400000
#define bit_LM 0x20000000
#define bit_3DNOWP 0x40000000
#define bit_3DNOW 0x80000000
/* Leaf 0x80000008, ebx. */
#define bit_CLZERO 0x1
#define bit_RDPRU 0x10
#define bit_WBNOINVD 0x200
/* Leaf 0: the maker's name, four letters to a register. */
#define signature_INTEL_ebx 0x756e6547
#define signature_INTEL_edx 0x49656e69
#define signature_INTEL_ecx 0x6c65746e
#define signature_AMD_ebx 0x68747541
#define signature_AMD_edx 0x69746e65
#define signature_AMD_ecx 0x444d4163
#define signature_HYGON_ebx 0x6f677948
#define signature_HYGON_edx 0x6e65476e
#define signature_HYGON_ecx 0x656e6975
#define signature_CENTAUR_ebx 0x746e6543
#define signature_CENTAUR_edx 0x48727561
#define signature_CENTAUR_ecx 0x736c7561
#define signature_CYRIX_ebx 0x69727943
#define signature_CYRIX_edx 0x736e4978
#define signature_CYRIX_ecx 0x64616574
#define signature_NEXGEN_ebx 0x4778654e
#define signature_NEXGEN_edx 0x72446e65
#define signature_NEXGEN_ecx 0x6e657669
#define signature_NSC_ebx 0x646f6547
#define signature_NSC_edx 0x79622065
#define signature_NSC_ecx 0x43534e20
#define signature_RISE_ebx 0x65736952
#define signature_RISE_edx 0x65736952
#define signature_RISE_ecx 0x65736952
#define signature_SIS_ebx 0x20536953
#define signature_SIS_edx 0x20536953
#define signature_SIS_ecx 0x20536953
#define signature_TM1_ebx 0x6e617254
#define signature_TM1_edx 0x74656d73
#define signature_TM1_ecx 0x55504361
#define signature_TM2_ebx 0x756e6547
#define signature_TM2_edx 0x54656e69
#define signature_TM2_ecx 0x3638784d
#define signature_UMC_ebx 0x20434d55
#define signature_UMC_edx 0x20434d55
#define signature_UMC_ecx 0x20434d55
#define signature_VIA_ebx 0x20414956
#define signature_VIA_edx 0x20414956
#define signature_VIA_ecx 0x20414956
#define signature_VORTEX_ebx 0x74726f56
#define signature_VORTEX_edx 0x36387865
#define signature_VORTEX_ecx 0x436f5320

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
