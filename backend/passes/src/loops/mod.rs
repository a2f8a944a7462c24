//! Loop passes, and the shape that the loop pass manager gives each loop before they run.

pub mod indvars;
pub mod licm;
pub mod rotate;
pub mod unroll;

use crate::{Changed, Context};
use sancc_ir::*;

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
pub fn add_preheaders(function: &mut Function, context: &mut Context) -> bool {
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

/// A phi of the header that goes up or down by a constant each time round.
struct Counter {
    phi: Value,
    start: Value,
    next: Value,
    step: i64,
}

fn counters(function: &Function, header: Block, preheader: Block) -> Vec<Counter> {
    let from_outside = function.predecessor_index(header, preheader);
    let counter = |phi: Value| {
        let [first, second] = function[phi].operands[..] else { return None };
        let (start, next) = if from_outside == 0 { (first, second) } else { (second, first) };
        let is_step = function[next].op == Op::Binary(BinaryOp::Add) && function[next].operands[0] == phi;
        Some(Counter {
            phi,
            start,
            next,
            step: function.signed_constant(*function[next].operands.get(1).filter(|_| is_step)?)?,
        })
    };
    function.phis(header).filter_map(counter).collect()
}
