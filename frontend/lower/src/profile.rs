//! Turns a profile's counts into the weights of edges, and marks the calls that are hot or never ran.
//!
//! Only some blocks have a counter. The rest follows, since what enters a block also leaves it. A `longjmp`, a race or
//! a damaged file may break that rule, which makes the weights poor and nothing worse.

use crate::Lowering;
use crate::counters::Counting;
use rustc_hash::FxHashMap;
use sancc_ir::{Attribute, Block, Cases, EntityVec, Flags, Function, Op, Weights};
use std::collections::hash_map::Entry;

impl Lowering<'_, '_, '_> {
    pub fn apply_profile(&mut self) {
        let Some(Counting::Measured(blocks)) = self.counting.take() else { return };
        let counters = &self.unit.counters;
        let Some(counts) = &counters.functions[&self.id].counts else { return };
        let never_ran = counts.iter().all(|&count| count == 0);
        if never_ran && self.unit[self.id].attributes.has(sancc_sema::Attribute::HOT) {
            return;
        }
        let Some(symbol) = self.shared.module.symbols[self.ir.symbol].function_mut() else { return };
        symbol.attributes.flags |= Attribute::PROFILED;
        if never_ran {
            if !symbol.attributes.has(Attribute::OPTIMIZE_NONE | Attribute::ALWAYS_INLINE) {
                symbol.attributes.flags |= Attribute::COLD | Attribute::OPTIMIZE_FOR_SIZE;
            }
            return;
        }
        let flow = Flow::solve(&self.ir, blocks.into_iter().map(|(block, counter)| (block, counts[counter as usize])));
        for block in self.ir.layout.clone() {
            let Some(count) = flow.blocks[block].count else { continue };
            let heat = match count {
                0 => Flags::COLD_CALL,
                _ if count >= counters.hot_count => Flags::HOT_CALL,
                _ => Flags::empty(),
            };
            for value in self.ir[block].instructions.clone() {
                if matches!(self.ir[value].op, Op::Call(_)) {
                    self.ir[value].flags |= heat;
                }
            }
            if count > 0 && !flow.blocks[block].is_guessed {
                flow.weigh(&mut self.ir, block);
            }
        }
    }
}

/// The edges into a block, or those out of it.
#[derive(Clone, Copy, Default)]
struct Side {
    known_sum: u64,
    unknown: u32,
}

#[derive(Clone, Copy, Default)]
struct Node {
    count: Option<u64>,
    entering: Side,
    leaving: Side,
    /// The source has no such branch, so no counter tells where it went.
    is_guessed: bool,
}

struct Flow {
    blocks: EntityVec<Block, Node>,
    edges: FxHashMap<(Block, Block), u64>,
    changed: Vec<Block>,
}

impl Flow {
    fn solve(function: &Function, counted: impl Iterator<Item = (Block, u64)>) -> Self {
        let blocks = function.blocks.side_table(Node::default());
        let mut flow = Self { blocks, edges: FxHashMap::default(), changed: function.layout.clone() };
        counted.for_each(|(block, count)| flow.blocks[block].count = Some(count));
        for &block in &function.layout {
            flow.blocks[block].entering.unknown = function[block].predecessors.len() as u32;
            function[block].predecessors.iter().for_each(|&from| flow.blocks[from].leaving.unknown += 1);
        }
        for &block in &function.layout {
            while let Some(changed) = flow.changed.pop() {
                flow.deduce(function, changed);
            }
            flow.guess(function, block);
        }
        flow
    }

    fn set(&mut self, from: Block, to: Block, count: u64) {
        if let Entry::Vacant(edge) = self.edges.entry((from, to)) {
            edge.insert(count);
            let learn = |side: &mut Side| {
                *side = Side { known_sum: side.known_sum.saturating_add(count), unknown: side.unknown - 1 }
            };
            learn(&mut self.blocks[from].leaving);
            learn(&mut self.blocks[to].entering);
            self.changed.extend([from, to]);
        }
    }

    fn deduce(&mut self, function: &Function, block: Block) {
        let (node, (predecessors, successors)) =
            (self.blocks[block], (&function[block].predecessors, &function[block].successors));
        let total = |side: Side, has_edges: bool| (side.unknown == 0 && has_edges).then_some(side.known_sum);
        let found = total(node.entering, !predecessors.is_empty()).or(total(node.leaving, !successors.is_empty()));
        let Some(count) = node.count.or(found) else { return };
        self.blocks[block].count = Some(count);
        if node.entering.unknown == 1 {
            predecessors.iter().for_each(|&from| self.set(from, block, count.saturating_sub(node.entering.known_sum)));
        }
        if node.leaving.unknown == 1 {
            successors.iter().for_each(|&to| self.set(block, to, count.saturating_sub(node.leaving.known_sum)));
        }
    }

    /// Such a branch is a sanitizer's check, or part of `va_arg` or the like. Any way will do that comes out again.
    fn guess(&mut self, function: &Function, block: Block) {
        let Node { count: Some(count), leaving: Side { known_sum, unknown: unknown @ 2.. }, .. } = self.blocks[block]
        else {
            return;
        };
        self.blocks[block].is_guessed = true;
        let rest = count.saturating_sub(known_sum);
        for (index, &to) in function[block].successors.iter().enumerate() {
            let share = match function.edge_weights(block, index) {
                weights if weights.is_rarely_true() => 0,
                weights if weights.is_rarely_false() => rest,
                _ => rest / u64::from(unknown),
            };
            self.set(block, to, share);
        }
    }

    fn weigh(&self, function: &mut Function, block: Block) {
        let (terminator, successors) = (function.terminator(block), &function[block].successors);
        let mut ways = FxHashMap::<Block, u64>::default();
        successors.iter().for_each(|&to| *ways.entry(to).or_default() += 1);
        let count = |to: &Block| self.edges.get(&(block, *to)).map_or(0, |count| count.div_ceil(ways[to]));
        let counts = Vec::from_iter(successors.iter().map(count));
        // What ran at all keeps a weight.
        let scale = counts.iter().max().map_or(1, |most| most / u64::from(u32::MAX) + 1);
        let weights = Vec::from_iter(counts.iter().map(|count| count.div_ceil(scale) as u32));
        match function[terminator].op {
            Op::Branch(_) => {
                function[terminator].op = Op::Branch(Weights { if_true: weights[0], if_false: weights[1] })
            }
            Op::Switch(cases) => function.cases[cases].weights = weights,
            Op::IndirectJump(_) => {
                function[terminator].op = Op::IndirectJump(function.cases.push(Cases::of_weights(weights)))
            }
            _ => {}
        }
    }
}
