//! The traits that an operation can have, and the macros that turn the rows of the table into enums and queries.

use crate::{BinaryOp, Intrinsic, Op};
use bitflags::bitflags;

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u32 {
        const FLOATING = 1 << 0;
        const TERMINATOR = 1 << 1;
        /// A debug record never affects the code: its operands do not count as uses.
        const DEBUG = 1 << 2;
        /// The result depends on the operands alone, and nothing else happens but perhaps a trap.
        const PURE = 1 << 3;
        const MAY_TRAP = 1 << 4;
        /// It cannot leave its block.
        const PINNED = 1 << 5;

        const READS = 1 << 6;
        const WRITES = 1 << 7;
        /// It must stay though it writes nothing, and what follows it may not run.
        const OBSERVABLE = 1 << 8;
        /// Memory that could be accessed before it may not be afterwards.
        const FREES = 1 << 9;
        const ANY_EFFECT = Self::READS.bits() | Self::WRITES.bits() | Self::OBSERVABLE.bits() | Self::FREES.bits();

        const COMMUTES = 1 << 10;
        /// It has a strict form, which sees the rounding mode or raises flags.
        const ROUNDS = 1 << 11;
        const DIVISION = 1 << 12;
        const SHIFT = 1 << 13;
        const OVERFLOW_TEST = 1 << 14;
        /// It copies or fills a range of memory.
        const BULK_MEMORY = 1 << 15;
        const LIFETIME = 1 << 16;
        /// `Function::report` reads it.
        const REPORT = 1 << 17;
    }
}

/// A query for each column. The `$member`s answer for themselves.
macro_rules! columns {
    ($($member:ident),*; $($variant:ident = $word:literal, [$($operand:expr),*] -> $result:expr, [$($trait:ident),*], $cost:literal;)*) => {
        /// Its name in the text form.
        pub fn keyword(self) -> &'static str {
            match self {
                $(Self::$member(member) => member.keyword(),)*
                $(Self::$variant { .. } => $word,)*
            }
        }

        pub(crate) fn typing(self) -> (&'static [Class], Class) {
            match self {
                $(Self::$member(member) => member.typing(),)*
                $(Self::$variant { .. } => (const { &[$($operand),*] }, $result),)*
            }
        }

        // Each query then folds to a test of the tag.
        #[inline(always)]
        pub fn traits(self) -> Traits {
            match self {
                $(Self::$member(member) => member.traits(),)*
                $(Self::$variant { .. } => const { Traits::empty()$(.union(Traits::$trait))* },)*
            }
        }

        #[inline]
        pub fn cost(self) -> u32 {
            match self {
                $(Self::$member(member) => member.cost(),)*
                $(Self::$variant { .. } => $cost,)*
            }
        }
    };
}

macro_rules! family {
    ($(#[$attribute:meta])* $name:ident {
        $($(#[$note:meta])* $variant:ident = $word:literal, $operands:tt -> $result:expr, $traits:tt, $cost:literal;)*
    }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$note])* $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn from_keyword(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|candidate| candidate.keyword() == word)
            }

            crate::traits::columns!(; $($variant = $word, $operands -> $result, $traits, $cost;)*);
        }
    };
}

macro_rules! operations {
    (
        families { $($(#[$family_note:meta])* $member:ident($family:ty),)* }
        $(
            $(#[$note:meta])* $variant:ident $(($($field:ty),*))? =
                $word:literal, $operands:tt -> $result:expr, [$($trait:ident),*], $cost:literal;
        )*
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($(#[$note])* $variant $(($($field),*))?,)*
            $($(#[$family_note])* $member($family),)*
        }

        impl Op {
            crate::traits::columns!($($member),*; $($variant = $word, $operands -> $result, [$($trait),*], $cost;)*);

            /// For a trait that no member of a family has. This compiles to a test of the tag alone.
            #[inline(always)]
            pub(crate) fn has_own(self, wanted: Traits) -> bool {
                match self {
                    $(Self::$member(_) => false,)*
                    $(Self::$variant { .. } => wanted.intersects(const { Traits::empty()$(.union(Traits::$trait))* }),)*
                }
            }
        }
    };
}
pub(crate) use {columns, family, operations};

impl Op {
    #[inline]
    pub fn has(self, any_of: Traits) -> bool {
        self.traits().intersects(any_of)
    }

    #[inline]
    pub fn is_floating(self) -> bool {
        self.has_own(Traits::FLOATING)
    }

    #[inline]
    pub fn is_terminator(self) -> bool {
        self.has_own(Traits::TERMINATOR)
    }

    #[inline]
    pub fn is_debug(self) -> bool {
        self.has_own(Traits::DEBUG)
    }

    #[inline]
    pub fn is_pure(self) -> bool {
        self.has(Traits::PURE)
    }

    #[inline]
    pub fn is_lifetime_marker(self) -> bool {
        matches!(self, Op::Intrinsic(intrinsic) if intrinsic.traits().contains(Traits::LIFETIME))
    }
}

impl BinaryOp {
    #[inline]
    pub fn is_commutative(self) -> bool {
        self.traits().contains(Traits::COMMUTES)
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self.traits().contains(Traits::ROUNDS)
    }

    #[inline]
    pub fn is_division(self) -> bool {
        self.traits().contains(Traits::DIVISION)
    }

    #[inline]
    pub fn is_shift(self) -> bool {
        self.traits().contains(Traits::SHIFT)
    }
}

impl Intrinsic {
    #[inline]
    pub fn is_pure(self) -> bool {
        self.traits().contains(Traits::PURE)
    }

    #[inline]
    pub fn is_overflow_test(self) -> bool {
        self.traits().contains(Traits::OVERFLOW_TEST)
    }

    /// For an overflow test.
    pub fn tested_operation(self) -> BinaryOp {
        match self {
            Self::SignedAddOverflows | Self::UnsignedAddOverflows => BinaryOp::Add,
            Self::SignedSubtractOverflows | Self::UnsignedSubtractOverflows => BinaryOp::Subtract,
            _ => BinaryOp::Multiply,
        }
    }

    #[inline]
    pub fn is_bulk_memory(self) -> bool {
        self.traits().contains(Traits::BULK_MEMORY)
    }
}
