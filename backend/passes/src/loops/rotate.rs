//! Loop rotation: copies the test at the top of a loop in front of it, so that the loop tests at the bottom.
//! Each round then takes one jump less, and the body is sure to run once the loop is entered.

use super::{is_exiting, latches, preheader};
use crate::analysis::size_of_block;
use crate::duplicate::can_duplicate;
use crate::{Changed, Context};
use sancc_ir::*;

crate::register_pass!("loop-rotate", Optional, Loop(run));

pub fn run(function: &mut Function, id: LoopId, context: &mut Context) -> Changed {
    let loops = context.loops(function);
    let header = loops.all[id].header;
    let Some(preheader) = preheader(function, &loops, id) else { return Changed::Nothing };
    let size_limit = match () {
        _ if !context.favors_size() || super::hints::has_hints(function, &loops, id) => 16,
        _ if context.has(Attribute::MINIMIZE_SIZE) => 0,
        _ => 4,
    };
    let tests_at_bottom = latches(function, &loops, id).iter().all(|&latch| is_exiting(function, &loops, id, latch));
    let test = function.terminator(header);
    if !matches!(function[test].op, Op::Branch(_))
        || tests_at_bottom
        || !is_exiting(function, &loops, id, header)
        || size_of_block(function, header) > size_limit
        || !can_duplicate(function, header, context.symbols)
    {
        return Changed::Nothing;
    }
    let copy = context.duplicates.copy_region(function, &[header], &[preheader]);
    super::hints::drop_hints(function, &copy);
    context.remark(function, test, || "rotated a loop".into());
    Changed::ControlFlow
}
