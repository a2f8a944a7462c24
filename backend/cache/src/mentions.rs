//! What a function mentions of its module. Its bytes name each of these by its position here.

use rustc_hash::FxHashMap;
use sancc_ir::SymbolId;
use sancc_support::Place;
use std::hash::Hash;

/// Each list is in the order of first use.
#[derive(Default)]
pub struct Mentions {
    pub symbols: Vec<SymbolId>,
    /// The functions, by their positions in `Scopes::trees`, whose scopes and variables it uses.
    pub trees: Vec<u32>,
    /// Those of locals, which no stage does more with than copy.
    pub lines: Vec<u32>,
    /// The same goes for the places that messages name.
    pub places: Vec<Place>,
}

/// Mentions that are still being gathered.
#[derive(Default)]
pub struct Gathered {
    pub symbols: Numbering<SymbolId>,
    pub trees: Numbering<u32>,
    pub lines: Numbering<u32>,
    pub places: Numbering<Place>,
}

impl Gathered {
    pub fn finish(self) -> Mentions {
        let Self { symbols, trees, lines, places } = self;
        Mentions { symbols: symbols.items, trees: trees.items, lines: lines.items, places: places.items }
    }
}

pub struct Numbering<T> {
    pub items: Vec<T>,
    positions: FxHashMap<T, u32>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { items: Vec::new(), positions: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    pub fn reserve(&mut self, more: usize) {
        self.items.reserve(more);
        self.positions.reserve(more);
    }

    /// The item's position, which is the next one if it is new.
    pub fn add(&mut self, item: &T) -> u32 {
        *self.positions.entry(item.clone()).or_insert_with(|| {
            self.items.push(item.clone());
            self.items.len() as u32 - 1
        })
    }

    pub fn position(&self, item: &T) -> Option<u32> {
        self.positions.get(item).copied()
    }

    /// Fails if any of them is not here.
    pub fn positions(&self, items: &[T]) -> Option<Vec<u32>> {
        items.iter().map(|item| self.position(item)).collect()
    }

    pub fn at(&self, positions: &[u32]) -> Vec<T> {
        positions.iter().map(|&position| self.items[position as usize].clone()).collect()
    }
}
