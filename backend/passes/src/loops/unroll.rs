//! Unrolls completely a small loop that runs a constant number of times, or a larger one whose pragma asks for it.
//!
//! The loop is peeled once for each round, and the last copy leaves it, so that the original is never entered.

use super::hints::{drop_hints, hints_of};
use super::size_if_copyable;
use crate::analysis::{Induction, SimpleLoop};
use crate::{Changed, Context};
use sancc_ir::{Block, Function, LoopId};
use sancc_options::Wish;

crate::register_pass!("loop-unroll", Optional, LoopWithLimit(run, USUAL_SIZE_LIMIT));

const USUAL_SIZE_LIMIT: u32 = 100;
const ROUND_LIMIT: u64 = 32;
/// What a pragma can ask for.
pub const HINTED_SIZE_LIMIT: u32 = 1 << 15;
pub const MOST_HINTED_BLOCKS: usize = 512;

/// `size_limit` bounds the unrolled code.
fn run(function: &mut Function, id: LoopId, context: &mut Context, size_limit: u32) -> Changed {
    let Some(shape) = SimpleLoop::new(function, id, context).filter(|shape| shape.exit.is_some()) else {
        return Changed::Nothing;
    };
    let hints = hints_of(function, &shape);
    let (size_limit, round_limit) = match hints.unroll {
        Wish::Always if shape.blocks().len() <= MOST_HINTED_BLOCKS => {
            (HINTED_SIZE_LIMIT, if hints.unroll_count == 0 { u16::MAX } else { hints.unroll_count }.into())
        }
        Wish::Always | Wish::Never => return Changed::Nothing,
        _ if !shape.loops.all[id].is_innermost || hints.vectorize == Wish::Always => return Changed::Nothing,
        Wish::WhereItPays => (size_limit.max(USUAL_SIZE_LIMIT), ROUND_LIMIT),
        Wish::None if size_limit == 0 || context.favors_size() => return Changed::Nothing,
        // The innermost of three runs often enough to be worth more.
        Wish::None if shape.loops.depth(shape.header) > 2 => (2 * size_limit, ROUND_LIMIT),
        Wish::None => (size_limit, ROUND_LIMIT),
    };
    let counted = Induction::new(shape.clone()).rounds(function).filter(|rounds| rounds.assumptions == 0);
    let Some(last) = counted.and_then(|rounds| rounds.constant_last()).filter(|&last| last < round_limit) else {
        return Changed::Nothing;
    };
    let (rounds, branch) = (last as u32 + 1, function.terminator(shape.latch));
    // The counter's step, its test and the branch fold away.
    if rounds > size_limit || size_if_copyable(function, &shape, context.symbols, size_limit / rounds + 3).is_none() {
        context.remark_missed(function, branch, || format!("a loop of {rounds} rounds is too large to unroll"));
        return Changed::Nothing;
    }
    context.remark(function, branch, || format!("unrolled a loop of {rounds} rounds"));
    let own: Vec<Block> = shape.blocks().iter().copied().filter(|&block| shape.loops.of(block) == id).collect();
    drop_hints(function, &own);
    let (blocks, mut entering) = (shape.blocks(), shape.preheader);
    let latch_index = blocks.iter().position(|&block| block == shape.latch).expect("the latch is in the loop");
    for round in 1..=rounds {
        let copy = context.duplicates.copy_region(function, blocks, &[entering])[latch_index];
        function.keep_only_successor(copy, if round < rounds { Some(shape.header) } else { shape.exit });
        entering = copy;
    }
    Changed::ControlFlow
}
