//! Loop passes, and the shape that the loop pass manager gives each loop before they run.

mod bit_counts;
mod carry;
mod delete;
mod exit_values;
mod guard;
pub(crate) mod hints;
mod idioms;
mod indvars;
mod licm;
mod promote;
mod reduce;
mod rotate;
mod streams;
mod unmet_hints;
mod unroll;
mod unroll_partly;
mod unswitch;

pub use guard::Guard;
pub use hints::{hints_of, set_hints};
pub use streams::Stream;

use crate::analysis::{SimpleLoop, size_of_block};
use crate::duplicate::{can_duplicate, can_duplicate_on_request};
use crate::{Changed, Context};
use sancc_ir::*;
use sancc_options::Wish;

/// The one block outside the loop that leads to it, and only to it. A loop that a computed goto enters has none.
fn preheader(function: &Function, loops: &Loops, id: LoopId) -> Option<Block> {
    let mut entering = function[loops.all[id].header].predecessors.iter().filter(|&&block| !loops.contains(id, block));
    let only = *entering.next().filter(|_| entering.next().is_none())?;
    (function[function.terminator(only)].op == Op::Jump).then_some(only)
}

fn latches(function: &Function, loops: &Loops, id: LoopId) -> Blocks {
    function[loops.all[id].header].predecessors.iter().copied().filter(|&block| loops.contains(id, block)).collect()
}

fn is_exiting(function: &Function, loops: &Loops, id: LoopId, block: Block) -> bool {
    function[block].successors.iter().any(|&successor| !loops.contains(id, successor))
}

/// Says whether any loop needed one.
pub(crate) fn add_preheaders(function: &mut Function, context: &mut Context) -> bool {
    let pruned = context.prune(function);
    let loops = context.loops(function);
    let mut placements = Vec::new();
    for (id, each) in loops.all.iter() {
        let entering: Blocks =
            function[each.header].predecessors.iter().copied().filter(|&block| !loops.contains(id, block)).collect();
        if preheader(function, &loops, id).is_none() && entering.iter().all(|&block| function.can_redirect_from(block))
        {
            placements.push((function.merge_edges(each.header, &entering), entering[0]));
        }
    }
    if !placements.is_empty() {
        function.place_blocks(&placements);
        context.settle(function, Changed::ControlFlow);
    }
    !placements.is_empty() || pruned != Changed::Nothing
}

/// Gives a builder that puts instructions at the end of a block, before its terminator.
fn before_terminator<T>(function: &mut Function, block: Block, build: impl FnOnce(&mut Builder) -> T) -> T {
    let terminator = function[block].instructions.pop().expect("a block ends in a terminator");
    let mut builder = Builder::new(function, block);
    builder.location = builder[terminator].location;
    let built = build(&mut builder);
    builder.keep(terminator);
    built
}

/// Its size, if it can be copied and that is within the limit.
pub fn size_if_copyable(function: &Function, shape: &SimpleLoop, symbols: &Symbols, limit: u32) -> Option<u32> {
    let mut total = 0;
    for &block in shape.blocks() {
        total += size_of_block(function, block);
        let is_requested =
            || hints_of(function, shape).unroll == Wish::Always && can_duplicate_on_request(function, block, symbols);
        if total > limit || !(can_duplicate(function, block, symbols) || is_requested()) {
            return None;
        }
    }
    Some(total)
}
