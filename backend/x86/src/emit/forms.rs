//! How the everyday integer instructions are encoded.

use crate::machine::codes::{self, Codes, Family, Shift};
use iced_x86::Code::{self, *};

/// Where an instruction's arguments go. An immediate follows them all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// It is not an everyday one.
    Unknown,
    /// There are none, or the opcode implies them.
    Implied,
    /// The register is added to the opcode.
    InOpcode,
    RegisterFirst,
    RegisterSecond,
    /// A register or memory, with these bits of the opcode in the field for a register.
    Extended(u8),
}

#[derive(Clone, Copy)]
pub struct Form {
    pub layout: Layout,
    /// Whether `0f` comes before the opcode.
    pub is_escaped: bool,
    pub opcode: u8,
    /// In bytes. 2 needs a prefix, and 8 a bit of REX.
    pub operand_size: u8,
    pub immediate_size: u8,
}

const UNKNOWN: Form =
    Form { layout: Layout::Unknown, is_escaped: false, opcode: 0, operand_size: 0, immediate_size: 0 };

/// The legacy instructions come first among the codes, and no later one is here.
const COUNT: usize = Movsx_r64_rm16 as usize + 1;

const NO_IMMEDIATE: [u8; 4] = [0; 4];
const BYTE_IMMEDIATE: [u8; 4] = [1; 4];
const FULL_IMMEDIATE: [u8; 4] = [1, 2, 4, 4];

struct Table([Form; COUNT]);

impl Table {
    const fn one(&mut self, code: Code, layout: Layout, opcode: u16, operand_size: u8, immediate_size: u8) {
        if !matches!(code, INVALID) {
            self.0[code as usize] =
                Form { layout, is_escaped: opcode > 0xff, opcode: opcode as u8, operand_size, immediate_size };
        }
    }

    /// The opcodes are those for a byte, and for the other sizes.
    const fn sized(&mut self, codes: Codes, layout: Layout, opcodes: [u16; 2], immediates: [u8; 4]) {
        let mut size = 0;
        while size < 4 {
            self.one(codes.0[size], layout, opcodes[(size > 0) as usize], 1 << size, immediates[size]);
            size += 1;
        }
    }

    const fn family(&mut self, family: &Family, number: u8) {
        let first = 8 * number as u16;
        self.sized(family.to_memory, Layout::RegisterSecond, [first, first + 1], NO_IMMEDIATE);
        self.sized(family.to_register, Layout::RegisterFirst, [first + 2, first + 3], NO_IMMEDIATE);
        self.sized(family.accumulator, Layout::Implied, [first + 4, first + 5], FULL_IMMEDIATE);
        self.sized(family.immediate, Layout::Extended(number), [0x80, 0x81], FULL_IMMEDIATE);
        self.sized(family.small_immediate, Layout::Extended(number), [0x80, 0x83], BYTE_IMMEDIATE);
    }

    const fn shift(&mut self, shift: &Shift, number: u8) {
        self.sized(shift.by_immediate, Layout::Extended(number), [0xc0, 0xc1], BYTE_IMMEDIATE);
        self.sized(shift.by_one, Layout::Extended(number), [0xd0, 0xd1], NO_IMMEDIATE);
        self.sized(shift.by_register, Layout::Extended(number), [0xd2, 0xd3], NO_IMMEDIATE);
    }

