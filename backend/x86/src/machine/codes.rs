//! Instruction codes by operand size.

use super::Size;
use iced_x86::Code::{self, *};
use iced_x86::OpKind;

/// One code for each of the four integer sizes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Codes(pub [Code; 4]);

impl std::ops::Index<Size> for Codes {
    type Output = Code;

    #[inline]
    fn index(&self, size: Size) -> &Code {
        &self.0[size as usize]
    }
}

/// The forms of a two-operand arithmetic instruction.
#[derive(PartialEq, Eq)]
pub struct Family {
    pub to_register: Codes,
    pub to_memory: Codes,
    pub small_immediate: Codes,
    pub immediate: Codes,
    /// A byte shorter than `immediate`, for the accumulator alone.
    pub accumulator: Codes,
}

impl Family {
    /// The shortest form that takes this immediate.
    #[inline]
    pub fn with_immediate(&self, size: Size, number: i64) -> (Code, OpKind) {
        if i8::try_from(number).is_ok() {
            (self.small_immediate[size], SMALL_IMMEDIATE[size as usize])
        } else {
            (self.immediate[size], IMMEDIATE[size as usize])
        }
    }
}

pub const SMALL_IMMEDIATE: [OpKind; 4] =
    [OpKind::Immediate8, OpKind::Immediate8to16, OpKind::Immediate8to32, OpKind::Immediate8to64];
pub const IMMEDIATE: [OpKind; 4] =
    [OpKind::Immediate8, OpKind::Immediate16, OpKind::Immediate32, OpKind::Immediate32to64];

pub struct Shift {
    pub by_one: Codes,
    pub by_immediate: Codes,
    pub by_register: Codes,
}

