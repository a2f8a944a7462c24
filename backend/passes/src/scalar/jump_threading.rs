//! Jump threading: where the way into a small block decides the way out, that way gets its own copy of the block.

use super::simplifycfg::successor_for;
use crate::analysis::{Comparison, size_of_block};
use crate::duplicate::can_duplicate;
use crate::{Changed, Context, fold, simplify};
use sancc_ir::*;

crate::register_pass!("jump-threading", Optional, Function(run));

/// How far up a chain of single predecessors, and how deep into the condition, the search goes.
const DEPTH_LIMIT: usize = 3;

/// Each copy moves every one of the block's phis, and is found by a search through the predecessors.
const PREDECESSOR_LIMIT: usize = 512;

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    if context.has(Attribute::NO_SIMPLIFY_CFG) || function.layout.len() < 3 {
        return Changed::Nothing;
    }
    let mut changed = context.prune(function);
    let dominators = context.dominators(function);
    let size_limit = if context.favors_size() { 2 } else { 7 };
    // Threading through the head of a cycle would give the cycle a second entry. These blocks are never copied, so
    // whatever edges go, a path that leads back to a block or to a copy of it still passes one of them.
    let mut heads_cycle = function.blocks.side_table(false);
    for &block in &function.layout {
        heads_cycle[block] =
            function[block].predecessors.iter().any(|&each| dominators.rank(each) >= dominators.rank(block));
    }
    let mut ways: Vec<(Block, Block)> = Vec::new();
    for &block in dominators.reverse_postorder() {
        let terminator = function.terminator(block);
        let own_size = match function[terminator].op {
            Op::Branch(_) | Op::Switch(_) => crate::analysis::size_of_instruction(function, terminator),
            _ => continue,
        };
        if heads_cycle[block]
            || !(2..PREDECESSOR_LIMIT).contains(&function[block].predecessors.len())
            || size_of_block(function, block) - own_size > size_limit
        {
            continue;
        }
        ways.clear();
        for (index, &from) in
            function[block].predecessors.iter().enumerate().filter(|&(_, &from)| function.can_redirect_from(from))
        {
            let edge = Edge { function, context, heads_cycle: &heads_cycle, from, block, index };
            let tested = edge.evaluate(function[terminator].operands[0], DEPTH_LIMIT);
            ways.extend(tested.and_then(|bits| successor_for(function, block, bits)).map(|target| (target, from)));
        }
        if ways.is_empty() || !can_duplicate(function, block, context.symbols) {
            continue;
        }
        ways.sort_unstable();
        for group in ways.chunk_by(|left, right| left.0 == right.0) {
            let entering: Blocks = group.iter().map(|way| way.1).collect();
            let is_last = entering.len() == function[block].predecessors.len();
            let copy = if is_last { block } else { context.duplicates.copy_region(function, &[block], &entering)[0] };
            function.keep_only_successor(copy, Some(group[0].0));
        }
        context.remark(function, terminator, || "threaded a jump past this test".into());
        changed = Changed::ControlFlow;
    }
    changed
}

/// The edge from `from`, which is predecessor number `index` of `block`.
struct Edge<'e> {
    function: &'e Function,
    context: &'e Context<'e>,
    heads_cycle: &'e EntityVec<Block, bool>,
    from: Block,
    block: Block,
    index: usize,
}

impl Edge<'_> {
    fn translate(&self, value: Value) -> Value {
        let instruction = &self.function[value];
        if instruction.op == Op::Phi && instruction.block == self.block {
            instruction.operands[self.index]
        } else {
            value
        }
    }

    /// The value's bits when the block is entered by this edge.
    fn evaluate(&self, value: Value, depth: usize) -> Option<u128> {
        let (function, value) = (self.function, self.translate(value));
        if let Some(bits) = function.constant_bits(value) {
            return Some(bits);
        }
        let is_local = function[value].block == self.block;
        if is_local
            && depth > 0
            && let Some(bits) = fold::evaluate(function, value, |operand| self.evaluate(operand, depth - 1))
        {
            return Some(bits);
        }
        let question = Comparison::of(function, value, true).map(|question| match is_local {
            true => {
                Comparison { left: self.translate(question.left), right: self.translate(question.right), ..question }
            }
            false => question,
        });
        if let Some(Comparison { predicate, left, right }) = question
            && is_local
            && left != function[value].operands[0]
            // Until uses are repaired, a split phi also stands for its copies, and its operands tell only part of its bits.
            && (function[left].ty == Type::Pointer || self.context.duplicates.is_empty())
            && let Some(truth) = simplify::compare(function, predicate, left, right, self.context)
        {
            return Some(truth.into());
        }
        self.conditions().find_map(|(condition, truth)| {
            if condition == value {
                return Some(truth.into());
            }
            let fact = Comparison::of(function, condition, truth)?;
            match question {
                Some(question) => fact.decides(question, function).map(u128::from),
                None => function
                    .constant_bits(fact.right)
                    .filter(|_| fact.left == value && fact.predicate == Predicate::Equal),
            }
        })
    }

    /// The conditions of the branches that lead to this edge, with the way that each went. What was tested before
    /// the head of a cycle may since have been computed anew.
    fn conditions(&self) -> impl Iterator<Item = (Value, bool)> {
        let function = self.function;
        let step_back = |&(from, _): &(Block, Block)| match function[from].predecessors[..] {
            [only] if self.heads_cycle.get(from) != Some(&true) => Some((only, from)),
            _ => None,
        };
        std::iter::successors(Some((self.from, self.block)), step_back).take(DEPTH_LIMIT).filter_map(|(from, to)| {
            let (terminator, successors) = (&function[function.terminator(from)], &function[from].successors);
            (matches!(terminator.op, Op::Branch(_)) && successors[0] != successors[1])
                .then(|| (terminator.operands[0], successors[0] == to))
        })
    }
}
