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

pub struct Names<'a> {
    arena: &'a Bump,
    symbols: FxHashMap<&'a [u8], Symbol>,
    spellings: Vec<&'a [u8]>,
}

impl<'a> Names<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        let symbols = FxHashMap::with_capacity_and_hasher(3500, Default::default());
        let mut names = Self { arena, symbols, spellings: Vec::with_capacity(3500) };
        names.intern(b"");
        names
    }

    #[inline]
    pub fn intern(&mut self, text: &[u8]) -> Symbol {
        match self.symbols.get(text) {
            Some(&symbol) => symbol,
            None => self.insert(text),
        }
    }

    fn insert(&mut self, text: &[u8]) -> Symbol {
        // The copy keeps spellings close together, which makes later comparisons hit the cache.
        let text = &*self.arena.alloc_slice_copy(text);
        let symbol = Symbol(self.spellings.len() as u32);
        self.spellings.push(text);
        self.symbols.insert(text, symbol);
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
