//! Warns of the pragmas that no pass has answered, either by meeting them or with a warning of its own.

use super::hints::{MARKER, hints_at};
use crate::{Changed, Context};
use sancc_ir::{Block, Function, Loops, Value};
use sancc_options::Wish;

crate::register_pass!("unmet-loop-hints", Optional, Function(run));

fn run(function: &mut Function, context: &mut Context) -> Changed {
    let markers: Vec<Value> = function.instructions().filter(|&value| function[value].op == MARKER).collect();
    for (position, &marker) in markers.iter().enumerate() {
        let (hints, block) = (hints_at(function, marker), function[marker].block);
        let wishes = [(hints.vectorize, "vectorized"), (hints.unroll, "unrolled")];
        for (_, verb) in wishes.into_iter().filter(|wish| wish.0 == Wish::Always) {
            let loops = context.loops(function);
            let id = loops.of(block);
            let is_first = markers[..position].iter().all(|&other| loops.of(function[other].block) != id);
            let reason = match is_in_loop_with_two_entries(function, &loops, block) {
                true => "a jump enters it in the middle",
                false if id.is_some() && is_first => "it has a shape that this level does not change",
                // Its loop proved to run only once.
                false => continue,
            };
            context.warn_of_failure(function, marker, &format!("loop not {verb}: {reason}"));
        }
    }
    Changed::Nothing
}

/// Whether the block can come back to itself other than by the header of a loop around it.
fn is_in_loop_with_two_entries(function: &Function, loops: &Loops, start: Block) -> bool {
    let (mut seen, mut pending) = (function.blocks.side_table(false), vec![start]);
    while let Some(block) = pending.pop() {
        for &next in &function[block].successors {
            let id = loops.of(next);
            if id.is_some() && loops.all[id].header == next && loops.contains(id, start) {
                continue;
            }
            if next == start {
                return true;
            }
            pending.extend((!std::mem::replace(&mut seen[next], true)).then_some(next));
        }
    }
    false
}
