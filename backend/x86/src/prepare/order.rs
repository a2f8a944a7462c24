//! Guesses how often each block runs, and orders the blocks so that each loop is in one piece and the likelier
//! successor of a branch follows it.

use sancc_ir::*;

const RARE: f32 = 1.0 / 2048.0;
const LOOP_TRIPS: f32 = 8.0;
/// How often a test for equality, or for a negative number, is taken to hold.
const UNUSUAL: f32 = 0.375;

pub struct Order {
    /// The reachable blocks, each after those that dominate it.
    pub blocks: Vec<Block>,
    pub estimates: Option<Estimates>,
}

pub struct Estimates {
    pub loops: Loops,
    pub frequency: EntityVec<Block, f32>,
    pub is_cold: EntityVec<Block, bool>,
    /// For a block that ends in a branch, the chance that its condition holds.
    chance: EntityVec<Block, f32>,
}

impl Order {
    pub fn plain(function: &Function) -> Self {
        Self { blocks: function.reverse_postorder(), estimates: None }
    }

    pub fn estimated(function: &Function, symbols: &Symbols) -> Self {
        let dominators = Dominators::new(function);
        let estimates = Estimates::new(function, symbols, &dominators);
        Self { blocks: estimates.order(function, &dominators), estimates: Some(estimates) }
    }
}

impl Estimates {
    fn new(function: &Function, symbols: &Symbols, dominators: &Dominators) -> Self {
        let mut estimates = Self {
            loops: Loops::new(function, dominators),
            frequency: function.blocks.side_table(0.0),
            is_cold: function.blocks.side_table(true),
            chance: function.blocks.side_table(0.5),
        };
        // A block is doomed if every path from it ends the program or calls a cold function.
        let mut is_doomed = function.blocks.side_table(false);
        for &block in dominators.reverse_postorder().iter().rev() {
            let is_cold_call = |&value: &Value| {
                function.callee(value).is_some_and(|callee| symbols.attributes(callee).has(Attribute::COLD))
            };
            let successors = &function[block].successors;
            is_doomed[block] = function[function.terminator(block)].op == Op::Unreachable
                || (!successors.is_empty() && successors.iter().all(|&successor| is_doomed[successor]))
                || function[block].instructions.iter().any(is_cold_call);
        }
        estimates.frequency[function.entry()] = 1.0;
        estimates.is_cold[function.entry()] = false;
        for &block in dominators.reverse_postorder() {
            if estimates.loops.is_header(block) {
                estimates.frequency[block] = (estimates.frequency[block] * LOOP_TRIPS).min(1e30);
            }
            if function[function.terminator(block)].op == Op::Branch {
                estimates.chance[block] = estimates.guess(function, block, &is_doomed);
            }
            for (index, &successor) in function[block].successors.iter().enumerate() {
                if dominators.rank(successor) > dominators.rank(block) {
                    let chance = estimates.edge_chance(function, block, index);
                    estimates.frequency[successor] += estimates.frequency[block] * chance;
                    let is_cold =
                        estimates.is_edge_cold(function, block, index) || (is_doomed[successor] && !is_doomed[block]);
                    estimates.is_cold[successor] &= is_cold;
                }
            }
        }
        estimates
    }

    fn guess(&self, function: &Function, block: Block, is_doomed: &EntityVec<Block, bool>) -> f32 {
        let branch = &function[function.terminator(block)];
        let successors = [function[block].successors[0], function[block].successors[1]];
        let around = self.loops.of(block);
        let leaves = successors.map(|successor| around.is_some() && !self.loops.contains(around, successor));
        let hinted = [branch.flags.contains(Flags::UNLIKELY), branch.flags.contains(Flags::LIKELY)];
        for (is_unlikely, chance) in
            [(hinted, RARE), (successors.map(|each| is_doomed[each]), RARE), (leaves, 1.0 / LOOP_TRIPS)]
        {
            match is_unlikely {
                [true, false] => return chance,
                [false, true] => return 1.0 - chance,
                _ => {}
            }
        }
        let condition = &function[branch.operands[0]];
        let Op::Compare(predicate) = condition.op else { return 0.5 };
        let is_pointer = function[condition.operands[0]].ty == Type::Pointer;
        match (predicate, if is_pointer { Some(0) } else { function.signed_constant(condition.operands[1]) }) {
            (Predicate::Equal, Some(0 | -1)) | (Predicate::SignedLess, Some(0 | 1)) => UNUSUAL,
            (Predicate::NotEqual | Predicate::SignedGreater, Some(0 | -1)) => 1.0 - UNUSUAL,
            _ => 0.5,
        }
    }

    /// The chance that the block goes to its successor of this index.
    pub fn edge_chance(&self, function: &Function, block: Block, index: usize) -> f32 {
        match (function[block].successors.len(), index) {
            (2, 0) => self.chance[block],
            (2, _) => 1.0 - self.chance[block],
            (count, _) => 1.0 / count as f32,
        }
    }

    pub fn is_edge_cold(&self, function: &Function, block: Block, index: usize) -> bool {
        self.is_cold[block]
            || (function[block].successors.len() == 2 && self.edge_chance(function, block, index) < 2.0 * RARE)
    }

    /// A topological order that finishes a loop before it goes on to what the loop leads to.
    fn order(&self, function: &Function, dominators: &Dominators) -> Vec<Block> {
        let is_forward = |from: Block, to: Block| dominators.rank(from) < dominators.rank(to);
        let mut waiting_for = function.blocks.side_table(0u32);
        for &block in dominators.reverse_postorder() {
            for &successor in function[block].successors.iter().filter(|&&successor| is_forward(block, successor)) {
                waiting_for[successor] += 1;
            }
        }
        // One stack of ready blocks for each loop, after that for the function's top level.
        let level = |id: LoopId| id.0.wrapping_add(1) as usize;
        let mut ready = vec![Vec::new(); self.loops.all.len() + 1];
        ready[0].push(function.entry());
        let mut order = Vec::with_capacity(dominators.reverse_postorder().len());
        let mut current = LoopId::NONE;
        loop {
            let Some(block) = ready[level(current)].pop() else {
                let Some(finished) = self.loops.all.get(current) else { return order };
                current = finished.parent;
                continue;
            };
            order.push(block);
            current = self.loops.of(block);
            let successors = &function[block].successors;
            let prefers_second = successors.len() == 2 && self.chance[block] < 0.5;
            for position in 0..successors.len() {
                let successor = successors[if prefers_second { position } else { successors.len() - 1 - position }];
                if is_forward(block, successor) {
                    waiting_for[successor] -= 1;
                    if waiting_for[successor] == 0 {
                        let own = self.loops.of(successor);
                        let owner = if self.loops.is_header(successor) { self.loops.all[own].parent } else { own };
                        ready[level(owner)].push(successor);
                    }
                }
            }
        }
    }
}