    const fn arithmetic(&mut self) {
        self.family(&codes::ADD, 0);
        self.family(&codes::OR, 1);
        self.family(&codes::ADD_WITH_CARRY, 2);
        self.family(&codes::SUBTRACT_WITH_BORROW, 3);
        self.family(&codes::AND, 4);
        self.family(&codes::SUBTRACT, 5);
        self.family(&codes::XOR, 6);
        self.family(&codes::COMPARE, 7);
        self.shift(&codes::ROTATE_LEFT, 0);
        self.shift(&codes::ROTATE_RIGHT, 1);
        self.shift(&codes::SHIFT_LEFT, 4);
        self.shift(&codes::SHIFT_RIGHT, 5);
        self.shift(&codes::SHIFT_RIGHT_SIGNED, 7);
        self.sized(codes::TEST, Layout::RegisterSecond, [0x84, 0x85], NO_IMMEDIATE);
        self.sized(codes::TEST_ACCUMULATOR, Layout::Implied, [0xa8, 0xa9], FULL_IMMEDIATE);
        self.sized(codes::TEST_IMMEDIATE, Layout::Extended(0), [0xf6, 0xf7], FULL_IMMEDIATE);
        self.sized(codes::TEST_BIT, Layout::RegisterSecond, [0, 0x0fa3], NO_IMMEDIATE);
        self.sized(codes::NOT, Layout::Extended(2), [0xf6, 0xf7], NO_IMMEDIATE);
        self.sized(codes::NEGATE, Layout::Extended(3), [0xf6, 0xf7], NO_IMMEDIATE);
        self.sized(codes::MULTIPLY_WIDE, Layout::Extended(4), [0xf6, 0xf7], NO_IMMEDIATE);
        self.sized(codes::MULTIPLY_WIDE_SIGNED, Layout::Extended(5), [0xf6, 0xf7], NO_IMMEDIATE);
        self.sized(codes::DIVIDE, Layout::Extended(6), [0xf6, 0xf7], NO_IMMEDIATE);
        self.sized(codes::DIVIDE_SIGNED, Layout::Extended(7), [0xf6, 0xf7], NO_IMMEDIATE);
        self.sized(codes::INCREMENT, Layout::Extended(0), [0xfe, 0xff], NO_IMMEDIATE);
        self.sized(codes::DECREMENT, Layout::Extended(1), [0xfe, 0xff], NO_IMMEDIATE);
        self.sized(codes::MULTIPLY, Layout::RegisterFirst, [0, 0x0faf], NO_IMMEDIATE);
        self.sized(codes::MULTIPLY_SMALL, Layout::RegisterFirst, [0, 0x6b], BYTE_IMMEDIATE);
        self.sized(codes::MULTIPLY_IMMEDIATE, Layout::RegisterFirst, [0, 0x69], FULL_IMMEDIATE);
        self.sized(Codes([INVALID, Cwd, Cdq, Cqo]), Layout::Implied, [0, 0x99], NO_IMMEDIATE);
    }

    const fn moves(&mut self) {
        self.sized(codes::STORE, Layout::RegisterSecond, [0x88, 0x89], NO_IMMEDIATE);
        self.sized(
            Codes([Mov_r8_rm8, Mov_r16_rm16, Mov_r32_rm32, Mov_r64_rm64]),
            Layout::RegisterFirst,
            [0x8a, 0x8b],
            NO_IMMEDIATE,
        );
        self.sized(codes::STORE_IMMEDIATE, Layout::Extended(0), [0xc6, 0xc7], FULL_IMMEDIATE);
        self.sized(codes::LOAD_ADDRESS, Layout::RegisterFirst, [0, 0x8d], NO_IMMEDIATE);
        self.one(Mov_r32_imm32, Layout::InOpcode, 0xb8, 4, 4);
        self.one(Mov_r64_imm64, Layout::InOpcode, 0xb8, 8, 8);
        self.one(Movzx_r32_rm8, Layout::RegisterFirst, 0x0fb6, 4, 0);
        self.one(Movzx_r32_rm16, Layout::RegisterFirst, 0x0fb7, 4, 0);
        self.one(Movsx_r32_rm8, Layout::RegisterFirst, 0x0fbe, 4, 0);
        self.one(Movsx_r32_rm16, Layout::RegisterFirst, 0x0fbf, 4, 0);
        self.one(Movsx_r64_rm8, Layout::RegisterFirst, 0x0fbe, 8, 0);
        self.one(Movsx_r64_rm16, Layout::RegisterFirst, 0x0fbf, 8, 0);
        self.one(Movsxd_r64_rm32, Layout::RegisterFirst, 0x63, 8, 0);
        self.one(Cdqe, Layout::Implied, 0x98, 8, 0);
        self.one(Movups_xmm_xmmm128, Layout::RegisterFirst, 0x0f10, 4, 0);
        self.one(Movups_xmmm128_xmm, Layout::RegisterSecond, 0x0f11, 4, 0);
        self.one(Movaps_xmm_xmmm128, Layout::RegisterFirst, 0x0f28, 4, 0);
        self.one(Movaps_xmmm128_xmm, Layout::RegisterSecond, 0x0f29, 4, 0);
        self.one(Xorps_xmm_xmmm128, Layout::RegisterFirst, 0x0f57, 4, 0);
    }

