//! Interned spellings.

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// The spelling of an identifier or a literal. Equal spellings have equal symbols.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

impl Symbol {
    pub const EMPTY: Self = Self(0);

    /// `index` must be that of a symbol.
    pub fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }
}

/// A spelling of at most 16 bytes, as most are. It is hashed and compared without a loop or a pointer to follow.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
// Packed, a table's entry has no padding.
#[repr(Rust, packed(4))]
struct ShortSpelling {
    head: u64,
    tail: u64,
    length: u32,
}

impl ShortSpelling {
    /// The head and the tail may overlap. Between them they hold every byte.
    #[inline]
    fn new(text: &[u8]) -> Option<Self> {
        let (head, tail) = match text.len() {
            0 => (0, 0),
            length @ 1..4 => (u16::from_le_bytes([text[0], text[length / 2]]).into(), text[length - 1].into()),
            4..8 => (u32::from_le_bytes(*text.first_chunk()?).into(), u32::from_le_bytes(*text.last_chunk()?).into()),
            8..=16 => (u64::from_le_bytes(*text.first_chunk()?), u64::from_le_bytes(*text.last_chunk()?)),
            _ => return None,
        };
        Some(Self { head, tail, length: text.len() as u32 })
    }
}

pub struct Names<'a> {
    arena: &'a Bump,
    short_symbols: FxHashMap<ShortSpelling, Symbol>,
    long_symbols: FxHashMap<&'a [u8], Symbol>,
    spellings: Vec<&'a [u8]>,
}

impl<'a> Names<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        let mut names = Self {
            arena,
            short_symbols: FxHashMap::with_capacity_and_hasher(3500, Default::default()),
            long_symbols: FxHashMap::with_capacity_and_hasher(1700, Default::default()),
            spellings: Vec::with_capacity(3500),
        };
        names.intern(b"");
        names
    }

    #[inline]
    pub fn intern(&mut self, text: &[u8]) -> Symbol {
        let known = match ShortSpelling::new(text) {
            Some(short) => self.short_symbols.get(&short),
            None => self.long_symbols.get(text),
        };
        known.copied().unwrap_or_else(|| self.insert(text))
    }

    fn insert(&mut self, text: &[u8]) -> Symbol {
        // The copy keeps spellings close together, which makes later comparisons hit the cache.
        let text = &*self.arena.alloc_slice_copy(text);
        let symbol = Symbol(self.spellings.len() as u32);
        self.spellings.push(text);
        match ShortSpelling::new(text) {
            Some(short) => self.short_symbols.insert(short, symbol),
            None => self.long_symbols.insert(text, symbol),
        };
        symbol
    }

    #[inline]
    pub fn bytes(&self, symbol: Symbol) -> &'a [u8] {
        self.spellings[symbol.index()]
    }

    pub fn text(&self, symbol: Symbol) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes(symbol))
    }

    /// One more than the largest index of a symbol.
    pub fn count(&self) -> usize {
        self.spellings.len()
    }
}

/// A dense table with an entry for every symbol.
pub struct SymbolTable<T>(Vec<T>);

impl<T> Default for SymbolTable<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy + Default> SymbolTable<T> {
    #[inline]
    pub fn get(&self, symbol: Symbol) -> T {
        self.0.get(symbol.index()).copied().unwrap_or_default()
    }

    /// Returns the entry that was replaced.
    #[inline]
    pub fn set(&mut self, symbol: Symbol, value: T) -> T {
        if symbol.index() >= self.0.len() {
            self.0.resize(symbol.index() + 256, T::default());
        }
        std::mem::replace(&mut self.0[symbol.index()], value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Symbol, T)> {
        self.0.iter().enumerate().map(|(index, &value)| (Symbol(index as u32), value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_that_differ_in_one_byte_or_in_length_have_their_own_symbols() {
        let arena = Bump::new();
        let mut names = Names::new(&arena);
        let mut spellings = Vec::new();
        for length in 1..=20 {
            spellings.push(vec![0; length]);
            spellings.extend((0..length).map(|changed| (0..length).map(|index| u8::from(index == changed)).collect()));
        }
        for _ in 0..2 {
            for spelling in &spellings {
                let symbol = names.intern(spelling);
                assert_eq!(names.bytes(symbol), spelling);
            }
            assert_eq!(names.count(), spellings.len() + 1);
        }
    }
}
