//! An instruction, and its flags. `operations.rs` lists what it can compute.

use crate::{Block, LocationId, Op, Ordering, ShortList, Type, Value};
use bitflags::bitflags;
use sancc_options::Liberties;

pub type Operands = ShortList<Value>;

/// A constant's bits, aligned so as to add no padding to an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, packed(4))]
pub struct Bits(pub u64);

const _: () = assert!(size_of::<Instruction>() == 40, "every pass slows with the size of an instruction");

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub ty: Type,
    pub flags: Flags,
    /// Empty but for floating-point operations, and calls of the library's.
    pub liberties: Liberties,
    /// `NONE` for a floating value, and for an instruction that was removed.
    pub block: Block,
    pub location: LocationId,
    pub operands: Operands,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NO_SIGNED_WRAP = 1 << 0;
        const NO_UNSIGNED_WRAP = 1 << 1;
        /// A division or right shift that drops no nonzero bits.
        const EXACT = 1 << 2;
        /// A `PointerAdd` that stays within its object.
        const IN_BOUNDS = 1 << 3;
        const VOLATILE = 1 << 4;
        /// A runtime watches this call, copy or division: it may not be removed, merged or folded without proof.
        const OBSERVED = 1 << 5;
        /// Part of some instrumentation, which other instrumentation leaves alone.
        const NO_SANITIZE = 1 << 6;
        /// A call that cannot touch the caller's frame, and so may be a jump if a return follows.
        const TAIL = 1 << 7;
        /// A call that a profile shows to run very often, or never.
        const HOT_CALL = 1 << 8;
        const COLD_CALL = 1 << 9;
        /// A call that is not to be taken for the library function of its name.
        const NO_BUILTIN = 1 << 10;
        /// A call that must be a jump. The return of its result follows it, and its signature is its caller's.
        const MUST_TAIL = 1 << 11;
        /// See `bulk_alignments`.
        const TO_ALIGNMENT_LOG2 = 0b11 << 12;
        const FROM_ALIGNMENT_LOG2 = 0b11 << 14;

        /// The promises about operands, which hold only where the source put the operation.
        const PROMISES = 0b1111;
    }
}

impl Flags {
    /// What a copy or a fill promises of its destination and of its source, up to 8. Only a target whose accesses must
    /// be aligned has use for it.
    pub fn bulk_alignments(self) -> [u32; 2] {
        [12, 14].map(|shift| 1 << (self.bits() >> shift & 3))
    }

    pub fn of_bulk_alignments(alignments: [u32; 2]) -> Self {
        let [to, from] = alignments.map(|alignment| alignment.trailing_zeros().min(3) as u16);
        Self::from_bits_retain(to << 12 | from << 14)
    }
}

impl Instruction {
    pub fn new(op: Op, ty: Type, operands: &[Value]) -> Self {
        let operands = Operands::from_slice(operands);
        let (flags, liberties) = (Flags::empty(), Liberties::empty());
        Self { op, ty, flags, liberties, block: Block::NONE, location: LocationId::NONE, operands }
    }

    /// Whether the text form has a place for its liberties.
    pub fn can_take_liberties(&self) -> bool {
        match self.op {
            Op::Binary(op) => op.is_float(),
            Op::Call(_) => self.ty.is_float(),
            op => matches!(op, Op::FloatCompare(_)),
        }
    }

    /// Whether this is a division whose trap a sanitizer would report.
    #[inline]
    pub fn is_observed_division(&self) -> bool {
        self.flags.contains(Flags::OBSERVED) && matches!(self.op, Op::Binary(op) if op.is_division())
    }

    /// Whether this is a load or a store that is neither volatile nor atomic.
    #[inline]
    pub fn is_plain_access(&self) -> bool {
        matches!(self.op, Op::Load(access) | Op::Store(access) if access.ordering == Ordering::NotAtomic)
            && !self.flags.contains(Flags::VOLATILE)
    }
}
