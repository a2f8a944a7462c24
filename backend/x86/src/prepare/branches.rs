//! Gives each of the conditions of `if (unlikely(a | b))` a branch of its own, as in UBSan's checks that trap.
//!
//! A branch that is never taken costs less than making a byte of each condition and joining the bytes.

use sancc_codegen::prepare::split_branch;
use sancc_ir::*;

/// Conditions may share their parts, so that a small expression has very many leaves.
const MOST_SPLITS: usize = 8;

pub fn split_rare_alternatives(function: &mut Function) {
    let blocks: Vec<Block> =
        function.layout.iter().copied().filter(|&block| either(function, block).is_some()).collect();
    if blocks.is_empty() {
        return;
    }
    let (mut uses, mut placements, mut pending) = (function.use_counts(), Vec::new(), Vec::new());
    for first in blocks {
        let (start, limit) = (placements.len(), placements.len() + MOST_SPLITS);
        pending.push(first);
        while let Some(block) = pending.pop() {
            let Some(condition) = either(function, block).filter(|_| placements.len() < limit) else { continue };
            let parts = [0, 1].map(|index| function.operand(condition, index));
            let rest = split_branch(function, block, parts, 0);
            uses[condition] -= 1;
            match uses[condition] {
                0 => function.remove(condition),
                _ => parts.into_iter().for_each(|part| uses[part] += 1),
            }
            placements.push((rest, block));
            pending.extend([block, rest]);
        }
        // A later split of one block goes in front of an earlier one.
        placements[start..].reverse();
    }
    function.place_blocks(&placements);
    function.commit();
}

/// The condition of the block's unlikely branch, if it is an `or`.
fn either(function: &Function, block: Block) -> Option<Value> {
    let branch = &function[function.terminator(block)];
    let is_rare = matches!(branch.op, Op::Branch(weights) if weights.is_rarely_true());
    let successors = &function[block].successors;
    (is_rare && successors[0] != successors[1] && function[branch.operands[0]].op == Op::Binary(BinaryOp::Or))
        .then(|| branch.operands[0])
}