    /// Each row is in the order of the conditions' numbers.
    #[rustfmt::skip]
    const fn conditionals(&mut self) {
        let sets = [Seto_rm8, Setno_rm8, Setb_rm8, Setae_rm8, Sete_rm8, Setne_rm8, Setbe_rm8, Seta_rm8,
            Sets_rm8, Setns_rm8, Setp_rm8, Setnp_rm8, Setl_rm8, Setge_rm8, Setle_rm8, Setg_rm8];
        let long = [Cmovo_r32_rm32, Cmovno_r32_rm32, Cmovb_r32_rm32, Cmovae_r32_rm32, Cmove_r32_rm32, Cmovne_r32_rm32,
            Cmovbe_r32_rm32, Cmova_r32_rm32, Cmovs_r32_rm32, Cmovns_r32_rm32, Cmovp_r32_rm32, Cmovnp_r32_rm32,
            Cmovl_r32_rm32, Cmovge_r32_rm32, Cmovle_r32_rm32, Cmovg_r32_rm32];
        let quad = [Cmovo_r64_rm64, Cmovno_r64_rm64, Cmovb_r64_rm64, Cmovae_r64_rm64, Cmove_r64_rm64, Cmovne_r64_rm64,
            Cmovbe_r64_rm64, Cmova_r64_rm64, Cmovs_r64_rm64, Cmovns_r64_rm64, Cmovp_r64_rm64, Cmovnp_r64_rm64,
            Cmovl_r64_rm64, Cmovge_r64_rm64, Cmovle_r64_rm64, Cmovg_r64_rm64];
        let mut number = 0;
        while number < 16 {
            self.one(sets[number], Layout::Extended(0), 0x0f90 + number as u16, 1, 0);
            self.one(long[number], Layout::RegisterFirst, 0x0f40 + number as u16, 4, 0);
            self.one(quad[number], Layout::RegisterFirst, 0x0f40 + number as u16, 8, 0);
            number += 1;
        }
    }

    /// These work on eight bytes without being told to.
    const fn control(&mut self) {
        self.one(Push_r64, Layout::InOpcode, 0x50, 4, 0);
        self.one(Pop_r64, Layout::InOpcode, 0x58, 4, 0);
        self.one(Retnq, Layout::Implied, 0xc3, 4, 0);
        self.one(Leaveq, Layout::Implied, 0xc9, 4, 0);
        self.one(Ud2, Layout::Implied, 0x0f0b, 4, 0);
        self.one(Call_rm64, Layout::Extended(2), 0xff, 4, 0);
        self.one(Jmp_rm64, Layout::Extended(4), 0xff, 4, 0);
    }
}

static FORMS: Table = {
    let mut table = Table([UNKNOWN; COUNT]);
    table.arithmetic();
    table.moves();
    table.conditionals();
    table.control();
    table
};

#[inline]
pub fn form_of(code: Code) -> Form {
    FORMS.0.get(code as usize).copied().unwrap_or(UNKNOWN)
}
