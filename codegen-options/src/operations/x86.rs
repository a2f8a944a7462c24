//! The rows up to SSE4.2, and the scalar ones: a name, an extension, the types and places of results and
//! operands, an instruction, and a shadow rule.

use super::Condition::{Above, Carry, NotZero, Overflow, Sign, Zero};
use super::Effect::{Reads, Stores, Writes};
use super::Place::{Flag, In};
use super::Register::{Ax, Bx, Cx, Dx, Xmm0};
use super::ShadowRule::{
    Checked, ChosenHalves, Counted, Lanes, LowHalves, Lowest, Moves, Pairs, PickedLanes, Steered, Whole,
};
use super::{Effect, Kind, Place, Row, Shape, Slot, row};
use crate::Features;
use iced_x86::Code::{self, *};

/// Every processor has it.
const SSE2: Features = Features::empty();
const SSE3: Features = Features::SSE3;
const SSSE3: Features = Features::SSSE3;
const SSE4_1: Features = Features::SSE4_1;
const SSE4_2: Features = Features::SSE4_2;
const AES: Features = Features::AES;
const PCLMUL: Features = Features::PCLMUL;
const SHA: Features = Features::SHA;
const CRC32: Features = Features::CRC32;
const BMI: Features = Features::BMI;
const BMI2: Features = Features::BMI2;
const XSAVE: Features = Features::XSAVE;
const GFNI: Features = Features::GFNI;
const SSE4A: Features = Features::SSE4A;
const RDRND: Features = Features::RDRND;
const RDSEED: Features = Features::RDSEED;

const FIRST: Place = Place::Over(0);
const PS: Slot = Slot::of(Kind::Floats(128));
const PD: Slot = Slot::of(Kind::Doubles(128));
const PI: Slot = Slot::of(Kind::Integers(128));
const INT: Slot = Slot::of(Kind::Signed(32));
const LONG: Slot = Slot::of(Kind::Signed(64));
const U8: Slot = Slot::of(Kind::Unsigned(8));
const U16: Slot = Slot::of(Kind::Unsigned(16));
const U32: Slot = Slot::of(Kind::Unsigned(32));
const U64: Slot = Slot::of(Kind::Unsigned(64));
const LOW: Slot = Slot::of(Kind::LowHalf).at(In(Ax));
const HIGH: Slot = Slot::of(Kind::HighHalf).at(In(Dx));
const ADDRESS: Slot = Slot::of(Kind::Pointer).at(Place::Address);
const SOURCE: Slot = Slot::of(Kind::PointerToConst).at(Place::Address);
const CONSTANT: Slot = INT.at(Place::Constant);
const SHIFT: Shape = gives(&[PI.at(FIRST)], &[PI, INT.at(Place::Count)]);

const fn gives(results: &[Slot], operands: &[Slot]) -> Shape {
    Shape::new(results, operands)
}

const fn takes(operands: &[Slot]) -> Shape {
    gives(&[], operands)
}

const fn unary(result: Slot, operand: Slot) -> Shape {
    gives(&[result], &[operand.anywhere()])
}

const fn binary(each: Slot) -> Shape {
    gives(&[each.at(FIRST)], &[each, each.anywhere()])
}

const fn store(stored: Slot) -> Shape {
    takes(&[ADDRESS, stored])
}

const fn ended_strings(result: Slot) -> Shape {
    gives(&[result], &[PI, PI, CONSTANT])
}

const fn counted_strings(result: Slot) -> Shape {
    gives(&[result], &[PI, INT.at(In(Ax)), PI, INT.at(In(Dx)), CONSTANT])
}

const fn acts(name: &str, feature: Features, shape: Shape, code: Code) -> Row {
    row(name, feature, shape, code, Checked).touching(Effect::Anything)
}

