//! The conditions on the flags, and the instructions that act on each.

use super::Size;
use iced_x86::Code::{self, *};
use sancc_ir::Predicate;

/// In the processor's numbering, where the lowest bit inverts. The last two each test two flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Overflow,
    NoOverflow,
    Below,
    AboveOrEqual,
    Equal,
    NotEqual,
    BelowOrEqual,
    Above,
    Sign,
    NoSign,
    Parity,
    NoParity,
    Less,
    GreaterOrEqual,
    LessOrEqual,
    Greater,
    EqualAndNoParity,
    NotEqualOrParity,
}

impl Condition {
    #[rustfmt::skip]
    pub const ALL: [Self; 18] = [
        Self::Overflow, Self::NoOverflow, Self::Below, Self::AboveOrEqual, Self::Equal, Self::NotEqual,
        Self::BelowOrEqual, Self::Above, Self::Sign, Self::NoSign, Self::Parity, Self::NoParity, Self::Less,
        Self::GreaterOrEqual, Self::LessOrEqual, Self::Greater, Self::EqualAndNoParity, Self::NotEqualOrParity,
    ];

    pub fn of(predicate: Predicate) -> Self {
        match predicate {
            Predicate::Equal => Self::Equal,
            Predicate::NotEqual => Self::NotEqual,
            Predicate::UnsignedLess => Self::Below,
            Predicate::UnsignedLessOrEqual => Self::BelowOrEqual,
            Predicate::UnsignedGreater => Self::Above,
            Predicate::UnsignedGreaterOrEqual => Self::AboveOrEqual,
            Predicate::SignedLess => Self::Less,
            Predicate::SignedLessOrEqual => Self::LessOrEqual,
            Predicate::SignedGreater => Self::Greater,
            Predicate::SignedGreaterOrEqual => Self::GreaterOrEqual,
        }
    }

    /// The condition that a mnemonic's suffix names.
    pub fn named(suffix: &str) -> Option<Self> {
        const SPELLINGS: [&str; 16] = [
            "o", "no", "b c nae", "ae nb nc", "e z", "ne nz", "be na", "a nbe", "s", "ns", "p pe", "np po", "l nge",
            "ge nl", "le ng", "g nle",
        ];
        SPELLINGS.iter().position(|names| names.split(' ').any(|name| name == suffix)).map(|index| Self::ALL[index])
    }

    #[inline]
    pub fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    pub fn set(self) -> Code {
        #[rustfmt::skip]
        const CODES: [Code; 16] = [
            Seto_rm8, Setno_rm8, Setb_rm8, Setae_rm8,
            Sete_rm8, Setne_rm8, Setbe_rm8, Seta_rm8,
            Sets_rm8, Setns_rm8, Setp_rm8, Setnp_rm8,
            Setl_rm8, Setge_rm8, Setle_rm8, Setg_rm8,
        ];
        CODES[self as usize]
    }

    pub fn conditional_move(self, size: Size) -> Code {
        #[rustfmt::skip]
        const CODES: [Code; 32] = [
            Cmovo_r32_rm32, Cmovno_r32_rm32, Cmovb_r32_rm32, Cmovae_r32_rm32,
            Cmove_r32_rm32, Cmovne_r32_rm32, Cmovbe_r32_rm32, Cmova_r32_rm32,
            Cmovs_r32_rm32, Cmovns_r32_rm32, Cmovp_r32_rm32, Cmovnp_r32_rm32,
            Cmovl_r32_rm32, Cmovge_r32_rm32, Cmovle_r32_rm32, Cmovg_r32_rm32,
            Cmovo_r64_rm64, Cmovno_r64_rm64, Cmovb_r64_rm64, Cmovae_r64_rm64,
            Cmove_r64_rm64, Cmovne_r64_rm64, Cmovbe_r64_rm64, Cmova_r64_rm64,
            Cmovs_r64_rm64, Cmovns_r64_rm64, Cmovp_r64_rm64, Cmovnp_r64_rm64,
            Cmovl_r64_rm64, Cmovge_r64_rm64, Cmovle_r64_rm64, Cmovg_r64_rm64,
        ];
        CODES[self as usize + if size == Size::Quad { 16 } else { 0 }]
    }
}
