//! Unrolls a loop a few times over, so that its test and its jump are paid for less often.
//!
//! Where the rounds can be counted, a loop of copies without tests runs as often as it fits, and the original runs the
//! rest. Otherwise, and only for a pragma, each copy keeps its test.

use super::unroll::{HINTED_SIZE_LIMIT, MOST_HINTED_BLOCKS};
use super::{Guard, hints_of, set_hints, size_if_copyable};
use crate::analysis::{Effects, Induction, Rounds, SimpleLoop};
use crate::duplicate::close_loop;
use crate::{Changed, Context};
use sancc_ir::{Attribute, BinaryOp, Block, Builder, Function, LoopId, Op, Predicate, Type, Value};
use sancc_options::{LoopHints, Wish};

crate::register_pass!("loop-unroll-partly", Optional, LoopWithLimit(run, USUAL_SIZE_LIMIT));

/// For all the copies together.
const USUAL_SIZE_LIMIT: u32 = 40;
const USUAL_COPIES: u32 = 4;

fn run(function: &mut Function, id: LoopId, context: &mut Context, size_limit: u32) -> Changed {
    let Some(shape) = SimpleLoop::new(function, id, context) else { return Changed::Nothing };
    let (hints, branch) = (hints_of(function, &shape), function.terminator(shape.latch));
    let copies = match hints.unroll {
        Wish::Never => None,
        Wish::Always => {
            let copies = hinted_copies(function, &shape, hints, context);
            if let Err(reason) = copies {
                context.warn_of_failure(function, branch, &format!("loop not unrolled: {reason}"));
                set_hints(function, &shape, LoopHints { unroll: Wish::Never, ..hints });
                return Changed::Instructions;
            }
            copies.ok()
        }
        Wish::WhereItPays => paying_copies(function, &shape, size_limit.max(USUAL_SIZE_LIMIT), context),
        Wish::None if size_limit == 0 || context.favors_size() => None,
        Wish::None => paying_copies(function, &shape, size_limit, context),
    };
    let Some(copies) = copies else { return Changed::Nothing };
    let mut induction = Induction::new(shape.clone());
    // A verifier would not follow a count, and an unset one must not be tested before its check.
    let may_count = context.may_speculate() && context.may_fold_undefined() && shape.leaves_only_at_latch(function);
    let rounds = may_count.then(|| induction.rounds(function)).flatten();
    let is_long =
        rounds.as_ref().is_some_and(|rounds| rounds.constant_last().is_none_or(|last| last >= (2 * copies).into()));
    if !is_long && hints.unroll != Wish::Always {
        return Changed::Nothing;
    }
    context.remark(function, branch, || format!("unrolled a loop {copies} times"));
    set_hints(function, &shape, LoopHints::FINISHED);
    match rounds {
        Some(rounds) => unroll_counted(function, &induction, &rounds, copies, context),
        None => {
            let (first, last) = copy_rounds(function, &shape, shape.preheader, copies, true, context);
            close_loop(function, shape.header, first, last);
        }
    }
    Changed::ControlFlow
}

fn hinted_copies(
    function: &Function,
    shape: &SimpleLoop,
    hints: LoopHints,
    context: &Context,
) -> Result<u32, &'static str> {
    if hints.unrolls_only_fully {
        return Err("its rounds are not a constant number, or are too many");
    }
    let copies = if hints.unroll_count == 0 { USUAL_COPIES } else { hints.unroll_count.into() };
    let size = size_if_copyable(function, shape, context.symbols, HINTED_SIZE_LIMIT / copies);
    let fits = size.is_some() && shape.blocks().len() <= MOST_HINTED_BLOCKS && copies <= HINTED_SIZE_LIMIT;
    if fits { Ok(copies) } else { Err("it is too large, or holds what cannot be copied") }
}

/// Only a short loop without branches spends much of its time going round.
fn paying_copies(function: &Function, shape: &SimpleLoop, size_limit: u32, context: &Context) -> Option<u32> {
    if !shape.loops.all[shape.id].is_innermost
        || context.has(Attribute::OPTIMIZE_FOR_FUZZING)
        || !context.may_speculate()
    {
        return None;
    }
    size_if_copyable(function, shape, context.symbols, size_limit / USUAL_COPIES)?;
    let is_plain = |value: Value| match function[value].op {
        Op::Branch(_) => function[value].block == shape.latch,
        Op::Binary(op) => !op.is_division() && op != BinaryOp::FloatDivide,
        Op::Call(_) | Op::Switch(_) => false,
        _ => !Effects::of(function, value, context.symbols).is_observable,
    };
    let weights = function.edge_weights(shape.latch, usize::from(function[shape.latch].successors[0] != shape.header));
    let is_known_short = u64::from(weights.if_true) < u64::from(2 * USUAL_COPIES) * u64::from(weights.if_false);
    (!is_known_short && shape.instructions(function).all(is_plain)).then_some(USUAL_COPIES)
}

/// Gives the first copy's header and the last one's latch, which leads to the original header.
fn copy_rounds(
    function: &mut Function,
    shape: &SimpleLoop,
    mut entering: Block,
    copies: u32,
    keeps_tests: bool,
    context: &mut Context,
) -> (Block, Block) {
    let latch_index = shape.blocks().iter().position(|&block| block == shape.latch).expect("the latch is in the loop");
    let mut first = None;
    for copy in 1..=copies {
        let blocks = context.duplicates.copy_region(function, shape.blocks(), &[entering]);
        entering = blocks[latch_index];
        first.get_or_insert(blocks[0]);
        if copy < copies && !keeps_tests {
            function.keep_only_successor(entering, Some(shape.header));
        }
    }
    (first.expect("there is a copy"), entering)
}

fn unroll_counted(function: &mut Function, induction: &Induction, rounds: &Rounds, copies: u32, context: &mut Context) {
    let shape = &induction.shape;
    let mut guard = Guard::new(function, shape);
    let last = guard.require_rounds(induction, rounds, copies.into());
    let total = guard.integer(&last.offset(1));
    let turns = guard.builder.binary_with_constant(BinaryOp::UnsignedDivide, total, copies.into());
    let entering = guard.enter_loop();
    let function = guard.finish(context);
    let (header, latch) = copy_rounds(function, shape, entering, copies, false, context);

    // The last copy's test moves behind the new loop, where it decides whether any rounds are left.
    let after = function.split_block(latch, function[latch].instructions.len() - 1);
    function.layout.push(after);
    context.duplicates.place(after, latch);
    let from_after = function.predecessor_index(shape.header, after);
    for (phi, twin) in function.phis(shape.header).zip(function.phis(header)).collect::<Vec<_>>() {
        let next = function[phi].operands[from_after];
        function[twin].operands.push(next);
    }
    let left = function.add_phi(header, Type::I64, &[turns]);
    let mut builder = Builder::new(function, latch);
    builder.location = builder[builder.terminator(after)].location;
    let fewer = builder.binary_with_constant(BinaryOp::Add, left, -1);
    builder[left].operands.push(fewer);
    let goes_on = builder.compare_with_constant(Predicate::NotEqual, fewer, 0);
    builder.branch(goes_on, header, after);
}
