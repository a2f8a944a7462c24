/* SSE4.1 and SSE4.2. */
#ifndef __SANCC_SMMINTRIN_H
#define __SANCC_SMMINTRIN_H
#include <popcntintrin.h>
#include <tmmintrin.h>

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
#define _mm_round_ps(a, control) __simd_unary_with(__m128, __m128, "=x", __SIMD_LANES(32) "roundps", a, control)
#define _mm_round_ss(a, b, control) __simd_binary_with(__m128, __SIMD_LANES(32) "roundss", a, b, control)
#define _mm_blend_ps(a, b, control) __simd_binary_with(__m128, __SIMD_MOVES "blendps", a, b, control)
#define _mm_dp_ps(a, b, control) __simd_binary_with(__m128, __SIMD_LANES(128) "dpps", a, b, control)
#define _mm_floor_ps(a) _mm_round_ps(a, _MM_FROUND_FLOOR)
#define _mm_floor_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_FLOOR)
#define _mm_ceil_ps(a) _mm_round_ps(a, _MM_FROUND_CEIL)
#define _mm_ceil_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_CEIL)
#define _mm_round_pd(a, control) __simd_unary_with(__m128d, __m128d, "=x", __SIMD_LANES(64) "roundpd", a, control)
#define _mm_round_sd(a, b, control) __simd_binary_with(__m128d, __SIMD_LANES(64) "roundsd", a, b, control)
#define _mm_blend_pd(a, b, control) __simd_binary_with(__m128d, __SIMD_MOVES "blendpd", a, b, control)
#define _mm_dp_pd(a, b, control) __simd_binary_with(__m128d, __SIMD_LANES(128) "dppd", a, b, control)
#define _mm_floor_pd(a) _mm_round_pd(a, _MM_FROUND_FLOOR)
#define _mm_floor_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_FLOOR)
#define _mm_ceil_pd(a) _mm_round_pd(a, _MM_FROUND_CEIL)
#define _mm_ceil_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_CEIL)
__SIMD __m128 _mm_blendv_ps(__m128 __a, __m128 __b, __m128 __mask) {
    register __m128 __selector __asm__("xmm0") = __mask;
    __asm__(__SIMD_STEERED(32) "blendvps %2, %1, %0" : "+x"(__a) : "x"(__b), "x"(__selector));
    return __a;
}
__SIMD __m128d _mm_blendv_pd(__m128d __a, __m128d __b, __m128d __mask) {
    register __m128d __selector __asm__("xmm0") = __mask;
    __asm__(__SIMD_STEERED(64) "blendvpd %2, %1, %0" : "+x"(__a) : "x"(__b), "x"(__selector));
    return __a;
}
__SIMD __m128i _mm_blendv_epi8(__m128i __a, __m128i __b, __m128i __mask) {
    register __m128i __selector __asm__("xmm0") = __mask;
    __asm__(__SIMD_STEERED(8) "pblendvb %2, %1, %0" : "+x"(__a) : "x"(__b), "x"(__selector));
    return __a;
}
#define _mm_blend_epi16(a, b, control) __simd_binary_with(__m128i, __SIMD_MOVES "pblendw", a, b, control)
#define _mm_mpsadbw_epu8(a, b, control) __simd_binary_with(__m128i, __SIMD_LANES(128) "mpsadbw", a, b, control)
#define _mm_insert_ps(a, b, control) __simd_binary_with(__m128, __SIMD_MOVES "insertps", a, b, control)
__SIMD_UNARY(_mm_minpos_epu16, __m128i, __m128i, __SIMD_LANES(128) "phminposuw")
__SIMD_BINARY(_mm_mullo_epi32, __m128i, __SIMD_LANES(32) "pmulld")
__SIMD_BINARY(_mm_mul_epi32, __m128i, __SIMD_LANES(64) "pmuldq")
__SIMD_BINARY(_mm_packus_epi32, __m128i, __SIMD_PAIRS(16) "packusdw")
__SIMD_BINARY(_mm_cmpeq_epi64, __m128i, __SIMD_LANES(64) "pcmpeqq")
__SIMD_BINARY(_mm_cmpgt_epi64, __m128i, __SIMD_LANES(64) "pcmpgtq")
__SIMD_BINARY(_mm_min_epi8, __m128i, __SIMD_LANES(8) "pminsb")
__SIMD_BINARY(_mm_min_epi32, __m128i, __SIMD_LANES(32) "pminsd")
__SIMD_BINARY(_mm_min_epu16, __m128i, __SIMD_LANES(16) "pminuw")
__SIMD_BINARY(_mm_min_epu32, __m128i, __SIMD_LANES(32) "pminud")
__SIMD_BINARY(_mm_max_epi8, __m128i, __SIMD_LANES(8) "pmaxsb")
__SIMD_BINARY(_mm_max_epi32, __m128i, __SIMD_LANES(32) "pmaxsd")
__SIMD_BINARY(_mm_max_epu16, __m128i, __SIMD_LANES(16) "pmaxuw")
__SIMD_BINARY(_mm_max_epu32, __m128i, __SIMD_LANES(32) "pmaxud")
__SIMD_UNARY(_mm_cvtepi8_epi16, __m128i, __m128i, __SIMD_MOVES "pmovsxbw")
__SIMD_UNARY(_mm_cvtepu8_epi16, __m128i, __m128i, __SIMD_MOVES "pmovzxbw")
__SIMD_UNARY(_mm_cvtepi8_epi32, __m128i, __m128i, __SIMD_MOVES "pmovsxbd")
__SIMD_UNARY(_mm_cvtepu8_epi32, __m128i, __m128i, __SIMD_MOVES "pmovzxbd")
__SIMD_UNARY(_mm_cvtepi8_epi64, __m128i, __m128i, __SIMD_MOVES "pmovsxbq")
__SIMD_UNARY(_mm_cvtepu8_epi64, __m128i, __m128i, __SIMD_MOVES "pmovzxbq")
__SIMD_UNARY(_mm_cvtepi16_epi32, __m128i, __m128i, __SIMD_MOVES "pmovsxwd")
__SIMD_UNARY(_mm_cvtepu16_epi32, __m128i, __m128i, __SIMD_MOVES "pmovzxwd")
__SIMD_UNARY(_mm_cvtepi16_epi64, __m128i, __m128i, __SIMD_MOVES "pmovsxwq")
__SIMD_UNARY(_mm_cvtepu16_epi64, __m128i, __m128i, __SIMD_MOVES "pmovzxwq")
__SIMD_UNARY(_mm_cvtepi32_epi64, __m128i, __m128i, __SIMD_MOVES "pmovsxdq")
__SIMD_UNARY(_mm_cvtepu32_epi64, __m128i, __m128i, __SIMD_MOVES "pmovzxdq")
#define _mm_extract_epi8(a, index) ((int)__simd_extract(__v16qu, a, index))
#define _mm_insert_epi8(a, value, index) __simd_insert(__v16qu, a, value, index)
#define _mm_extract_epi32(a, index) ((int)__simd_extract(__v4si, a, index))
#define _mm_insert_epi32(a, value, index) __simd_insert(__v4si, a, value, index)
#define _mm_extract_epi64(a, index) ((long long)__simd_extract(__v2di, a, index))
#define _mm_insert_epi64(a, value, index) __simd_insert(__v2di, a, value, index)
__SIMD int _mm_testz_si128(__m128i __a, __m128i __b) {
    _Bool __r; __asm__(__SIMD_LANES(128) "ptest %2, %1" : "=@ccz"(__r) : "x"(__a), "x"(__b)); return __r;
}
__SIMD int _mm_testc_si128(__m128i __a, __m128i __b) {
    _Bool __r; __asm__(__SIMD_LANES(128) "ptest %2, %1" : "=@ccc"(__r) : "x"(__a), "x"(__b)); return __r;
}
__SIMD int _mm_testnzc_si128(__m128i __a, __m128i __b) {
    _Bool __r; __asm__(__SIMD_LANES(128) "ptest %2, %1" : "=@cca"(__r) : "x"(__a), "x"(__b)); return __r;
}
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
#define __simd_strings(instruction, flag, wanted, a, a_length, b, b_length, control) __extension__({ \
    int __index; \
    _Bool __flag; \
    __asm__(instruction " %4, %3, %2" : "=c"(__index), "=@cc" flag(__flag) \
            : "x"((__m128i)(a)), "x"((__m128i)(b)), "i"(control), "a"((int)(a_length)), "d"((int)(b_length))); \
    (int)wanted; })