pub const ADD: Family = Family {
    to_register: Codes([Add_r8_rm8, Add_r16_rm16, Add_r32_rm32, Add_r64_rm64]),
    to_memory: Codes([Add_rm8_r8, Add_rm16_r16, Add_rm32_r32, Add_rm64_r64]),
    small_immediate: Codes([Add_rm8_imm8, Add_rm16_imm8, Add_rm32_imm8, Add_rm64_imm8]),
    immediate: Codes([Add_rm8_imm8, Add_rm16_imm16, Add_rm32_imm32, Add_rm64_imm32]),
    accumulator: Codes([Add_AL_imm8, Add_AX_imm16, Add_EAX_imm32, Add_RAX_imm32]),
};
pub const ADD_WITH_CARRY: Family = Family {
    to_register: Codes([Adc_r8_rm8, Adc_r16_rm16, Adc_r32_rm32, Adc_r64_rm64]),
    to_memory: Codes([Adc_rm8_r8, Adc_rm16_r16, Adc_rm32_r32, Adc_rm64_r64]),
    small_immediate: Codes([Adc_rm8_imm8, Adc_rm16_imm8, Adc_rm32_imm8, Adc_rm64_imm8]),
    immediate: Codes([Adc_rm8_imm8, Adc_rm16_imm16, Adc_rm32_imm32, Adc_rm64_imm32]),
    accumulator: Codes([Adc_AL_imm8, Adc_AX_imm16, Adc_EAX_imm32, Adc_RAX_imm32]),
};
pub const SUBTRACT: Family = Family {
    to_register: Codes([Sub_r8_rm8, Sub_r16_rm16, Sub_r32_rm32, Sub_r64_rm64]),
    to_memory: Codes([Sub_rm8_r8, Sub_rm16_r16, Sub_rm32_r32, Sub_rm64_r64]),
    small_immediate: Codes([Sub_rm8_imm8, Sub_rm16_imm8, Sub_rm32_imm8, Sub_rm64_imm8]),
    immediate: Codes([Sub_rm8_imm8, Sub_rm16_imm16, Sub_rm32_imm32, Sub_rm64_imm32]),
    accumulator: Codes([Sub_AL_imm8, Sub_AX_imm16, Sub_EAX_imm32, Sub_RAX_imm32]),
};
pub const SUBTRACT_WITH_BORROW: Family = Family {
    to_register: Codes([Sbb_r8_rm8, Sbb_r16_rm16, Sbb_r32_rm32, Sbb_r64_rm64]),
    to_memory: Codes([Sbb_rm8_r8, Sbb_rm16_r16, Sbb_rm32_r32, Sbb_rm64_r64]),
    small_immediate: Codes([Sbb_rm8_imm8, Sbb_rm16_imm8, Sbb_rm32_imm8, Sbb_rm64_imm8]),
    immediate: Codes([Sbb_rm8_imm8, Sbb_rm16_imm16, Sbb_rm32_imm32, Sbb_rm64_imm32]),
    accumulator: Codes([Sbb_AL_imm8, Sbb_AX_imm16, Sbb_EAX_imm32, Sbb_RAX_imm32]),
};
pub const AND: Family = Family {
    to_register: Codes([And_r8_rm8, And_r16_rm16, And_r32_rm32, And_r64_rm64]),
    to_memory: Codes([And_rm8_r8, And_rm16_r16, And_rm32_r32, And_rm64_r64]),
    small_immediate: Codes([And_rm8_imm8, And_rm16_imm8, And_rm32_imm8, And_rm64_imm8]),
    immediate: Codes([And_rm8_imm8, And_rm16_imm16, And_rm32_imm32, And_rm64_imm32]),
    accumulator: Codes([And_AL_imm8, And_AX_imm16, And_EAX_imm32, And_RAX_imm32]),
};
pub const OR: Family = Family {
    to_register: Codes([Or_r8_rm8, Or_r16_rm16, Or_r32_rm32, Or_r64_rm64]),
    to_memory: Codes([Or_rm8_r8, Or_rm16_r16, Or_rm32_r32, Or_rm64_r64]),
    small_immediate: Codes([Or_rm8_imm8, Or_rm16_imm8, Or_rm32_imm8, Or_rm64_imm8]),
    immediate: Codes([Or_rm8_imm8, Or_rm16_imm16, Or_rm32_imm32, Or_rm64_imm32]),
    accumulator: Codes([Or_AL_imm8, Or_AX_imm16, Or_EAX_imm32, Or_RAX_imm32]),
};
pub const XOR: Family = Family {
    to_register: Codes([Xor_r8_rm8, Xor_r16_rm16, Xor_r32_rm32, Xor_r64_rm64]),
    to_memory: Codes([Xor_rm8_r8, Xor_rm16_r16, Xor_rm32_r32, Xor_rm64_r64]),
    small_immediate: Codes([Xor_rm8_imm8, Xor_rm16_imm8, Xor_rm32_imm8, Xor_rm64_imm8]),
    immediate: Codes([Xor_rm8_imm8, Xor_rm16_imm16, Xor_rm32_imm32, Xor_rm64_imm32]),
    accumulator: Codes([Xor_AL_imm8, Xor_AX_imm16, Xor_EAX_imm32, Xor_RAX_imm32]),
};
pub const COMPARE: Family = Family {
    to_register: Codes([Cmp_r8_rm8, Cmp_r16_rm16, Cmp_r32_rm32, Cmp_r64_rm64]),
    to_memory: Codes([Cmp_rm8_r8, Cmp_rm16_r16, Cmp_rm32_r32, Cmp_rm64_r64]),
    small_immediate: Codes([Cmp_rm8_imm8, Cmp_rm16_imm8, Cmp_rm32_imm8, Cmp_rm64_imm8]),
    immediate: Codes([Cmp_rm8_imm8, Cmp_rm16_imm16, Cmp_rm32_imm32, Cmp_rm64_imm32]),
    accumulator: Codes([Cmp_AL_imm8, Cmp_AX_imm16, Cmp_EAX_imm32, Cmp_RAX_imm32]),
};
pub const SHIFT_LEFT: Shift = Shift {
    by_one: Codes([Shl_rm8_1, Shl_rm16_1, Shl_rm32_1, Shl_rm64_1]),
    by_immediate: Codes([Shl_rm8_imm8, Shl_rm16_imm8, Shl_rm32_imm8, Shl_rm64_imm8]),
    by_register: Codes([Shl_rm8_CL, Shl_rm16_CL, Shl_rm32_CL, Shl_rm64_CL]),
};
pub const SHIFT_RIGHT: Shift = Shift {
    by_one: Codes([Shr_rm8_1, Shr_rm16_1, Shr_rm32_1, Shr_rm64_1]),
    by_immediate: Codes([Shr_rm8_imm8, Shr_rm16_imm8, Shr_rm32_imm8, Shr_rm64_imm8]),
    by_register: Codes([Shr_rm8_CL, Shr_rm16_CL, Shr_rm32_CL, Shr_rm64_CL]),
};
pub const SHIFT_RIGHT_SIGNED: Shift = Shift {
    by_one: Codes([Sar_rm8_1, Sar_rm16_1, Sar_rm32_1, Sar_rm64_1]),
    by_immediate: Codes([Sar_rm8_imm8, Sar_rm16_imm8, Sar_rm32_imm8, Sar_rm64_imm8]),
    by_register: Codes([Sar_rm8_CL, Sar_rm16_CL, Sar_rm32_CL, Sar_rm64_CL]),
};
pub const ROTATE_LEFT: Shift = Shift {
    by_one: Codes([Rol_rm8_1, Rol_rm16_1, Rol_rm32_1, Rol_rm64_1]),
    by_immediate: Codes([Rol_rm8_imm8, Rol_rm16_imm8, Rol_rm32_imm8, Rol_rm64_imm8]),
    by_register: Codes([Rol_rm8_CL, Rol_rm16_CL, Rol_rm32_CL, Rol_rm64_CL]),
};
pub const ROTATE_RIGHT: Shift = Shift {
    by_one: Codes([Ror_rm8_1, Ror_rm16_1, Ror_rm32_1, Ror_rm64_1]),
    by_immediate: Codes([Ror_rm8_imm8, Ror_rm16_imm8, Ror_rm32_imm8, Ror_rm64_imm8]),
    by_register: Codes([Ror_rm8_CL, Ror_rm16_CL, Ror_rm32_CL, Ror_rm64_CL]),
};

