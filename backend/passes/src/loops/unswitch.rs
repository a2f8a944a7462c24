//! Unswitching: a small loop that branches on something which it does not change becomes one loop for each outcome.

use super::{Guard, size_if_copyable};
use crate::analysis::{Induction, SimpleLoop};
use crate::{Changed, Context};
use sancc_ir::{Attribute, Block, Function, LoopId, Op};

crate::register_pass!("loop-unswitch", Optional, LoopWithLimit(run, USUAL_SIZE_LIMIT));

const USUAL_SIZE_LIMIT: u32 = 30;

fn run(function: &mut Function, id: LoopId, context: &mut Context, size_limit: u32) -> Changed {
    // A test of an unset value must not come before its check.
    let keeps_branches = Attribute::OPTIMIZE_FOR_FUZZING | Attribute::NO_SIMPLIFY_CFG | Attribute::WATCHES_VALUES;
    if context.has(keeps_branches) || context.favors_size() || !context.may_speculate() {
        return Changed::Nothing;
    }
    let Some(shape) = SimpleLoop::innermost(function, id, context) else { return Changed::Nothing };
    // Beside a call, a branch that always goes one way costs next to nothing.
    if shape.blocks().len() == 1
        || size_if_copyable(function, &shape, context.symbols, size_limit).is_none()
        || shape
            .instructions(function)
            .any(|value| matches!(function[value].op, Op::Call(_)) || function[value].op.is_report())
    {
        return Changed::Nothing;
    }
    let mut induction = Induction::new(shape.clone());
    let is_fixed = |&block: &Block| {
        let branch = function.terminator(block);
        matches!(function[branch].op, Op::Branch(_))
            && shape.runs_every_round(block)
            && block != shape.latch
            && induction.is_fixed(function, function.operand(branch, 0))
    };
    let Some(position) = shape.blocks().iter().position(is_fixed) else { return Changed::Nothing };
    let (block, branch) = (shape.blocks()[position], function.terminator(shape.blocks()[position]));
    context.remark(function, branch, || "unswitched a loop".into());
    let (op, condition) = (function[branch].op, function.operand(branch, 0));
    let mut guard = Guard::new(function, &shape);
    let (condition, if_true) = (guard.expander.value(&mut guard.builder, condition), guard.builder.create_block());
    guard.builder.terminate(op, &[condition], &[if_true, guard.otherwise]);
    guard.builder.start_block(if_true);
    let copy = guard.copy_loop(context)[position];
    function.keep_only_successor(copy, Some(function[copy].successors[0]));
    function.keep_only_successor(block, Some(function[block].successors[1]));
    Changed::ControlFlow
}
