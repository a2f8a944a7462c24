//! Hashes all that a stage has seen while working on one function.
//!
//! That starts with the function itself, and grows with each callee whose body a pass asks for. What they mention is
//! numbered in one sequence, so equal hashes mean equal sights up to a renaming, and the numbers say which renaming.

use crate::facts::{Digest, Facts};
use crate::mentions::{Gathered, Mentions};
use crate::scopes::Scopes;
use sancc_ir::SymbolId;
use sancc_passes::Callees;

/// Every user of a table of addresses pays for each of them. Past this many, compiling is the quicker way.
const MOST_ADDRESSES: usize = 20_000;

/// A function, in a form that does not depend on its module's numbers.
pub struct Outline {
    /// Of its bytes.
    pub digest: u128,
    pub mentions: Mentions,
}

pub struct Sight<'s> {
    facts: &'s Facts<'s>,
    scopes: &'s Scopes<'s>,
    callees: Option<&'s Callees>,
    function: SymbolId,
    pub seen: Gathered,
    addresses: usize,
}

impl<'s> Sight<'s> {
    pub fn new(facts: &'s Facts, scopes: &'s Scopes, callees: Option<&'s Callees>, function: SymbolId) -> Self {
        Self { facts, scopes, callees, function, seen: Gathered::default(), addresses: 0 }
    }

    /// Takes in a function, and gives a hash of what that adds. Fails if it leads to too much.
    pub fn add(&mut self, outline: &Outline) -> Option<u128> {
        let Mentions { symbols, trees, lines, places } = &outline.mentions;
        let (mut digest, mut next) = (Digest::default(), self.seen.symbols.items.len());
        digest.add(outline.digest);
        self.seen.symbols.reserve(2 * symbols.len());
        symbols.iter().for_each(|symbol| digest.add(self.seen.symbols.add(symbol)));
        while let Some(&symbol) = self.seen.symbols.items.get(next) {
            let facts = self.facts.of(symbol);
            digest.add((facts.digest, self.callees.is_some_and(|it| it.is_used_once_by(symbol, self.function))));
            self.addresses += facts.leads_to.len();
            if self.addresses > MOST_ADDRESSES {
                return None;
            }
            facts.leads_to.iter().for_each(|target| digest.add(self.seen.symbols.add(target)));
            next += 1;
        }
        trees.iter().for_each(|tree| digest.add((self.seen.trees.add(tree), self.scopes.digest(*tree))));
        lines.iter().for_each(|line| digest.add(self.seen.lines.add(line)));
        places.iter().for_each(|place| digest.add(self.seen.places.add(place)));
        Some(digest.finish_wide())
    }
}
