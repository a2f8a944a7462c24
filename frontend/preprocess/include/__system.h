/* The intrinsics of the extensions that serve the system: caches, segments, saved state, transactions and waiting. */
#ifndef __SANCC_SYSTEM_H
#define __SANCC_SYSTEM_H

#define _rdpid_u32() ((unsigned)__builtin_ia32_rdpid())
#define _readfsbase_u32 __builtin_ia32_rdfsbase32
#define _readfsbase_u64 __builtin_ia32_rdfsbase64
#define _readgsbase_u32 __builtin_ia32_rdgsbase32
#define _readgsbase_u64 __builtin_ia32_rdgsbase64
#define _writefsbase_u32 __builtin_ia32_wrfsbase32
#define _writefsbase_u64 __builtin_ia32_wrfsbase64
#define _writegsbase_u32 __builtin_ia32_wrgsbase32
#define _writegsbase_u64 __builtin_ia32_wrgsbase64
#define _ptwrite32 __builtin_ia32_ptwrite32
#define _ptwrite64 __builtin_ia32_ptwrite64
#define _wbinvd __builtin_ia32_wbinvd
#define _wbnoinvd __builtin_ia32_wbnoinvd
#define _cldemote __builtin_ia32_cldemote
#define _serialize __builtin_ia32_serialize
#define _xsusldtrk __builtin_ia32_xsusldtrk
#define _xresldtrk __builtin_ia32_xresldtrk
#define _xbegin __builtin_ia32_xbegin
#define _xend __builtin_ia32_xend
#define _xabort __builtin_ia32_xabort
#define _xtest __builtin_ia32_xtest
#define _umonitor __builtin_ia32_umonitor
#define _movdir64b __builtin_ia32_movdir64b
#define _invpcid __builtin_ia32_invpcid
#define _saveprevssp __builtin_ia32_saveprevssp
#define _rstorssp __builtin_ia32_rstorssp
#define _setssbsy __builtin_ia32_setssbsy
#define _clrssbsy __builtin_ia32_clrssbsy
#define _incsspq __builtin_ia32_incsspq
#define _rdsspq __builtin_ia32_rdsspq
#define _xsaveopt __builtin_ia32_xsaveopt
#define _xsaveopt64 __builtin_ia32_xsaveopt64
#define _xsavec __builtin_ia32_xsavec
#define _xsavec64 __builtin_ia32_xsavec64
#define _xsaves __builtin_ia32_xsaves
#define _xsaves64 __builtin_ia32_xsaves64
#define _xrstors __builtin_ia32_xrstors
#define _xrstors64 __builtin_ia32_xrstors64
#define _mm_clflushopt __builtin_ia32_clflushopt
#define _mm_clwb __builtin_ia32_clwb
#define _mm_clzero __builtin_ia32_clzero
#define _mm_cldemote __builtin_ia32_cldemote
#define _mm_monitorx __builtin_ia32_monitorx
#define _mm_mwaitx __builtin_ia32_mwaitx
#define _directstoreu_u32 __builtin_ia32_directstore_u32
#define _directstoreu_u64 __builtin_ia32_directstore_u64
#define _inc_ssp __builtin_ia32_incsspq
#define _get_ssp() __builtin_ia32_rdsspq(0)
#define _rdpkru_u32() __builtin_simd_rdpkru(0)
#define _wrpkru(keys) __builtin_simd_wrpkru(keys, 0, 0)
#define _wrssd(value, address) __builtin_simd_wrssd(address, value)
#define _wrssq(value, address) __builtin_simd_wrssq(address, value)
#define _wrussd(value, address) __builtin_simd_wrussd(address, value)
#define _wrussq(value, address) __builtin_simd_wrussq(address, value)
__SIMD unsigned char _umwait(unsigned __state, unsigned long long __until) {
    return __builtin_ia32_umwait(__state, __until >> 32, __until);
}
__SIMD unsigned char _tpause(unsigned __state, unsigned long long __until) {
    return __builtin_ia32_tpause(__state, __until >> 32, __until);
}
#define _XBEGIN_STARTED (~0u)
#define _XABORT_EXPLICIT 1
#define _XABORT_RETRY 2
#define _XABORT_CONFLICT 4
#define _XABORT_CAPACITY 8
#define _XABORT_DEBUG 16
#define _XABORT_NESTED 32
#define _XABORT_CODE(status) ((status) >> 24 & 255)

#endif