#define __simd_string_mask(instruction, a, a_length, b, b_length, control) __extension__({ \
    register __m128i __mask __asm__("xmm0"); \
    __asm__(instruction " %3, %2, %1" : "=x"(__mask) \
            : "x"((__m128i)(a)), "x"((__m128i)(b)), "i"(control), "a"((int)(a_length)), "d"((int)(b_length))); \
    __mask; })
#define _mm_cmpistrm(a, b, control) __simd_string_mask("pcmpistrm", a, 0, b, 0, control)
#define _mm_cmpistri(a, b, control) __simd_strings("pcmpistri", "c", __index, a, 0, b, 0, control)
#define _mm_cmpistra(a, b, control) __simd_strings("pcmpistri", "a", __flag, a, 0, b, 0, control)
#define _mm_cmpistrc(a, b, control) __simd_strings("pcmpistri", "c", __flag, a, 0, b, 0, control)
#define _mm_cmpistro(a, b, control) __simd_strings("pcmpistri", "o", __flag, a, 0, b, 0, control)
#define _mm_cmpistrs(a, b, control) __simd_strings("pcmpistri", "s", __flag, a, 0, b, 0, control)
#define _mm_cmpistrz(a, b, control) __simd_strings("pcmpistri", "z", __flag, a, 0, b, 0, control)
#define _mm_cmpestrm(...) __simd_string_mask("pcmpestrm", __VA_ARGS__)
#define _mm_cmpestri(...) __simd_strings("pcmpestri", "c", __index, __VA_ARGS__)
#define _mm_cmpestra(...) __simd_strings("pcmpestri", "a", __flag, __VA_ARGS__)
#define _mm_cmpestrc(...) __simd_strings("pcmpestri", "c", __flag, __VA_ARGS__)
#define _mm_cmpestro(...) __simd_strings("pcmpestri", "o", __flag, __VA_ARGS__)
#define _mm_cmpestrs(...) __simd_strings("pcmpestri", "s", __flag, __VA_ARGS__)
#define _mm_cmpestrz(...) __simd_strings("pcmpestri", "z", __flag, __VA_ARGS__)

#endif
