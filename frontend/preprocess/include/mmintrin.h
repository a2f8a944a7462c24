/* MMX, and the MMX forms of SSE and SSE2. */
#ifndef __SANCC_MMINTRIN_H
#define __SANCC_MMINTRIN_H
#include <emmintrin.h>

/* Assembly nearby may have used the MMX registers. */
__SIMD void _mm_empty(void) { __builtin_ia32_emms(); }
__SIMD __m64 _mm_movepi64_pi64(__m128i __a) { return (__m64){__a[0]}; }
__SIMD __m128i _mm_movpi64_epi64(__m64 __a) { return (__m128i){__a[0]}; }
__SIMD __m128i _mm_set_epi64(__m64 __b, __m64 __a) { return (__m128i){__a[0], __b[0]}; }
__SIMD __m128i _mm_setr_epi64(__m64 __a, __m64 __b) { return (__m128i){__a[0], __b[0]}; }
__SIMD __m128i _mm_set1_epi64(__m64 __a) { return (__m128i){__a[0], __a[0]}; }
__SIMD __m64 _mm_setzero_si64(void) { return (__m64){0}; }
__SIMD __m64 _mm_cvtsi32_si64(int __a) { return (__m64){(unsigned)__a}; }
__SIMD int _mm_cvtsi64_si32(__m64 __a) { return (int)__a[0]; }
__SIMD __m64 _mm_cvtsi64_m64(long long __a) { return (__m64){__a}; }
__SIMD long long _mm_cvtm64_si64(__m64 __a) { return __a[0]; }
__SIMD __m64 _mm_setr_pi8(char __a, char __b, char __c, char __d, char __e, char __f, char __g, char __h) {
    return (__m64)(__v8qi){__a, __b, __c, __d, __e, __f, __g, __h};
}
__SIMD __m64 _mm_set_pi8(char __h, char __g, char __f, char __e, char __d, char __c, char __b, char __a) {
    return (__m64)(__v8qi){__a, __b, __c, __d, __e, __f, __g, __h};
}
__SIMD __m64 _mm_setr_pi16(short __a, short __b, short __c, short __d) { return (__m64)(__v4hi){__a, __b, __c, __d}; }
__SIMD __m64 _mm_set_pi16(short __d, short __c, short __b, short __a) { return (__m64)(__v4hi){__a, __b, __c, __d}; }
__SIMD __m64 _mm_setr_pi32(int __a, int __b) { return (__m64)(__v2si){__a, __b}; }
__SIMD __m64 _mm_set_pi32(int __b, int __a) { return (__m64)(__v2si){__a, __b}; }
__SIMD __m64 _mm_set1_pi8(char __a) { return _mm_movepi64_pi64(_mm_set1_epi8(__a)); }
__SIMD __m64 _mm_set1_pi16(short __a) { return _mm_movepi64_pi64(_mm_set1_epi16(__a)); }
__SIMD __m64 _mm_set1_pi32(int __a) { return _mm_movepi64_pi64(_mm_set1_epi32(__a)); }
__SIMD_HALF(_mm_add_pi8, _mm_add_epi8)
__SIMD_HALF(_mm_add_pi16, _mm_add_epi16)
__SIMD_HALF(_mm_add_pi32, _mm_add_epi32)
__SIMD_HALF(_mm_sub_pi8, _mm_sub_epi8)
__SIMD_HALF(_mm_sub_pi16, _mm_sub_epi16)
__SIMD_HALF(_mm_sub_pi32, _mm_sub_epi32)
__SIMD_HALF(_mm_adds_pi8, _mm_adds_epi8)
__SIMD_HALF(_mm_adds_pi16, _mm_adds_epi16)
__SIMD_HALF(_mm_adds_pu8, _mm_adds_epu8)
__SIMD_HALF(_mm_adds_pu16, _mm_adds_epu16)
__SIMD_HALF(_mm_subs_pi8, _mm_subs_epi8)
__SIMD_HALF(_mm_subs_pi16, _mm_subs_epi16)
__SIMD_HALF(_mm_subs_pu8, _mm_subs_epu8)
__SIMD_HALF(_mm_subs_pu16, _mm_subs_epu16)
__SIMD_HALF(_mm_madd_pi16, _mm_madd_epi16)
__SIMD_HALF(_mm_mulhi_pi16, _mm_mulhi_epi16)
__SIMD_HALF(_mm_mulhi_pu16, _mm_mulhi_epu16)
__SIMD_HALF(_mm_mullo_pi16, _mm_mullo_epi16)
__SIMD_HALF(_mm_cmpeq_pi8, _mm_cmpeq_epi8)
__SIMD_HALF(_mm_cmpeq_pi16, _mm_cmpeq_epi16)
__SIMD_HALF(_mm_cmpeq_pi32, _mm_cmpeq_epi32)
__SIMD_HALF(_mm_cmpgt_pi8, _mm_cmpgt_epi8)
__SIMD_HALF(_mm_cmpgt_pi16, _mm_cmpgt_epi16)
__SIMD_HALF(_mm_cmpgt_pi32, _mm_cmpgt_epi32)
__SIMD_HALF(_mm_avg_pu8, _mm_avg_epu8)
__SIMD_HALF(_mm_avg_pu16, _mm_avg_epu16)
__SIMD_HALF(_mm_max_pi16, _mm_max_epi16)
__SIMD_HALF(_mm_max_pu8, _mm_max_epu8)
__SIMD_HALF(_mm_min_pi16, _mm_min_epi16)
__SIMD_HALF(_mm_min_pu8, _mm_min_epu8)
__SIMD_HALF(_mm_sad_pu8, _mm_sad_epu8)
__SIMD_HALF(_mm_unpacklo_pi8, _mm_unpacklo_epi8)
__SIMD_HALF(_mm_unpacklo_pi16, _mm_unpacklo_epi16)
__SIMD_HALF(_mm_unpacklo_pi32, _mm_unpacklo_epi32)
__SIMD_HALF(_mm_sll_pi16, _mm_sll_epi16)
__SIMD_HALF(_mm_sll_pi32, _mm_sll_epi32)
__SIMD_HALF(_mm_srl_pi16, _mm_srl_epi16)
__SIMD_HALF(_mm_srl_pi32, _mm_srl_epi32)
__SIMD_HALF(_mm_sra_pi16, _mm_sra_epi16)
__SIMD_HALF(_mm_sra_pi32, _mm_sra_epi32)
__SIMD_HALF(_mm_add_si64, _mm_add_epi64)
__SIMD_HALF(_mm_sub_si64, _mm_sub_epi64)
__SIMD_HALF(_mm_sll_si64, _mm_sll_epi64)
__SIMD_HALF(_mm_srl_si64, _mm_srl_epi64)
__SIMD_HALF(_mm_and_si64, _mm_and_si128)
__SIMD_HALF(_mm_andnot_si64, _mm_andnot_si128)
__SIMD_HALF(_mm_or_si64, _mm_or_si128)
__SIMD_HALF(_mm_xor_si64, _mm_xor_si128)
__SIMD_HALF(_mm_mul_su32, _mm_mul_epu32)
__SIMD_HALF_JOINED(_mm_packs_pi16, _mm_packs_epi16)
__SIMD_HALF_JOINED(_mm_packs_pi32, _mm_packs_epi32)
__SIMD_HALF_JOINED(_mm_packs_pu16, _mm_packus_epi16)
__SIMD __m64 _mm_slli_pi16(__m64 __a, int __count) { return _mm_sll_pi16(__a, _mm_cvtsi32_si64(__count)); }
__SIMD __m64 _mm_slli_pi32(__m64 __a, int __count) { return _mm_sll_pi32(__a, _mm_cvtsi32_si64(__count)); }
__SIMD __m64 _mm_slli_si64(__m64 __a, int __count) { return _mm_sll_si64(__a, _mm_cvtsi32_si64(__count)); }
__SIMD __m64 _mm_srli_pi16(__m64 __a, int __count) { return _mm_srl_pi16(__a, _mm_cvtsi32_si64(__count)); }
__SIMD __m64 _mm_srli_pi32(__m64 __a, int __count) { return _mm_srl_pi32(__a, _mm_cvtsi32_si64(__count)); }
__SIMD __m64 _mm_srli_si64(__m64 __a, int __count) { return _mm_srl_si64(__a, _mm_cvtsi32_si64(__count)); }
__SIMD __m64 _mm_srai_pi16(__m64 __a, int __count) { return _mm_sra_pi16(__a, _mm_cvtsi32_si64(__count)); }
__SIMD __m64 _mm_srai_pi32(__m64 __a, int __count) { return _mm_sra_pi32(__a, _mm_cvtsi32_si64(__count)); }
__SIMD __m64 _mm_unpackhi_pi8(__m64 __a, __m64 __b) {
    return (__m64){_mm_unpacklo_epi8(_mm_movpi64_epi64(__a), _mm_movpi64_epi64(__b))[1]};
}
__SIMD __m64 _mm_unpackhi_pi16(__m64 __a, __m64 __b) {
    return (__m64){_mm_unpacklo_epi16(_mm_movpi64_epi64(__a), _mm_movpi64_epi64(__b))[1]};
}
__SIMD __m64 _mm_unpackhi_pi32(__m64 __a, __m64 __b) {
    return (__m64){_mm_unpacklo_epi32(_mm_movpi64_epi64(__a), _mm_movpi64_epi64(__b))[1]};
}
__SIMD int _mm_movemask_pi8(__m64 __a) { return _mm_movemask_epi8(_mm_movpi64_epi64(__a)); }
__SIMD void _mm_stream_pi(void *__p, __m64 __a) { _mm_stream_si64(__p, __a[0]); }
__SIMD void _mm_maskmove_si64(__m64 __a, __m64 __mask, char *__p) {
    _mm_maskmoveu_si128(_mm_movpi64_epi64(__a), _mm_movpi64_epi64(__mask), __p);
}
#define _mm_extract_pi16(a, index) _mm_extract_epi16(_mm_movpi64_epi64(a), (index) & 3)
#define _mm_insert_pi16(a, value, index) _mm_movepi64_pi64(_mm_insert_epi16(_mm_movpi64_epi64(a), value, (index) & 3))
#define _mm_shuffle_pi16(a, control) _mm_movepi64_pi64(_mm_shufflelo_epi16(_mm_movpi64_epi64(a), control))

