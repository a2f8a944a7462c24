//! Leaves in memory the locals that would make a block's phis quadratic.
//!
//! A label that N `goto`s reach, with N variables set on the way, needs N phis of N operands, and as many moves.

use super::partition::{Plan, slot_and_offset};
use crate::Context;
use sancc_ir::{Function, Op};

/// A block with fewer predecessors is never a problem.
const FEWEST_WAYS: usize = 64;
/// How many phi operands one promotion may give a block.
const MOST_OPERANDS: usize = 4096;

pub(super) fn spare(function: &Function, plan: &mut Plan, context: &mut Context) {
    let ways = |block: &sancc_ir::Block| function[*block].predecessors.len();
    let Some(join) = function.layout.iter().copied().max_by_key(ways).filter(|it| ways(it) >= FEWEST_WAYS) else {
        return;
    };
    let dominators = context.dominators(function);
    let (mut is_read_after, mut is_set_before) = (function.slots.side_table(false), function.slots.side_table(false));
    for value in function.instructions() {
        let (op, block) = (function[value].op, function[value].block);
        if let Op::Load(_) | Op::Store(_) = op
            && let Some((slot, _)) = slot_and_offset(function, function.operand(value, 0))
        {
            match (op, dominators.dominates(join, block)) {
                (Op::Load(_), true) => is_read_after[slot] = true,
                (Op::Store(_), false) => is_set_before[slot] |= !dominators.dominates(block, join),
                _ => {}
            }
        }
    }
    let merged =
        function.slots.keys().filter(|&slot| plan.parts[slot].is_some() && is_read_after[slot] && is_set_before[slot]);
    // An interpreter's few registers stay in registers, however many ways there are.
    for slot in Vec::from_iter(merged.skip((MOST_OPERANDS / ways(&join)).max(16))) {
        plan.parts[slot] = None;
    }
}
