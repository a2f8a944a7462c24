//! Physical registers, and their roles in the System V convention.

use iced_x86::Register;
use regalloc2::{PReg, PRegSet, RegClass};
use sancc_ir::Type;

pub const fn general(number: usize) -> PReg {
    PReg::new(number, RegClass::Int)
}

pub const fn vector(number: usize) -> PReg {
    PReg::new(number, RegClass::Float)
}

/// `k0` to `k7`. They have the third of the allocator's classes, whatever its name.
pub const fn predicate(number: usize) -> PReg {
    PReg::new(number, RegClass::Vector)
}

pub const RAX: PReg = general(0);
pub const RCX: PReg = general(1);
pub const RDX: PReg = general(2);
pub const RBX: PReg = general(3);
pub const RSP: PReg = general(4);
pub const RBP: PReg = general(5);
pub const RSI: PReg = general(6);
pub const RDI: PReg = general(7);
pub const R10: PReg = general(10);
pub const R11: PReg = general(11);

pub const INTEGER_ARGUMENTS: [PReg; 6] = [RDI, RSI, RDX, RCX, general(8), general(9)];
pub const MICROSOFT_ARGUMENTS: [PReg; 4] = [RCX, RDX, general(8), general(9)];
pub const VECTOR_ARGUMENT_COUNT: usize = 8;
pub const INTEGER_RESULTS: [PReg; 2] = [RAX, RDX];

/// A set of registers: bits 0 to 15 are the general ones, 16 to 47 the vector ones, and 48 to 55 those for masks.
pub type Mask = u64;

const FIRST_VECTOR: usize = 16;
const FIRST_PREDICATE: usize = 48;
pub const REGISTER_COUNT: usize = 56;

pub const GENERAL: Mask = 0xffff;
pub const VECTORS: Mask = 0xffff_ffff << FIRST_VECTOR;
pub const PREDICATES: Mask = 0xff << FIRST_PREDICATE;
/// The vector registers that there are without AVX-512.
pub const LOW_VECTORS: Mask = 0xffff << FIRST_VECTOR;
/// `k0` cannot be the mask of an instruction.
pub const WRITE_MASKS: Mask = PREDICATES & !mask(predicate(0));
/// The registers that every processor has.
pub const BASIC: Mask = GENERAL | LOW_VECTORS;
pub const CALLEE_SAVED: Mask = 0xf000 | mask(RBX) | mask(RBP);
pub const CALLER_SAVED: Mask = (GENERAL | VECTORS | PREDICATES) & !(CALLEE_SAVED | mask(RSP));

#[inline]
pub const fn bit(register: PReg) -> usize {
    register.hw_enc()
        + match register.class() {
            RegClass::Int => 0,
            RegClass::Float => FIRST_VECTOR,
            RegClass::Vector => FIRST_PREDICATE,
        }
}

#[inline]
pub const fn mask(register: PReg) -> Mask {
    1 << bit(register)
}

#[inline]
pub fn from_bit(bit: usize) -> PReg {
    match bit {
        ..FIRST_VECTOR => general(bit),
        FIRST_VECTOR..FIRST_PREDICATE => vector(bit - FIRST_VECTOR),
        _ => predicate(bit - FIRST_PREDICATE),
    }
}

pub fn members(mut set: Mask) -> impl Iterator<Item = PReg> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| from_bit(set.trailing_zeros() as usize));
        set &= set.wrapping_sub(1);
        first
    })
}

pub fn to_set(set: Mask) -> PRegSet {
    members(set).collect()
}

pub fn dwarf_number(register: PReg) -> u8 {
    match bit(register) {
        number @ ..8 => [0, 2, 1, 3, 7, 6, 4, 5][number],
        number @ 8..16 => number as u8,
        number @ 16..32 => number as u8 - 16 + 17,
        number @ 32..FIRST_PREDICATE => number as u8 - 32 + 67,
        number => (number - FIRST_PREDICATE) as u8 + 118,
    }
}

