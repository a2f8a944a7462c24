//! Sections, in terms that hold for any object format.

use crate::{Contents, SymbolId};
use bitflags::bitflags;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Group {
    pub signature: SymbolId,
    pub is_comdat: bool,
}

/// What tells one section from another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SectionKey {
    pub name: String,
    pub group: Option<Group>,
    /// The symbol whose section this one is kept with, or `NONE`.
    pub linked_to: SymbolId,
    pub unique: Option<u32>,
    /// Sections that differ only in this become one, in its order.
    pub subsection: u32,
}

impl SectionKey {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionType {
    Bits,
    /// It takes no room in the file.
    Zeros,
    Note,
    Constructors,
    Destructors,
    /// Those that run before any library's.
    EarlyConstructors,
    Unwind,
    /// Any other, by the format's own number.
    Numbered(u32),
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct SectionFlags: u16 {
        const LOADED = 1 << 0;
        const WRITABLE = 1 << 1;
        const CODE = 1 << 2;
        /// The linker may share equal entries.
        const MERGED = 1 << 3;
        /// Its entries end in a zero.
        const STRINGS = 1 << 4;
        const THREAD_LOCAL = 1 << 5;
        /// The linker keeps it even if nothing refers to it.
        const RETAINED = 1 << 6;
        /// The linker leaves it out.
        const EXCLUDED = 1 << 7;
        /// The linker puts it beyond the sections that 32 bits must reach.
        const LARGE = 1 << 8;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SectionKind {
    pub ty: SectionType,
    pub flags: SectionFlags,
    pub entry_size: u64,
}

impl SectionKind {
    pub fn bits(flags: SectionFlags) -> Self {
        Self { ty: SectionType::Bits, flags, entry_size: 0 }
    }

    pub fn has(self, flag: SectionFlags) -> bool {
        self.flags.contains(flag)
    }
}

#[derive(Debug)]
pub struct Section {
    pub key: SectionKey,
    pub kind: SectionKind,
    pub alignment: u64,
    pub contents: Contents,
}