#[rustfmt::skip]
pub(super) static ROWS: &[Row] = &[
    row("_mm_stream_ps", SSE2, store(PS), Movntps_m128_xmm, Checked).touching(Stores),
    row("_mm_min_ps", SSE2, binary(PS), Minps_xmm_xmmm128, Lanes(32)).rounding(),
    row("_mm_max_ps", SSE2, binary(PS), Maxps_xmm_xmmm128, Lanes(32)).rounding(),
    row("_mm_cmpnlt_ps", SSE2, binary(PS), Cmpps_xmm_xmmm128_imm8, Lanes(32)).with(5).rounding(),
    row("_mm_cmpnle_ps", SSE2, binary(PS), Cmpps_xmm_xmmm128_imm8, Lanes(32)).with(6).rounding(),
    row("_mm_cmpord_ps", SSE2, binary(PS), Cmpps_xmm_xmmm128_imm8, Lanes(32)).with(7).rounding(),
    row("_mm_cmpunord_ps", SSE2, binary(PS), Cmpps_xmm_xmmm128_imm8, Lanes(32)).with(3).rounding(),
    row("_mm_unpackhi_ps", SSE2, binary(PS), Unpckhps_xmm_xmmm128, Moves),
    row("_mm_unpacklo_ps", SSE2, binary(PS), Unpcklps_xmm_xmmm128, Moves),
    row("_mm_add_ss", SSE2, binary(PS), Addss_xmm_xmmm32, Lanes(32)).rounding(),
    row("_mm_sub_ss", SSE2, binary(PS), Subss_xmm_xmmm32, Lanes(32)).rounding(),
    row("_mm_mul_ss", SSE2, binary(PS), Mulss_xmm_xmmm32, Lanes(32)).rounding(),
    row("_mm_div_ss", SSE2, binary(PS), Divss_xmm_xmmm32, Lanes(32)).rounding(),
    row("_mm_min_ss", SSE2, binary(PS), Minss_xmm_xmmm32, Lanes(32)).rounding(),
    row("_mm_max_ss", SSE2, binary(PS), Maxss_xmm_xmmm32, Lanes(32)).rounding(),
    row("_mm_cmpeq_ss", SSE2, binary(PS), Cmpss_xmm_xmmm32_imm8, Lanes(32)).with(0).rounding(),
    row("_mm_cmpneq_ss", SSE2, binary(PS), Cmpss_xmm_xmmm32_imm8, Lanes(32)).with(4).rounding(),
    row("_mm_cmplt_ss", SSE2, binary(PS), Cmpss_xmm_xmmm32_imm8, Lanes(32)).with(1).rounding(),
    row("_mm_cmple_ss", SSE2, binary(PS), Cmpss_xmm_xmmm32_imm8, Lanes(32)).with(2).rounding(),
    row("_mm_cmpnlt_ss", SSE2, binary(PS), Cmpss_xmm_xmmm32_imm8, Lanes(32)).with(5).rounding(),
    row("_mm_cmpnle_ss", SSE2, binary(PS), Cmpss_xmm_xmmm32_imm8, Lanes(32)).with(6).rounding(),
    row("_mm_cmpord_ss", SSE2, binary(PS), Cmpss_xmm_xmmm32_imm8, Lanes(32)).with(7).rounding(),
    row("_mm_cmpunord_ss", SSE2, binary(PS), Cmpss_xmm_xmmm32_imm8, Lanes(32)).with(3).rounding(),
    row("_mm_move_ss", SSE2, binary(PS).in_registers(), Movss_xmm_xmmm32, Moves),
    row("_mm_sqrt_ps", SSE2, unary(PS, PS), Sqrtps_xmm_xmmm128, Lanes(32)).rounding(),
    row("_mm_shuffle_ps", SSE2, binary(PS).and(CONSTANT), Shufps_xmm_xmmm128_imm8, Moves),
    row("_mm_movemask_ps", SSE2, unary(INT, PS).in_registers(), Movmskps_r32_xmm, Moves),
    row("_mm_cvtss_si32", SSE2, unary(INT, PS), Cvtss2si_r32_xmmm32, Lowest(32)).rounding(),
    row("_mm_cvttss_si32", SSE2, unary(INT, PS), Cvttss2si_r32_xmmm32, Lowest(32)).rounding(),
    row("_mm_cvtss_si64", SSE2, unary(LONG, PS), Cvtss2si_r64_xmmm32, Lowest(32)).rounding(),
    row("_mm_cvttss_si64", SSE2, unary(LONG, PS), Cvttss2si_r64_xmmm32, Lowest(32)).rounding(),
    row("_mm_rcp_ps", SSE2, unary(PS, PS), Rcpps_xmm_xmmm128, Lanes(32)).rounding(),
    row("_mm_rsqrt_ps", SSE2, unary(PS, PS), Rsqrtps_xmm_xmmm128, Lanes(32)).rounding(),
    row("_mm_movehl_ps", SSE2, binary(PS).in_registers(), Movhlps_xmm_xmm, Moves),
    row("_mm_movelh_ps", SSE2, binary(PS).in_registers(), Movlhps_xmm_xmm, Moves),
    row("__simd_sqrt_ss", SSE2, binary(PS), Sqrtss_xmm_xmmm32, Lanes(32)).rounding(),
    row("__simd_rcp_ss", SSE2, binary(PS), Rcpss_xmm_xmmm32, Lanes(32)).rounding(),
    row("__simd_rsqrt_ss", SSE2, binary(PS), Rsqrtss_xmm_xmmm32, Lanes(32)).rounding(),
    row("_mm_stream_pd", SSE2, store(PD), Movntpd_m128_xmm, Checked).touching(Stores),
    row("_mm_min_pd", SSE2, binary(PD), Minpd_xmm_xmmm128, Lanes(64)).rounding(),
    row("_mm_max_pd", SSE2, binary(PD), Maxpd_xmm_xmmm128, Lanes(64)).rounding(),
    row("_mm_cmpnlt_pd", SSE2, binary(PD), Cmppd_xmm_xmmm128_imm8, Lanes(64)).with(5).rounding(),
    row("_mm_cmpnle_pd", SSE2, binary(PD), Cmppd_xmm_xmmm128_imm8, Lanes(64)).with(6).rounding(),
    row("_mm_cmpord_pd", SSE2, binary(PD), Cmppd_xmm_xmmm128_imm8, Lanes(64)).with(7).rounding(),
    row("_mm_cmpunord_pd", SSE2, binary(PD), Cmppd_xmm_xmmm128_imm8, Lanes(64)).with(3).rounding(),
    row("_mm_unpackhi_pd", SSE2, binary(PD), Unpckhpd_xmm_xmmm128, Moves),
    row("_mm_unpacklo_pd", SSE2, binary(PD), Unpcklpd_xmm_xmmm128, Moves),
    row("_mm_add_sd", SSE2, binary(PD), Addsd_xmm_xmmm64, Lanes(64)).rounding(),
    row("_mm_sub_sd", SSE2, binary(PD), Subsd_xmm_xmmm64, Lanes(64)).rounding(),
    row("_mm_mul_sd", SSE2, binary(PD), Mulsd_xmm_xmmm64, Lanes(64)).rounding(),
    row("_mm_div_sd", SSE2, binary(PD), Divsd_xmm_xmmm64, Lanes(64)).rounding(),
    row("_mm_min_sd", SSE2, binary(PD), Minsd_xmm_xmmm64, Lanes(64)).rounding(),
    row("_mm_max_sd", SSE2, binary(PD), Maxsd_xmm_xmmm64, Lanes(64)).rounding(),
    row("_mm_cmpeq_sd", SSE2, binary(PD), Cmpsd_xmm_xmmm64_imm8, Lanes(64)).with(0).rounding(),
    row("_mm_cmpneq_sd", SSE2, binary(PD), Cmpsd_xmm_xmmm64_imm8, Lanes(64)).with(4).rounding(),
    row("_mm_cmplt_sd", SSE2, binary(PD), Cmpsd_xmm_xmmm64_imm8, Lanes(64)).with(1).rounding(),
    row("_mm_cmple_sd", SSE2, binary(PD), Cmpsd_xmm_xmmm64_imm8, Lanes(64)).with(2).rounding(),
    row("_mm_cmpnlt_sd", SSE2, binary(PD), Cmpsd_xmm_xmmm64_imm8, Lanes(64)).with(5).rounding(),
    row("_mm_cmpnle_sd", SSE2, binary(PD), Cmpsd_xmm_xmmm64_imm8, Lanes(64)).with(6).rounding(),
    row("_mm_cmpord_sd", SSE2, binary(PD), Cmpsd_xmm_xmmm64_imm8, Lanes(64)).with(7).rounding(),
    row("_mm_cmpunord_sd", SSE2, binary(PD), Cmpsd_xmm_xmmm64_imm8, Lanes(64)).with(3).rounding(),
    row("_mm_move_sd", SSE2, binary(PD).in_registers(), Movsd_xmm_xmmm64, Moves),
    row("_mm_sqrt_pd", SSE2, unary(PD, PD), Sqrtpd_xmm_xmmm128, Lanes(64)).rounding(),
    row("_mm_shuffle_pd", SSE2, binary(PD).and(CONSTANT), Shufpd_xmm_xmmm128_imm8, Moves),
    row("_mm_movemask_pd", SSE2, unary(INT, PD).in_registers(), Movmskpd_r32_xmm, Moves),
    row("_mm_cvtsd_si32", SSE2, unary(INT, PD), Cvtsd2si_r32_xmmm64, Lowest(64)).rounding(),
    row("_mm_cvttsd_si32", SSE2, unary(INT, PD), Cvttsd2si_r32_xmmm64, Lowest(64)).rounding(),
    row("_mm_cvtsd_si64", SSE2, unary(LONG, PD), Cvtsd2si_r64_xmmm64, Lowest(64)).rounding(),
    row("_mm_cvttsd_si64", SSE2, unary(LONG, PD), Cvttsd2si_r64_xmmm64, Lowest(64)).rounding(),
    row("_mm_sqrt_sd", SSE2, binary(PD), Sqrtsd_xmm_xmmm64, Lanes(64)).rounding(),
    row("_mm_cvtpd_ps", SSE2, unary(PS, PD), Cvtpd2ps_xmm_xmmm128, Whole).rounding(),
    row("_mm_cvtps_pd", SSE2, unary(PD, PS), Cvtps2pd_xmm_xmmm64, Lowest(64)).rounding(),
    row("_mm_cvtepi32_pd", SSE2, unary(PD, PI), Cvtdq2pd_xmm_xmmm64, Lowest(64)).rounding(),
    row("_mm_cvtepi32_ps", SSE2, unary(PS, PI), Cvtdq2ps_xmm_xmmm128, Lanes(32)).rounding(),
    row("_mm_cvtpd_epi32", SSE2, unary(PI, PD), Cvtpd2dq_xmm_xmmm128, Whole).rounding(),
    row("_mm_cvttpd_epi32", SSE2, unary(PI, PD), Cvttpd2dq_xmm_xmmm128, Whole).rounding(),
    row("_mm_cvtps_epi32", SSE2, unary(PI, PS), Cvtps2dq_xmm_xmmm128, Lanes(32)).rounding(),
    row("_mm_cvttps_epi32", SSE2, unary(PI, PS), Cvttps2dq_xmm_xmmm128, Lanes(32)).rounding(),
    row("_mm_stream_si128", SSE2, store(PI), Movntdq_m128_xmm, Checked).touching(Stores),
    row("_mm_adds_epi8", SSE2, binary(PI), Paddsb_xmm_xmmm128, Lanes(8)),
    row("_mm_adds_epu8", SSE2, binary(PI), Paddusb_xmm_xmmm128, Lanes(8)),
    row("_mm_subs_epi8", SSE2, binary(PI), Psubsb_xmm_xmmm128, Lanes(8)),
    row("_mm_subs_epu8", SSE2, binary(PI), Psubusb_xmm_xmmm128, Lanes(8)),
    row("_mm_avg_epu8", SSE2, binary(PI), Pavgb_xmm_xmmm128, Lanes(8)),
    row("_mm_adds_epi16", SSE2, binary(PI), Paddsw_xmm_xmmm128, Lanes(16)),
    row("_mm_adds_epu16", SSE2, binary(PI), Paddusw_xmm_xmmm128, Lanes(16)),
    row("_mm_subs_epi16", SSE2, binary(PI), Psubsw_xmm_xmmm128, Lanes(16)),
    row("_mm_subs_epu16", SSE2, binary(PI), Psubusw_xmm_xmmm128, Lanes(16)),
    row("_mm_avg_epu16", SSE2, binary(PI), Pavgw_xmm_xmmm128, Lanes(16)),
    row("_mm_madd_epi16", SSE2, binary(PI), Pmaddwd_xmm_xmmm128, Lanes(32)),
    row("_mm_max_epi16", SSE2, binary(PI), Pmaxsw_xmm_xmmm128, Lanes(16)),
    row("_mm_max_epu8", SSE2, binary(PI), Pmaxub_xmm_xmmm128, Lanes(8)),
    row("_mm_min_epi16", SSE2, binary(PI), Pminsw_xmm_xmmm128, Lanes(16)),
    row("_mm_min_epu8", SSE2, binary(PI), Pminub_xmm_xmmm128, Lanes(8)),
    row("_mm_mulhi_epi16", SSE2, binary(PI), Pmulhw_xmm_xmmm128, Lanes(16)),
    row("_mm_mulhi_epu16", SSE2, binary(PI), Pmulhuw_xmm_xmmm128, Lanes(16)),
    row("_mm_mul_epu32", SSE2, binary(PI), Pmuludq_xmm_xmmm128, LowHalves),
    row("_mm_sad_epu8", SSE2, binary(PI), Psadbw_xmm_xmmm128, Lanes(64)),
    row("_mm_packs_epi16", SSE2, binary(PI), Packsswb_xmm_xmmm128, Pairs(8)),
    row("_mm_packs_epi32", SSE2, binary(PI), Packssdw_xmm_xmmm128, Pairs(16)),
    row("_mm_packus_epi16", SSE2, binary(PI), Packuswb_xmm_xmmm128, Pairs(8)),
    row("_mm_unpacklo_epi8", SSE2, binary(PI), Punpcklbw_xmm_xmmm128, Moves),
    row("_mm_unpackhi_epi8", SSE2, binary(PI), Punpckhbw_xmm_xmmm128, Moves),
    row("_mm_unpacklo_epi16", SSE2, binary(PI), Punpcklwd_xmm_xmmm128, Moves),
    row("_mm_unpackhi_epi16", SSE2, binary(PI), Punpckhwd_xmm_xmmm128, Moves),
    row("_mm_unpacklo_epi32", SSE2, binary(PI), Punpckldq_xmm_xmmm128, Moves),
    row("_mm_unpackhi_epi32", SSE2, binary(PI), Punpckhdq_xmm_xmmm128, Moves),
    row("_mm_unpacklo_epi64", SSE2, binary(PI), Punpcklqdq_xmm_xmmm128, Moves),
    row("_mm_unpackhi_epi64", SSE2, binary(PI), Punpckhqdq_xmm_xmmm128, Moves),
    row("_mm_sll_epi16", SSE2, binary(PI), Psllw_xmm_xmmm128, Counted),
    row("__simd_slli_epi16", SSE2, SHIFT, Psllw_xmm_imm8, Moves),
    row("_mm_sll_epi32", SSE2, binary(PI), Pslld_xmm_xmmm128, Counted),
    row("__simd_slli_epi32", SSE2, SHIFT, Pslld_xmm_imm8, Moves),
    row("_mm_sll_epi64", SSE2, binary(PI), Psllq_xmm_xmmm128, Counted),
    row("__simd_slli_epi64", SSE2, SHIFT, Psllq_xmm_imm8, Moves),
    row("_mm_srl_epi16", SSE2, binary(PI), Psrlw_xmm_xmmm128, Counted),
    row("__simd_srli_epi16", SSE2, SHIFT, Psrlw_xmm_imm8, Moves),
    row("_mm_srl_epi32", SSE2, binary(PI), Psrld_xmm_xmmm128, Counted),
    row("__simd_srli_epi32", SSE2, SHIFT, Psrld_xmm_imm8, Moves),
    row("_mm_srl_epi64", SSE2, binary(PI), Psrlq_xmm_xmmm128, Counted),
    row("__simd_srli_epi64", SSE2, SHIFT, Psrlq_xmm_imm8, Moves),
    row("_mm_sra_epi16", SSE2, binary(PI), Psraw_xmm_xmmm128, Counted),
    row("__simd_srai_epi16", SSE2, SHIFT, Psraw_xmm_imm8, Moves),
    row("_mm_sra_epi32", SSE2, binary(PI), Psrad_xmm_xmmm128, Counted),
    row("__simd_srai_epi32", SSE2, SHIFT, Psrad_xmm_imm8, Moves),
    row("_mm_slli_si128", SSE2, SHIFT, Pslldq_xmm_imm8, Moves),
    row("_mm_srli_si128", SSE2, SHIFT, Psrldq_xmm_imm8, Moves),
    row("_mm_shuffle_epi32", SSE2, unary(PI, PI).and(CONSTANT), Pshufd_xmm_xmmm128_imm8, Moves),
    row("_mm_shufflelo_epi16", SSE2, unary(PI, PI).and(CONSTANT), Pshuflw_xmm_xmmm128_imm8, Moves),
    row("_mm_shufflehi_epi16", SSE2, unary(PI, PI).and(CONSTANT), Pshufhw_xmm_xmmm128_imm8, Moves),
    row("_mm_movemask_epi8", SSE2, unary(INT, PI).in_registers(), Pmovmskb_r32_xmm, Moves),
    row("_mm_stream_si32", SSE2, store(INT), Movnti_m32_r32, Checked).touching(Stores),
    row("_mm_stream_si64", SSE2, store(LONG), Movnti_m64_r64, Checked).touching(Stores),
    row("__simd_store_csr", SSE2, takes(&[ADDRESS]), Stmxcsr_m32, Checked).touching(Writes(4)),
    row("__simd_load_csr", SSE2, takes(&[SOURCE]), Ldmxcsr_m32, Checked).touching(Reads(4)),

    row("_mm_addsub_ps", SSE3, binary(PS), Addsubps_xmm_xmmm128, Lanes(32)).rounding(),
    row("_mm_hadd_ps", SSE3, binary(PS), Haddps_xmm_xmmm128, Pairs(32)).rounding(),
    row("_mm_hsub_ps", SSE3, binary(PS), Hsubps_xmm_xmmm128, Pairs(32)).rounding(),
    row("_mm_addsub_pd", SSE3, binary(PD), Addsubpd_xmm_xmmm128, Lanes(64)).rounding(),
    row("_mm_hadd_pd", SSE3, binary(PD), Haddpd_xmm_xmmm128, Pairs(64)).rounding(),
    row("_mm_hsub_pd", SSE3, binary(PD), Hsubpd_xmm_xmmm128, Pairs(64)).rounding(),
    row("_mm_movehdup_ps", SSE3, unary(PS, PS), Movshdup_xmm_xmmm128, Moves),
    row("_mm_moveldup_ps", SSE3, unary(PS, PS), Movsldup_xmm_xmmm128, Moves),
    row("_mm_movedup_pd", SSE3, unary(PD, PD), Movddup_xmm_xmmm64, Moves),
    acts("_mm_monitor", SSE3, takes(&[SOURCE.at(In(Ax)), U32.at(In(Cx)), U32.at(In(Dx))]), Monitorq),
    acts("_mm_mwait", SSE3, takes(&[U32.at(In(Cx)), U32.at(In(Ax))]), Mwait),

    row("_mm_abs_epi8", SSSE3, unary(PI, PI), Pabsb_xmm_xmmm128, Lanes(8)),
    row("_mm_sign_epi8", SSSE3, binary(PI), Psignb_xmm_xmmm128, Lanes(8)),
    row("_mm_abs_epi16", SSSE3, unary(PI, PI), Pabsw_xmm_xmmm128, Lanes(16)),
    row("_mm_sign_epi16", SSSE3, binary(PI), Psignw_xmm_xmmm128, Lanes(16)),
    row("_mm_abs_epi32", SSSE3, unary(PI, PI), Pabsd_xmm_xmmm128, Lanes(32)),
    row("_mm_sign_epi32", SSSE3, binary(PI), Psignd_xmm_xmmm128, Lanes(32)),
    row("_mm_hadd_epi16", SSSE3, binary(PI), Phaddw_xmm_xmmm128, Pairs(16)),
    row("_mm_hadd_epi32", SSSE3, binary(PI), Phaddd_xmm_xmmm128, Pairs(32)),
    row("_mm_hadds_epi16", SSSE3, binary(PI), Phaddsw_xmm_xmmm128, Pairs(16)),
    row("_mm_hsub_epi16", SSSE3, binary(PI), Phsubw_xmm_xmmm128, Pairs(16)),
    row("_mm_hsub_epi32", SSSE3, binary(PI), Phsubd_xmm_xmmm128, Pairs(32)),
    row("_mm_hsubs_epi16", SSSE3, binary(PI), Phsubsw_xmm_xmmm128, Pairs(16)),
    row("_mm_maddubs_epi16", SSSE3, binary(PI), Pmaddubsw_xmm_xmmm128, Lanes(16)),
    row("_mm_mulhrs_epi16", SSSE3, binary(PI), Pmulhrsw_xmm_xmmm128, Lanes(16)),
    row("_mm_shuffle_epi8", SSSE3, binary(PI), Pshufb_xmm_xmmm128, Steered(8)),
    row("_mm_alignr_epi8", SSSE3, binary(PI).and(CONSTANT), Palignr_xmm_xmmm128_imm8, Moves),

    row("_mm_round_ps", SSE4_1, unary(PS, PS).and(CONSTANT), Roundps_xmm_xmmm128_imm8, Lanes(32)).rounding(),
    row("_mm_round_ss", SSE4_1, binary(PS).and(CONSTANT), Roundss_xmm_xmmm32_imm8, Lanes(32)).rounding(),
    row("_mm_blend_ps", SSE4_1, binary(PS).and(CONSTANT), Blendps_xmm_xmmm128_imm8, Moves),
    row("_mm_dp_ps", SSE4_1, binary(PS).and(CONSTANT), Dpps_xmm_xmmm128_imm8, PickedLanes(32)).rounding(),
    row("_mm_round_pd", SSE4_1, unary(PD, PD).and(CONSTANT), Roundpd_xmm_xmmm128_imm8, Lanes(64)).rounding(),
    row("_mm_round_sd", SSE4_1, binary(PD).and(CONSTANT), Roundsd_xmm_xmmm64_imm8, Lanes(64)).rounding(),
    row("_mm_blend_pd", SSE4_1, binary(PD).and(CONSTANT), Blendpd_xmm_xmmm128_imm8, Moves),
    row("_mm_dp_pd", SSE4_1, binary(PD).and(CONSTANT), Dppd_xmm_xmmm128_imm8, PickedLanes(64)).rounding(),
    row("_mm_blend_epi16", SSE4_1, binary(PI).and(CONSTANT), Pblendw_xmm_xmmm128_imm8, Moves),
    row("_mm_mpsadbw_epu8", SSE4_1, binary(PI).and(CONSTANT), Mpsadbw_xmm_xmmm128_imm8, Whole),
    row("_mm_insert_ps", SSE4_1, binary(PS).and(CONSTANT).in_registers(), Insertps_xmm_xmmm32_imm8, Moves),
    row("_mm_minpos_epu16", SSE4_1, unary(PI, PI), Phminposuw_xmm_xmmm128, Whole),
    row("_mm_mullo_epi32", SSE4_1, binary(PI), Pmulld_xmm_xmmm128, Lanes(32)),
    row("_mm_mul_epi32", SSE4_1, binary(PI), Pmuldq_xmm_xmmm128, LowHalves),
    row("_mm_packus_epi32", SSE4_1, binary(PI), Packusdw_xmm_xmmm128, Pairs(16)),
    row("_mm_cmpeq_epi64", SSE4_1, binary(PI), Pcmpeqq_xmm_xmmm128, Lanes(64)),
    row("_mm_min_epi8", SSE4_1, binary(PI), Pminsb_xmm_xmmm128, Lanes(8)),
    row("_mm_min_epi32", SSE4_1, binary(PI), Pminsd_xmm_xmmm128, Lanes(32)),
    row("_mm_min_epu16", SSE4_1, binary(PI), Pminuw_xmm_xmmm128, Lanes(16)),
    row("_mm_min_epu32", SSE4_1, binary(PI), Pminud_xmm_xmmm128, Lanes(32)),
    row("_mm_max_epi8", SSE4_1, binary(PI), Pmaxsb_xmm_xmmm128, Lanes(8)),
    row("_mm_max_epi32", SSE4_1, binary(PI), Pmaxsd_xmm_xmmm128, Lanes(32)),
    row("_mm_max_epu16", SSE4_1, binary(PI), Pmaxuw_xmm_xmmm128, Lanes(16)),
    row("_mm_max_epu32", SSE4_1, binary(PI), Pmaxud_xmm_xmmm128, Lanes(32)),
    row("_mm_cvtepi8_epi16", SSE4_1, unary(PI, PI), Pmovsxbw_xmm_xmmm64, Moves),
    row("_mm_cvtepu8_epi16", SSE4_1, unary(PI, PI), Pmovzxbw_xmm_xmmm64, Moves),
    row("_mm_cvtepi8_epi32", SSE4_1, unary(PI, PI), Pmovsxbd_xmm_xmmm32, Moves),
    row("_mm_cvtepu8_epi32", SSE4_1, unary(PI, PI), Pmovzxbd_xmm_xmmm32, Moves),
    row("_mm_cvtepi8_epi64", SSE4_1, unary(PI, PI), Pmovsxbq_xmm_xmmm16, Moves),
    row("_mm_cvtepu8_epi64", SSE4_1, unary(PI, PI), Pmovzxbq_xmm_xmmm16, Moves),
    row("_mm_cvtepi16_epi32", SSE4_1, unary(PI, PI), Pmovsxwd_xmm_xmmm64, Moves),
    row("_mm_cvtepu16_epi32", SSE4_1, unary(PI, PI), Pmovzxwd_xmm_xmmm64, Moves),
    row("_mm_cvtepi16_epi64", SSE4_1, unary(PI, PI), Pmovsxwq_xmm_xmmm32, Moves),
    row("_mm_cvtepu16_epi64", SSE4_1, unary(PI, PI), Pmovzxwq_xmm_xmmm32, Moves),
    row("_mm_cvtepi32_epi64", SSE4_1, unary(PI, PI), Pmovsxdq_xmm_xmmm64, Moves),
    row("_mm_cvtepu32_epi64", SSE4_1, unary(PI, PI), Pmovzxdq_xmm_xmmm64, Moves),
    row("_mm_blendv_ps", SSE4_1, binary(PS).and(PS.at(In(Xmm0))), Blendvps_xmm_xmmm128, Steered(32)),
    row("_mm_blendv_pd", SSE4_1, binary(PD).and(PD.at(In(Xmm0))), Blendvpd_xmm_xmmm128, Steered(64)),
    row("_mm_blendv_epi8", SSE4_1, binary(PI).and(PI.at(In(Xmm0))), Pblendvb_xmm_xmmm128, Steered(8)),
    row("_mm_testz_si128", SSE4_1, gives(&[INT.at(Flag(Zero))], &[PI, PI.anywhere()]), Ptest_xmm_xmmm128, Whole),
    row("_mm_testc_si128", SSE4_1, gives(&[INT.at(Flag(Carry))], &[PI, PI.anywhere()]), Ptest_xmm_xmmm128, Whole),
    row("_mm_testnzc_si128", SSE4_1, gives(&[INT.at(Flag(Above))], &[PI, PI.anywhere()]), Ptest_xmm_xmmm128, Whole),

    row("_mm_cmpgt_epi64", SSE4_2, binary(PI), Pcmpgtq_xmm_xmmm128, Lanes(64)),
    row("_mm_cmpistrm", SSE4_2, ended_strings(PI.at(In(Xmm0))), Pcmpistrm_xmm_xmmm128_imm8, Checked),
    row("_mm_cmpistri", SSE4_2, ended_strings(INT.at(In(Cx))), Pcmpistri_xmm_xmmm128_imm8, Checked),
    row("_mm_cmpistra", SSE4_2, ended_strings(INT.at(Flag(Above))), Pcmpistri_xmm_xmmm128_imm8, Checked).clobbering(Cx),
    row("_mm_cmpistrc", SSE4_2, ended_strings(INT.at(Flag(Carry))), Pcmpistri_xmm_xmmm128_imm8, Checked).clobbering(Cx),
    row("_mm_cmpistro", SSE4_2, ended_strings(INT.at(Flag(Overflow))), Pcmpistri_xmm_xmmm128_imm8, Checked).clobbering(Cx),
    row("_mm_cmpistrs", SSE4_2, ended_strings(INT.at(Flag(Sign))), Pcmpistri_xmm_xmmm128_imm8, Checked).clobbering(Cx),
    row("_mm_cmpistrz", SSE4_2, ended_strings(INT.at(Flag(Zero))), Pcmpistri_xmm_xmmm128_imm8, Checked).clobbering(Cx),
    row("_mm_cmpestrm", SSE4_2, counted_strings(PI.at(In(Xmm0))), Pcmpestrm_xmm_xmmm128_imm8, Checked),
    row("_mm_cmpestri", SSE4_2, counted_strings(INT.at(In(Cx))), Pcmpestri_xmm_xmmm128_imm8, Checked),
    row("_mm_cmpestra", SSE4_2, counted_strings(INT.at(Flag(Above))), Pcmpestri_xmm_xmmm128_imm8, Checked).clobbering(Cx),
    row("_mm_cmpestrc", SSE4_2, counted_strings(INT.at(Flag(Carry))), Pcmpestri_xmm_xmmm128_imm8, Checked).clobbering(Cx),
    row("_mm_cmpestro", SSE4_2, counted_strings(INT.at(Flag(Overflow))), Pcmpestri_xmm_xmmm128_imm8, Checked).clobbering(Cx),
    row("_mm_cmpestrs", SSE4_2, counted_strings(INT.at(Flag(Sign))), Pcmpestri_xmm_xmmm128_imm8, Checked).clobbering(Cx),
    row("_mm_cmpestrz", SSE4_2, counted_strings(INT.at(Flag(Zero))), Pcmpestri_xmm_xmmm128_imm8, Checked).clobbering(Cx),

    row("_mm_aesenc_si128", AES, binary(PI), Aesenc_xmm_xmmm128, Whole),
    row("_mm_aesenclast_si128", AES, binary(PI), Aesenclast_xmm_xmmm128, Whole),
    row("_mm_aesdec_si128", AES, binary(PI), Aesdec_xmm_xmmm128, Whole),
    row("_mm_aesdeclast_si128", AES, binary(PI), Aesdeclast_xmm_xmmm128, Whole),
    row("_mm_aesimc_si128", AES, unary(PI, PI), Aesimc_xmm_xmmm128, Whole),
    row("_mm_aeskeygenassist_si128", AES, unary(PI, PI).and(CONSTANT), Aeskeygenassist_xmm_xmmm128_imm8, Whole),

    row("_mm_clmulepi64_si128", PCLMUL, binary(PI).and(CONSTANT), Pclmulqdq_xmm_xmmm128_imm8, ChosenHalves),

    row("_mm_sha1msg1_epu32", SHA, binary(PI), Sha1msg1_xmm_xmmm128, Whole),
    row("_mm_sha1msg2_epu32", SHA, binary(PI), Sha1msg2_xmm_xmmm128, Whole),
    row("_mm_sha1nexte_epu32", SHA, binary(PI), Sha1nexte_xmm_xmmm128, Whole),
    row("_mm_sha256msg1_epu32", SHA, binary(PI), Sha256msg1_xmm_xmmm128, Whole),
    row("_mm_sha256msg2_epu32", SHA, binary(PI), Sha256msg2_xmm_xmmm128, Whole),
    row("_mm_sha1rnds4_epu32", SHA, binary(PI).and(CONSTANT), Sha1rnds4_xmm_xmmm128_imm8, Whole),
    row("_mm_sha256rnds2_epu32", SHA, binary(PI).and(PI.at(In(Xmm0))), Sha256rnds2_xmm_xmmm128, Whole),

    row("_mm_gf2p8mul_epi8", GFNI, binary(PI), Gf2p8mulb_xmm_xmmm128, Lanes(8)),
    row("_mm_gf2p8affine_epi64_epi8", GFNI, binary(PI).and(CONSTANT), Gf2p8affineqb_xmm_xmmm128_imm8, Lanes(64)),
    row("_mm_gf2p8affineinv_epi64_epi8", GFNI, binary(PI).and(CONSTANT), Gf2p8affineinvqb_xmm_xmmm128_imm8, Lanes(64)),

    row("_mm_extract_si64", SSE4A, binary(PI).in_registers(), Extrq_xmm_xmm, Steered(128)),
    row("_mm_insert_si64", SSE4A, binary(PI).in_registers(), Insertq_xmm_xmm, Whole),

    row("__builtin_ia32_crc32qi", CRC32, gives(&[U32.at(FIRST)], &[U32, U8]), Crc32_r32_rm8, Whole),
    row("__builtin_ia32_crc32hi", CRC32, gives(&[U32.at(FIRST)], &[U32, U16]), Crc32_r32_rm16, Whole),
    row("__builtin_ia32_crc32si", CRC32, gives(&[U32.at(FIRST)], &[U32, U32]), Crc32_r32_rm32, Whole),
    row("__builtin_ia32_crc32di", CRC32, gives(&[U64.at(FIRST)], &[U64, U64]), Crc32_r64_rm64, Whole),
    row("__builtin_ia32_pdep_si", BMI2, gives(&[U32], &[U32, U32]), VEX_Pdep_r32_r32_rm32, Steered(128)),
    row("__builtin_ia32_pdep_di", BMI2, gives(&[U64], &[U64, U64]), VEX_Pdep_r64_r64_rm64, Steered(128)),
    row("__builtin_ia32_pext_si", BMI2, gives(&[U32], &[U32, U32]), VEX_Pext_r32_r32_rm32, Steered(128)),
    row("__builtin_ia32_pext_di", BMI2, gives(&[U64], &[U64, U64]), VEX_Pext_r64_r64_rm64, Steered(128)),
    row("__builtin_ia32_bzhi_si", BMI2, gives(&[U32], &[U32, U32]), VEX_Bzhi_r32_rm32_r32, Steered(128)),
    row("__builtin_ia32_bzhi_di", BMI2, gives(&[U64], &[U64, U64]), VEX_Bzhi_r64_rm64_r64, Steered(128)),
    row("__builtin_ia32_bextr_u32", BMI, gives(&[U32], &[U32, U32]), VEX_Bextr_r32_rm32_r32, Steered(128)),
    row("__builtin_ia32_bextr_u64", BMI, gives(&[U64], &[U64, U64]), VEX_Bextr_r64_rm64_r64, Steered(128)),

    acts("__builtin_ia32_pause", SSE2, takes(&[]), Pause),
    acts("__builtin_ia32_lfence", SSE2, takes(&[]), Lfence),
    acts("__builtin_ia32_sfence", SSE2, takes(&[]), Sfence),
    acts("__builtin_ia32_mfence", SSE2, takes(&[]), Mfence),
    acts("__builtin_ia32_emms", SSE2, takes(&[]), Emms),
    acts("__builtin_ia32_clflush", SSE2, takes(&[SOURCE]), Clflush_m8),
    acts("__builtin_ia32_rdtsc", SSE2, gives(&[LOW, HIGH], &[]), Rdtsc),
    acts("__builtin_readcyclecounter", SSE2, gives(&[LOW, HIGH], &[]), Rdtsc),
    acts("__builtin_ia32_rdtscp", SSE2, gives(&[LOW, HIGH, U32.at(In(Cx))], &[]), Rdtscp),
    acts("__builtin_ia32_rdpmc", SSE2, gives(&[LOW, HIGH], &[INT.at(In(Cx))]), Rdpmc),
    acts("__builtin_ia32_xgetbv", XSAVE, gives(&[LOW, HIGH], &[U32.at(In(Cx))]), Xgetbv),
    acts("__builtin_ia32_xsetbv", XSAVE, takes(&[U32.at(In(Cx)), LOW, HIGH]), Xsetbv),
    acts("__builtin_ia32_fxsave", SSE2, takes(&[ADDRESS]), Fxsave_m512byte),
    acts("__builtin_ia32_fxsave64", SSE2, takes(&[ADDRESS]), Fxsave64_m512byte),
    acts("__builtin_ia32_fxrstor", SSE2, takes(&[ADDRESS]), Fxrstor_m512byte),
    acts("__builtin_ia32_fxrstor64", SSE2, takes(&[ADDRESS]), Fxrstor64_m512byte),
    acts("__builtin_ia32_xsave", XSAVE, takes(&[ADDRESS, LOW, HIGH]), Xsave_mem),
    acts("__builtin_ia32_xsave64", XSAVE, takes(&[ADDRESS, LOW, HIGH]), Xsave64_mem),
    acts("__builtin_ia32_xrstor", XSAVE, takes(&[ADDRESS, LOW, HIGH]), Xrstor_mem),
    acts("__builtin_ia32_xrstor64", XSAVE, takes(&[ADDRESS, LOW, HIGH]), Xrstor64_mem),
    acts("__builtin_ia32_rdrand16_step", RDRND, gives(&[INT.at(Flag(Carry)), U16], &[]), Rdrand_r16),
    acts("__builtin_ia32_rdrand32_step", RDRND, gives(&[INT.at(Flag(Carry)), U32], &[]), Rdrand_r32),
    acts("__builtin_ia32_rdrand64_step", RDRND, gives(&[INT.at(Flag(Carry)), U64], &[]), Rdrand_r64),
    acts("__builtin_ia32_rdseed16_step", RDSEED, gives(&[INT.at(Flag(Carry)), U16], &[]), Rdseed_r16),
    acts("__builtin_ia32_rdseed32_step", RDSEED, gives(&[INT.at(Flag(Carry)), U32], &[]), Rdseed_r32),
    acts("__builtin_ia32_rdseed64_step", RDSEED, gives(&[INT.at(Flag(Carry)), U64], &[]), Rdseed_r64),
    acts("__builtin_ia32_rdpid", Features::RDPID, gives(&[U64], &[]), Rdpid_r64),
    acts("__builtin_ia32_rdfsbase32", Features::FSGSBASE, gives(&[U32], &[]), Rdfsbase_r32),
    acts("__builtin_ia32_wrfsbase32", Features::FSGSBASE, takes(&[U32]), Wrfsbase_r32),
    acts("__builtin_ia32_rdgsbase32", Features::FSGSBASE, gives(&[U32], &[]), Rdgsbase_r32),
    acts("__builtin_ia32_wrgsbase32", Features::FSGSBASE, takes(&[U32]), Wrgsbase_r32),
    acts("__builtin_ia32_rdfsbase64", Features::FSGSBASE, gives(&[U64], &[]), Rdfsbase_r64),
    acts("__builtin_ia32_wrfsbase64", Features::FSGSBASE, takes(&[U64]), Wrfsbase_r64),
    acts("__builtin_ia32_rdgsbase64", Features::FSGSBASE, gives(&[U64], &[]), Rdgsbase_r64),
    acts("__builtin_ia32_wrgsbase64", Features::FSGSBASE, takes(&[U64]), Wrgsbase_r64),
    acts("__builtin_ia32_ptwrite32", Features::PTWRITE, takes(&[U32]), Ptwrite_rm32),
    acts("__builtin_ia32_ptwrite64", Features::PTWRITE, takes(&[U64]), Ptwrite_rm64),
    acts("__builtin_ia32_wbinvd", SSE2, takes(&[]), Wbinvd),
    acts("__builtin_ia32_wbnoinvd", Features::WBNOINVD, takes(&[]), Wbnoinvd),
    acts("__builtin_ia32_clflushopt", Features::CLFLUSHOPT, takes(&[SOURCE]), Clflushopt_m8),
    acts("__builtin_ia32_clwb", Features::CLWB, takes(&[SOURCE]), Clwb_m8),
    acts("__builtin_ia32_cldemote", Features::CLDEMOTE, takes(&[SOURCE]), Cldemote_m8),
    acts("__builtin_ia32_clzero", Features::CLZERO, takes(&[ADDRESS.at(In(Ax))]), Clzeroq),
    acts("__builtin_ia32_serialize", Features::SERIALIZE, takes(&[]), Serialize),
    acts("__builtin_ia32_xsusldtrk", Features::TSXLDTRK, takes(&[]), Xsusldtrk),
    acts("__builtin_ia32_xresldtrk", Features::TSXLDTRK, takes(&[]), Xresldtrk),
    acts("__builtin_ia32_xend", Features::RTM, takes(&[]), Xend),
    acts("__builtin_ia32_xabort", Features::RTM, takes(&[CONSTANT]), Xabort_imm8),
    acts("__builtin_ia32_xtest", Features::RTM, gives(&[INT.at(Flag(NotZero))], &[]), Xtest),
    acts("__builtin_ia32_monitorx", Features::MWAITX, takes(&[SOURCE.at(In(Ax)), U32.at(In(Cx)), U32.at(In(Dx))]), Monitorxq),
    acts("__builtin_ia32_mwaitx", Features::MWAITX, takes(&[U32.at(In(Cx)), U32.at(In(Ax)), U32.at(In(Bx))]), Mwaitx),
    acts("__builtin_ia32_umonitor", Features::WAITPKG, takes(&[SOURCE.at(Place::AnyRegister)]), Umonitor_r64),
    acts("__builtin_ia32_umwait", Features::WAITPKG, gives(&[INT.at(Flag(Carry))], &[U32, U32.at(In(Dx)), U32.at(In(Ax))]), Umwait_r32),
    acts("__builtin_ia32_tpause", Features::WAITPKG, gives(&[INT.at(Flag(Carry))], &[U32, U32.at(In(Dx)), U32.at(In(Ax))]), Tpause_r32),
    acts("__builtin_ia32_movdir64b", Features::MOVDIR64B, takes(&[ADDRESS.at(Place::AnyRegister), SOURCE]), Movdir64b_r64_m512),
    acts("__builtin_ia32_invpcid", Features::INVPCID, takes(&[U64, SOURCE]), Invpcid_r64_m128),
    acts("__builtin_ia32_rdsspq", Features::SHSTK, gives(&[U64.at(FIRST)], &[U64]), Rdsspq_r64),
    acts("__builtin_ia32_incsspq", Features::SHSTK, takes(&[U64]), Incsspq_r64),
    acts("__builtin_ia32_saveprevssp", Features::SHSTK, takes(&[]), Saveprevssp),
    acts("__builtin_ia32_rstorssp", Features::SHSTK, takes(&[ADDRESS]), Rstorssp_m64),
    acts("__builtin_ia32_setssbsy", Features::SHSTK, takes(&[]), Setssbsy),
    acts("__builtin_ia32_clrssbsy", Features::SHSTK, takes(&[ADDRESS]), Clrssbsy_m64),
    acts("__builtin_ia32_xsaveopt", Features::XSAVEOPT, takes(&[ADDRESS, LOW, HIGH]), Xsaveopt_mem),
    acts("__builtin_ia32_xsaveopt64", Features::XSAVEOPT, takes(&[ADDRESS, LOW, HIGH]), Xsaveopt64_mem),
    acts("__builtin_ia32_xsavec", Features::XSAVEC, takes(&[ADDRESS, LOW, HIGH]), Xsavec_mem),
    acts("__builtin_ia32_xsavec64", Features::XSAVEC, takes(&[ADDRESS, LOW, HIGH]), Xsavec64_mem),
    acts("__builtin_ia32_xsaves", Features::XSAVES, takes(&[ADDRESS, LOW, HIGH]), Xsaves_mem),
    acts("__builtin_ia32_xsaves64", Features::XSAVES, takes(&[ADDRESS, LOW, HIGH]), Xsaves64_mem),
    acts("__builtin_ia32_xrstors", Features::XSAVES, takes(&[ADDRESS, LOW, HIGH]), Xrstors_mem),
    acts("__builtin_ia32_xrstors64", Features::XSAVES, takes(&[ADDRESS, LOW, HIGH]), Xrstors64_mem),
    acts("__builtin_simd_rdpkru", Features::PKU, gives(&[U32.at(In(Ax))], &[U32.at(In(Cx))]), Rdpkru).clobbering(Dx),
    acts("__builtin_simd_wrpkru", Features::PKU, takes(&[U32.at(In(Ax)), U32.at(In(Cx)), U32.at(In(Dx))]), Wrpkru),
    acts("__builtin_simd_wrssd", Features::SHSTK, store(U32), Wrssd_m32_r32),
    acts("__builtin_simd_wrssq", Features::SHSTK, store(U64), Wrssq_m64_r64),
    acts("__builtin_simd_wrussd", Features::SHSTK, store(U32), Wrussd_m32_r32),
    acts("__builtin_simd_wrussq", Features::SHSTK, store(U64), Wrussq_m64_r64),
    row("__builtin_ia32_directstore_u32", Features::MOVDIRI, store(U32), Movdiri_m32_r32, Checked).touching(Stores),
    row("__builtin_ia32_directstore_u64", Features::MOVDIRI, store(U64), Movdiri_m64_r64, Checked).touching(Stores),
];
