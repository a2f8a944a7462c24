/* SSE4.1 and SSE4.2. */
#ifndef __SANCC_SMMINTRIN_H
#define __SANCC_SMMINTRIN_H
#include <popcntintrin.h>
#include <tmmintrin.h>

__SIMD_ROWS(sse4_1)
__SIMD_ROWS(sse4_2)

/* These take a constant, so programs may expect macros. */
#define _mm_round_ps _mm_round_ps
#define _mm_round_ss _mm_round_ss
#define _mm_blend_ps _mm_blend_ps
#define _mm_dp_ps _mm_dp_ps
#define _mm_round_pd _mm_round_pd
#define _mm_round_sd _mm_round_sd
#define _mm_blend_pd _mm_blend_pd
#define _mm_dp_pd _mm_dp_pd
#define _mm_blend_epi16 _mm_blend_epi16
#define _mm_mpsadbw_epu8 _mm_mpsadbw_epu8
#define _mm_insert_ps _mm_insert_ps
#define _mm_cmpistrm _mm_cmpistrm
#define _mm_cmpistri _mm_cmpistri
#define _mm_cmpistra _mm_cmpistra
#define _mm_cmpistrc _mm_cmpistrc
#define _mm_cmpistro _mm_cmpistro
#define _mm_cmpistrs _mm_cmpistrs
#define _mm_cmpistrz _mm_cmpistrz
#define _mm_cmpestrm _mm_cmpestrm
#define _mm_cmpestri _mm_cmpestri
#define _mm_cmpestra _mm_cmpestra
#define _mm_cmpestrc _mm_cmpestrc
#define _mm_cmpestro _mm_cmpestro
#define _mm_cmpestrs _mm_cmpestrs
#define _mm_cmpestrz _mm_cmpestrz

#define _MM_FROUND_TO_NEAREST_INT 0
#define _MM_FROUND_TO_NEG_INF 1
#define _MM_FROUND_TO_POS_INF 2
#define _MM_FROUND_TO_ZERO 3
#define _MM_FROUND_CUR_DIRECTION 4
#define _MM_FROUND_RAISE_EXC 0
#define _MM_FROUND_NO_EXC 8
#define _MM_FROUND_NINT 0
#define _MM_FROUND_FLOOR 1
#define _MM_FROUND_CEIL 2
#define _MM_FROUND_TRUNC 3
#define _MM_FROUND_RINT 4
#define _MM_FROUND_NEARBYINT 12
#define _mm_floor_ps(a) _mm_round_ps(a, _MM_FROUND_FLOOR)
#define _mm_floor_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_FLOOR)
#define _mm_ceil_ps(a) _mm_round_ps(a, _MM_FROUND_CEIL)
#define _mm_ceil_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_CEIL)
#define _mm_floor_pd(a) _mm_round_pd(a, _MM_FROUND_FLOOR)
#define _mm_floor_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_FLOOR)
#define _mm_ceil_pd(a) _mm_round_pd(a, _MM_FROUND_CEIL)
#define _mm_ceil_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_CEIL)
#define _mm_extract_epi8(a, index) ((int)__simd_extract(__v16qu, a, index))
#define _mm_insert_epi8(a, value, index) __simd_insert(__v16qu, a, value, index)
#define _mm_extract_epi32(a, index) ((int)__simd_extract(__v4si, a, index))
#define _mm_insert_epi32(a, value, index) __simd_insert(__v4si, a, value, index)
#define _mm_extract_epi64(a, index) ((long long)__simd_extract(__v2di, a, index))
#define _mm_insert_epi64(a, value, index) __simd_insert(__v2di, a, value, index)
#define _mm_extract_ps _mm_extract_epi32
#define _mm_test_all_zeros _mm_testz_si128
#define _mm_test_mix_ones_zeros _mm_testnzc_si128
#define _mm_test_all_ones(a) _mm_testc_si128(a, _mm_set1_epi32(-1))
#define _mm_stream_load_si128(address) _mm_load_si128((const __m128i *)(address))
#define _MM_EXTRACT_FLOAT(result, a, index) ((result) = __simd_extract(__v4sf, a, index))
#define _MM_MK_INSERTPS_NDX(from, to, zeroed) ((from) << 6 | (to) << 4 | (zeroed))
#define _MM_PICK_OUT_PS(a, index) _mm_set_ss(__simd_extract(__v4sf, a, index))

#define _mm_crc32_u8 __builtin_ia32_crc32qi
#define _mm_crc32_u16 __builtin_ia32_crc32hi
#define _mm_crc32_u32 __builtin_ia32_crc32si
#define _mm_crc32_u64 __builtin_ia32_crc32di
#define _SIDD_UBYTE_OPS 0
#define _SIDD_UWORD_OPS 1
#define _SIDD_SBYTE_OPS 2
#define _SIDD_SWORD_OPS 3
#define _SIDD_CMP_EQUAL_ANY 0
#define _SIDD_CMP_RANGES 4
#define _SIDD_CMP_EQUAL_EACH 8
#define _SIDD_CMP_EQUAL_ORDERED 12
#define _SIDD_POSITIVE_POLARITY 0
#define _SIDD_NEGATIVE_POLARITY 16
#define _SIDD_MASKED_POSITIVE_POLARITY 32
#define _SIDD_MASKED_NEGATIVE_POLARITY 48
#define _SIDD_LEAST_SIGNIFICANT 0
#define _SIDD_MOST_SIGNIFICANT 64
#define _SIDD_BIT_MASK 0
#define _SIDD_UNIT_MASK 64

#endif