pub const STORE: Codes = Codes([Mov_rm8_r8, Mov_rm16_r16, Mov_rm32_r32, Mov_rm64_r64]);
pub const STORE_IMMEDIATE: Codes = Codes([Mov_rm8_imm8, Mov_rm16_imm16, Mov_rm32_imm32, Mov_rm64_imm32]);
pub const LOAD_ADDRESS: Codes = Codes([INVALID, Lea_r16_m, Lea_r32_m, Lea_r64_m]);
pub const TEST: Codes = Codes([Test_rm8_r8, Test_rm16_r16, Test_rm32_r32, Test_rm64_r64]);
pub const TEST_IMMEDIATE: Codes = Codes([Test_rm8_imm8, Test_rm16_imm16, Test_rm32_imm32, Test_rm64_imm32]);
pub const TEST_ACCUMULATOR: Codes = Codes([Test_AL_imm8, Test_AX_imm16, Test_EAX_imm32, Test_RAX_imm32]);
pub const TEST_BIT: Codes = Codes([INVALID, Bt_rm16_r16, Bt_rm32_r32, Bt_rm64_r64]);
pub const NEGATE: Codes = Codes([Neg_rm8, Neg_rm16, Neg_rm32, Neg_rm64]);
pub const NOT: Codes = Codes([Not_rm8, Not_rm16, Not_rm32, Not_rm64]);
pub const INCREMENT: Codes = Codes([Inc_rm8, Inc_rm16, Inc_rm32, Inc_rm64]);
pub const DECREMENT: Codes = Codes([Dec_rm8, Dec_rm16, Dec_rm32, Dec_rm64]);
pub const MULTIPLY: Codes = Codes([INVALID, Imul_r16_rm16, Imul_r32_rm32, Imul_r64_rm64]);
pub const MULTIPLY_SMALL: Codes = Codes([INVALID, Imul_r16_rm16_imm8, Imul_r32_rm32_imm8, Imul_r64_rm64_imm8]);
pub const MULTIPLY_IMMEDIATE: Codes = Codes([INVALID, Imul_r16_rm16_imm16, Imul_r32_rm32_imm32, Imul_r64_rm64_imm32]);
pub const MULTIPLY_WIDE: Codes = Codes([Mul_rm8, Mul_rm16, Mul_rm32, Mul_rm64]);
pub const MULTIPLY_WIDE_SIGNED: Codes = Codes([Imul_rm8, Imul_rm16, Imul_rm32, Imul_rm64]);
pub const DIVIDE: Codes = Codes([Div_rm8, Div_rm16, Div_rm32, Div_rm64]);
pub const DIVIDE_SIGNED: Codes = Codes([Idiv_rm8, Idiv_rm16, Idiv_rm32, Idiv_rm64]);
pub const EXCHANGE: Codes = Codes([Xchg_rm8_r8, Xchg_rm16_r16, Xchg_rm32_r32, Xchg_rm64_r64]);
pub const EXCHANGE_ADD: Codes = Codes([Xadd_rm8_r8, Xadd_rm16_r16, Xadd_rm32_r32, Xadd_rm64_r64]);
pub const COMPARE_EXCHANGE: Codes = Codes([Cmpxchg_rm8_r8, Cmpxchg_rm16_r16, Cmpxchg_rm32_r32, Cmpxchg_rm64_r64]);
pub const SCAN_REVERSE: Codes = Codes([INVALID, Bsr_r16_rm16, Bsr_r32_rm32, Bsr_r64_rm64]);
pub const COUNT_LEADING: Codes = Codes([INVALID, Lzcnt_r16_rm16, Lzcnt_r32_rm32, Lzcnt_r64_rm64]);
pub const COUNT_TRAILING: Codes = Codes([INVALID, Tzcnt_r16_rm16, Tzcnt_r32_rm32, Tzcnt_r64_rm64]);
pub const COUNT_ONES: Codes = Codes([INVALID, Popcnt_r16_rm16, Popcnt_r32_rm32, Popcnt_r64_rm64]);
/// By the size of the source. Each clears the whole of the destination.
pub const ZERO_EXTEND: Codes = Codes([Movzx_r32_rm8, Movzx_r32_rm16, Mov_r32_rm32, Mov_r64_rm64]);
pub const SIGN_EXTEND_TO_LONG: Codes = Codes([Movsx_r32_rm8, Movsx_r32_rm16, Mov_r32_rm32, INVALID]);
pub const SIGN_EXTEND_TO_QUAD: Codes = Codes([Movsx_r64_rm8, Movsx_r64_rm16, Movsxd_r64_rm32, Mov_r64_rm64]);