/// The width of an operand. The first four index the tables of instruction codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Size {
    Byte,
    Word,
    Long,
    Quad,
    Vector,
    Vector256,
    Vector512,
    Predicate,
}

impl Size {
    /// The register that holds a value of the type, or each half of an `i128`.
    #[inline]
    pub fn of(ty: Type) -> Self {
        match ty {
            Type::I1 | Type::I8 => Self::Byte,
            Type::I16 => Self::Word,
            Type::I32 => Self::Long,
            Type::I64 | Type::Pointer | Type::I128 => Self::Quad,
            _ => Self::of_vector(ty.bits()),
        }
    }

    /// The narrowest vector register that has so many bits.
    #[inline]
    pub fn of_vector(bits: u32) -> Self {
        match bits {
            ..=128 => Self::Vector,
            129..=256 => Self::Vector256,
            _ => Self::Vector512,
        }
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self, Self::Vector | Self::Vector256 | Self::Vector512)
    }

    /// Whether it has bits that SSE does not know of.
    #[inline]
    pub fn is_wide(self) -> bool {
        matches!(self, Self::Vector256 | Self::Vector512)
    }

    /// The width at which to compute, when the upper bits do not matter.
    #[inline]
    pub fn widened(self) -> Self {
        self.max(Self::Long)
    }

    pub fn bytes(self) -> u32 {
        1 << self as u32
    }

    #[inline]
    pub fn class(self) -> RegClass {
        match self {
            Self::Byte | Self::Word | Self::Long | Self::Quad => RegClass::Int,
            Self::Vector | Self::Vector256 | Self::Vector512 => RegClass::Float,
            Self::Predicate => RegClass::Vector,
        }
    }
}

#[inline]
pub fn sized(register: PReg, size: Size) -> Register {
    use Register::*;
    #[rustfmt::skip]
    const NAMES: [[Register; 16]; 4] = [
        [AL, CL, DL, BL, SPL, BPL, SIL, DIL, R8L, R9L, R10L, R11L, R12L, R13L, R14L, R15L],
        [AX, CX, DX, BX, SP, BP, SI, DI, R8W, R9W, R10W, R11W, R12W, R13W, R14W, R15W],
        [EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI, R8D, R9D, R10D, R11D, R12D, R13D, R14D, R15D],
        [RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15],
    ];
    let first = match size {
        Size::Vector => XMM0,
        Size::Vector256 => YMM0,
        Size::Vector512 => ZMM0,
        Size::Predicate => K0,
        _ => return NAMES[size as usize][register.hw_enc() & 15],
    };
    first + register.hw_enc() as u32
}

pub fn class_mask(class: RegClass) -> Mask {
    match class {
        RegClass::Int => GENERAL,
        RegClass::Float => VECTORS,
        RegClass::Vector => PREDICATES,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_register_has_its_own_bit_name_and_number() {
        let all: Vec<PReg> = members(GENERAL | VECTORS | PREDICATES).collect();
        assert_eq!(all.iter().copied().map(bit).collect::<Vec<_>>(), (0..REGISTER_COUNT).collect::<Vec<_>>());
        assert!(all.iter().all(|&register| class_mask(register.class()) & mask(register) != 0));
        // The numbers are the psABI's.
        let known = [
            (RDX, Register::RDX, 1),
            (general(15), Register::R15, 15),
            (vector(0), Register::XMM0, 17),
            (vector(15), Register::XMM15, 32),
            (vector(16), Register::XMM16, 67),
            (vector(31), Register::XMM31, 82),
            (predicate(0), Register::K0, 118),
            (predicate(7), Register::K7, 125),
        ];
        for (register, name, number) in known {
            let size = [Size::Quad, Size::Vector, Size::Predicate][register.class() as usize];
            assert_eq!((sized(register, size), dwarf_number(register)), (name, number));
        }
    }
}
