//! Unrolls completely a small loop that runs a constant number of times.
//!
//! The loop is peeled once for each round, and the last copy leaves it, so that the original is never entered.

use super::{counters, latches, preheader};
use crate::analysis::{Comparison, size_of_block};
use crate::duplicate::can_duplicate;
use crate::{Changed, Context};
use sancc_ir::*;

crate::register_pass!("loop-unroll", Optional, LoopWithLimit(run, USUAL_SIZE_LIMIT));

const USUAL_SIZE_LIMIT: u32 = 100;

const ROUND_LIMIT: u32 = 32;

/// `size_limit` bounds the unrolled code.
pub fn run(function: &mut Function, id: LoopId, context: &mut Context, size_limit: u32) -> Changed {
    let loops = context.loops(function);
    let Loop { header, ref blocks, is_innermost, .. } = loops.all[id];
    let (Some(mut entering), &[latch]) = (preheader(function, &loops, id), &latches(function, &loops, id)[..]) else {
        return Changed::Nothing;
    };
    let Some(rounds) =
        count_rounds(function, &loops, id, entering, latch).filter(|_| is_innermost && !context.favors_size())
    else {
        return Changed::Nothing;
    };
    let size: u32 = blocks.iter().map(|&block| size_of_block(function, block)).sum();
    // The counter's step, its test and the branch fold away.
    if rounds * size.saturating_sub(3).max(1) > size_limit
        || !blocks.iter().all(|&block| can_duplicate(function, block, context.symbols))
    {
        context.remark_missed(function, function.terminator(latch), || {
            format!("a loop of {rounds} rounds is too large to unroll")
        });
        return Changed::Nothing;
    }
    context.remark(function, function.terminator(latch), || format!("unrolled a loop of {rounds} rounds"));
    let latch_index = blocks.iter().position(|&block| block == latch).expect("the latch is in the loop");
    for round in 1..=rounds {
        let copy = context.duplicates.copy_region(function, blocks, &[entering])[latch_index];
        let next =
            function[copy].successors.iter().copied().find(|&successor| (successor == header) == (round < rounds));
        function.keep_only_successor(copy, next);
        entering = copy;
    }
    Changed::ControlFlow
}

/// How many times the latch is reached, if no other exit is taken first.
fn count_rounds(function: &Function, loops: &Loops, id: LoopId, preheader: Block, latch: Block) -> Option<u32> {
    let (header, branch) = (loops.all[id].header, function.terminator(latch));
    if !matches!(function[branch].op, Op::Branch(_)) || !super::is_exiting(function, loops, id, latch) {
        return None;
    }
    let goes_on = Comparison::of(function, function[branch].operands[0], function[latch].successors[0] == header)?;
    let counter = counters(function, header, preheader)
        .into_iter()
        .find(|counter| [counter.phi, counter.next].contains(&goes_on.left))?;
    let (ty, start, bound) =
        (function[counter.phi].ty, function.constant_bits(counter.start)?, function.constant_bits(goes_on.right)?);
    (1..=ROUND_LIMIT).find(|&round| {
        let steps = i128::from(round) - i128::from(goes_on.left == counter.phi);
        !goes_on.predicate.evaluate(
            ty,
            start.wrapping_add((steps * i128::from(counter.step)) as u128) & ty.mask(),
            bound,
        )
    })
}