__SIMD __m64 _mm_cvtps_pi32(__m128 __a) { return _mm_movepi64_pi64(_mm_cvtps_epi32(_mm_movelh_ps(__a, __a))); }
__SIMD __m64 _mm_cvttps_pi32(__m128 __a) { return _mm_movepi64_pi64(_mm_cvttps_epi32(_mm_movelh_ps(__a, __a))); }
__SIMD __m64 _mm_cvtpd_pi32(__m128d __a) { return _mm_movepi64_pi64(_mm_cvtpd_epi32(__a)); }
__SIMD __m64 _mm_cvttpd_pi32(__m128d __a) { return _mm_movepi64_pi64(_mm_cvttpd_epi32(__a)); }
__SIMD __m64 _mm_cvtps_pi16(__m128 __a) {
    __m128i __lanes = _mm_cvtps_epi32(__a); return _mm_movepi64_pi64(_mm_packs_epi32(__lanes, __lanes));
}
__SIMD __m64 _mm_cvtps_pi8(__m128 __a) { return _mm_packs_pi16(_mm_cvtps_pi16(__a), _mm_setzero_si64()); }
__SIMD __m128d _mm_cvtpi32_pd(__m64 __a) { return _mm_cvtepi32_pd(_mm_movpi64_epi64(__a)); }
__SIMD __m128 _mm_cvtpi32x2_ps(__m64 __a, __m64 __b) { return _mm_cvtepi32_ps(_mm_setr_epi64(__a, __b)); }
__SIMD __m128 _mm_cvtpi32_ps(__m128 __a, __m64 __b) {
    return (__m128)_mm_move_sd((__m128d)__a, (__m128d)_mm_cvtpi32x2_ps(__b, __b));
}
#define __SIMD_TO_FLOATS(name, lanes) __SIMD __m128 name(__m64 __a) { \
    lanes __b = (lanes)_mm_movpi64_epi64(__a); return (__m128){__b[0], __b[1], __b[2], __b[3]}; }
