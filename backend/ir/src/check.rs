//! The checks that sanitizers put before accesses, and what other passes may do with each kind.

use crate::Attribute;
use crate::entity::keywords;

keywords! {
    CheckKind {
        Address = "address",
        Tag = "tag",
        Thread = "thread",
        Bounds = "bounds",
        Initialized = "initialized",
        /// It tests nothing, but keeps the fault of an access that the optimizer removes.
        Mapped = "mapped",
    }
}

/// The sanitizers whose own checks are gone before code generation, and so cannot stand for a fault.
const WITHOUT_ENCODED_CHECKS: Attribute =
    Attribute::SANITIZE_MEMORY.union(Attribute::SANITIZE_THREAD).union(Attribute::SANITIZE_HWADDRESS);

struct Properties {
    /// What a function that wants such checks is marked with, or with one of.
    attribute: Attribute,
    /// Its operand is the address of some bytes, and not a value that it tests.
    watches_memory: bool,
    /// Its verdict changes only when memory is freed, so it may run earlier or once for many.
    may_move: bool,
    /// Code generation takes it. Passes must turn the others into ordinary code.
    is_encoded: bool,
}

impl CheckKind {
    #[inline]
    const fn properties(self) -> Properties {
        let (attribute, watches_memory, may_move, is_encoded) = match self {
            Self::Address => (Attribute::SANITIZE_ADDRESS, true, true, true),
            Self::Tag => (Attribute::SANITIZE_HWADDRESS, true, true, false),
            Self::Thread => (Attribute::SANITIZE_THREAD, true, false, false),
            Self::Bounds => (Attribute::SANITIZE_BOUNDS, true, true, false),
            Self::Initialized => (Attribute::SANITIZE_MEMORY, false, true, false),
            Self::Mapped => (WITHOUT_ENCODED_CHECKS, true, true, false),
        };
        Properties { attribute, watches_memory, may_move, is_encoded }
    }

    #[inline]
    pub fn attribute(self) -> Attribute {
        self.properties().attribute
    }

    #[inline]
    pub fn watches_memory(self) -> bool {
        self.properties().watches_memory
    }

    #[inline]
    pub fn may_move(self) -> bool {
        self.properties().may_move
    }

    /// If not, it only faults where the access would.
    #[inline]
    pub fn reports(self) -> bool {
        self != Self::Mapped
    }

    #[inline]
    pub fn is_encoded(self) -> bool {
        self.properties().is_encoded
    }
}

/// A sanitizer's check of an access that follows it. It is observable, and writes no memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Check {
    pub kind: CheckKind,
    pub is_write: bool,
    /// Whether the program goes on after a report.
    pub recovers: bool,
    pub alignment_log2: u8,
    pub size: u32,
}

impl Check {
    /// Whether the runtimes have a function for this very size, and the access is aligned as that assumes.
    #[inline]
    pub fn is_regular(self) -> bool {
        matches!(self.size, 1 | 2 | 4 | 8 | 16) && 1 << self.alignment_log2.min(3) >= self.size.min(8)
    }
}
