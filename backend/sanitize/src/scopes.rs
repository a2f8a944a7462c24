//! Which slots are certainly in scope at each point, by a forward analysis of the lifetime markers.

use sancc_ir::*;

/// The sets grow with blocks times slots. Past this many words, no slot that has markers counts as in scope.
const SIZE_LIMIT: usize = 1 << 22;

pub struct Scopes {
    /// Each marked slot's bit.
    bits: EntityVec<Value, Option<usize>>,
    words: usize,
    /// For each block, the slots that may be out of scope at its start.
    at_start: Vec<u64>,
    current: Vec<u64>,
}

impl Scopes {
    pub fn new(function: &Function, order: &[Block]) -> Self {
        let mut bits = function.values.side_table(None);
        let markers: Vec<Value> = order
            .iter()
            .flat_map(|&block| function[block].instructions.iter().copied())
            .filter(|&value| function[value].op.is_lifetime_marker())
            .collect();
        let mut count = 0usize;
        for &marker in &markers {
            let bit = *bits[function[marker].operands[0]].get_or_insert(count);
            count += usize::from(bit == count);
        }
        let words = Some(count.div_ceil(64)).filter(|words| words * function.blocks.len() <= SIZE_LIMIT).unwrap_or(0);
        let mut scopes = Self { bits, words, at_start: vec![0; words * function.blocks.len()], current: Vec::new() };
        scopes.at_start[order[0].index() * words..][..words].fill(u64::MAX);
        let mut changed = words > 0;
        while std::mem::take(&mut changed) {
            let mut markers = markers.iter().copied().peekable();
            for &block in order {
                scopes.enter(block);
                while let Some(marker) = markers.next_if(|&marker| function[marker].block == block) {
                    scopes.step(function, marker);
                }
                for &successor in &function[block].successors {
                    for (word, &incoming) in
                        scopes.at_start[successor.index() * words..].iter_mut().zip(&scopes.current)
                    {
                        changed |= incoming & !*word != 0;
                        *word |= incoming;
                    }
                }
            }
        }
        scopes
    }

    pub fn enter(&mut self, block: Block) {
        self.current.clear();
        self.current.extend_from_slice(&self.at_start[block.index() * self.words..][..self.words]);
    }

    /// Moves past a lifetime marker.
    pub fn step(&mut self, function: &Function, marker: Value) {
        if let Some(bit) = self.bits[function[marker].operands[0]]
            && let Some(word) = self.current.get_mut(bit / 64)
        {
            let has_ended = function[marker].op == Op::Intrinsic(Intrinsic::LifetimeEnd);
            *word = *word & !(1 << (bit % 64)) | u64::from(has_ended) << (bit % 64);
        }
    }

    /// Anything but a marked slot is always in scope.
    pub fn is_in_scope(&self, object: Value) -> bool {
        self.bits
            .get(object)
            .copied()
            .flatten()
            .is_none_or(|bit| self.current.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 == 0))
    }
}