__SIMD_TO_FLOATS(_mm_cvtpi8_ps, __v16qs)
__SIMD_TO_FLOATS(_mm_cvtpu8_ps, __v16qu)
__SIMD_TO_FLOATS(_mm_cvtpi16_ps, __v8hi)
__SIMD_TO_FLOATS(_mm_cvtpu16_ps, __v8hu)

#define _mm_cvt_pi2ps _mm_cvtpi32_ps
#define _mm_cvt_ps2pi _mm_cvtps_pi32
#define _mm_cvtt_ps2pi _mm_cvttps_pi32
#define _mm_cvtsi64x_si64 _mm_cvtsi64_m64
#define _mm_set_pi64x _mm_cvtsi64_m64
#define _mm_cvtsi64_si64x _mm_cvtm64_si64
#define _m_empty _mm_empty
#define _m_from_int _mm_cvtsi32_si64
#define _m_from_int64 _mm_cvtsi64_m64
#define _m_to_int _mm_cvtsi64_si32
#define _m_to_int64 _mm_cvtm64_si64
#define _m_maskmovq _mm_maskmove_si64
#define _m_packssdw _mm_packs_pi32
#define _m_packsswb _mm_packs_pi16
#define _m_packuswb _mm_packs_pu16
#define _m_pand _mm_and_si64
#define _m_pandn _mm_andnot_si64
#define _m_por _mm_or_si64
#define _m_pxor _mm_xor_si64
#define _m_pavgb _mm_avg_pu8
#define _m_pavgw _mm_avg_pu16
#define _m_pextrw _mm_extract_pi16
#define _m_pinsrw _mm_insert_pi16
#define _m_pmaddwd _mm_madd_pi16
#define _m_pmaxsw _mm_max_pi16
#define _m_pmaxub _mm_max_pu8
#define _m_pminsw _mm_min_pi16
#define _m_pminub _mm_min_pu8
#define _m_pmovmskb _mm_movemask_pi8
#define _m_pmulhuw _mm_mulhi_pu16
#define _m_pmulhw _mm_mulhi_pi16
#define _m_pmullw _mm_mullo_pi16
#define _m_psadbw _mm_sad_pu8
#define _m_pshufw _mm_shuffle_pi16
#define _m_paddb _mm_add_pi8
#define _m_paddw _mm_add_pi16
#define _m_paddd _mm_add_pi32
#define _m_psubb _mm_sub_pi8
#define _m_psubw _mm_sub_pi16
#define _m_psubd _mm_sub_pi32
#define _m_pcmpeqb _mm_cmpeq_pi8
#define _m_pcmpeqw _mm_cmpeq_pi16
#define _m_pcmpeqd _mm_cmpeq_pi32
#define _m_pcmpgtb _mm_cmpgt_pi8
#define _m_pcmpgtw _mm_cmpgt_pi16
#define _m_pcmpgtd _mm_cmpgt_pi32
#define _m_paddsb _mm_adds_pi8
#define _m_paddsw _mm_adds_pi16
#define _m_paddusb _mm_adds_pu8
#define _m_paddusw _mm_adds_pu16
#define _m_psubsb _mm_subs_pi8
#define _m_psubsw _mm_subs_pi16
#define _m_psubusb _mm_subs_pu8
#define _m_psubusw _mm_subs_pu16
#define _m_psllw _mm_sll_pi16
#define _m_psllwi _mm_slli_pi16
#define _m_pslld _mm_sll_pi32
#define _m_pslldi _mm_slli_pi32
#define _m_psllq _mm_sll_si64
#define _m_psllqi _mm_slli_si64
#define _m_psrlw _mm_srl_pi16
#define _m_psrlwi _mm_srli_pi16
#define _m_psrld _mm_srl_pi32
#define _m_psrldi _mm_srli_pi32
#define _m_psrlq _mm_srl_si64
#define _m_psrlqi _mm_srli_si64
#define _m_psraw _mm_sra_pi16
#define _m_psrawi _mm_srai_pi16
#define _m_psrad _mm_sra_pi32
#define _m_psradi _mm_srai_pi32
#define _m_punpckhbw _mm_unpackhi_pi8
#define _m_punpckhwd _mm_unpackhi_pi16
#define _m_punpckhdq _mm_unpackhi_pi32
#define _m_punpcklbw _mm_unpacklo_pi8
#define _m_punpcklwd _mm_unpacklo_pi16
#define _m_punpckldq _mm_unpacklo_pi32

#endif
