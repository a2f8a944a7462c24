//! Deletes a loop that has no effects and a known number of rounds.
//!
//! The phis take their closed forms for the last round, and only that round stays. What it computes is all that the
//! code after the loop can see.

use super::hints::{drop_hints, hints_of, set_hints};
use super::{before_terminator, bit_counts};
use crate::analysis::{Effects, Expander, Induction, Recurrence, SimpleLoop};
use crate::{Changed, Context};
use rustc_hash::FxHashSet;
use sancc_ir::{BinaryOp, Function, LoopId, Op, Value};
use sancc_options::LoopHints;

crate::register_pass!("loop-deletion", Optional, Loop(run));

fn run(function: &mut Function, id: LoopId, context: &mut Context) -> Changed {
    SimpleLoop::innermost(function, id, context).map_or(Changed::Nothing, |shape| delete(function, &shape, context))
}

pub(super) fn delete(function: &mut Function, shape: &SimpleLoop, context: &mut Context) -> Changed {
    let is_idle = |value: Value| {
        function[value].op.is_lifetime_marker() || Effects::of(function, value, context.symbols).is_removable()
    };
    // A closed form does not have the shadow that the steps would give, and a verifier follows none.
    if !context.may_fold_undefined()
        || !context.may_speculate()
        || !shape.instructions(function).all(is_idle)
        || !shape.leaves_only_at_latch(function)
    {
        return Changed::Nothing;
    }
    let (needed, mut induction) = (needed_values(function, shape, context), Induction::new(shape.clone()));
    let counted = induction.rounds(function);
    let phis: Vec<Value> = function.phis(shape.header).collect();
    let forms: Vec<(Value, Recurrence)> =
        phis.iter().filter_map(|&phi| Some((phi, induction.recurrence(function, phi)?))).collect();
    if phis.iter().any(|phi| needed.contains(phi) && !forms.iter().any(|form| form.0 == *phi)) {
        return Changed::Nothing;
    }
    let assumptions =
        forms.iter().fold(counted.as_ref().map_or(0, |it| it.assumptions), |all, form| all | form.1.assumptions);
    let bit_count = counted.is_none().then(|| bit_counts::recognize(function, shape)).flatten();
    let can_skip_ahead =
        counted.is_some() && forms.len() == phis.len() && hints_of(function, shape) != LoopHints::FINISHED;
    if (counted.is_none() && bit_count.is_none()) || (assumptions != 0 && !can_skip_ahead) {
        return Changed::Nothing;
    }
    before_terminator(function, shape.preheader, |builder| {
        let mut expander = Expander::new(Some(shape.clone()));
        let last = match (&counted, &bit_count) {
            (Some(rounds), _) => expander.last_round(builder, rounds),
            (None, count) => count.as_ref().expect("the rounds are known in one way").last_round(builder),
        };
        let tests: Vec<Value> = induction.assumed(assumptions).map(|each| expander.test(builder, each, last)).collect();
        let holds = tests.into_iter().reduce(|all, test| builder.binary(BinaryOp::And, all, test));
        for (phi, form) in &forms {
            let sum = expander.in_round(builder, form, last);
            let closed = expander.of_type(builder, &sum, builder[*phi].ty);
            let usual = shape.start_of(builder, *phi);
            let start = holds.map_or(closed, |holds| builder.select(holds, closed, usual));
            shape.set_start(builder, *phi, start);
        }
    });
    let branch = function.terminator(shape.latch);
    if assumptions != 0 {
        context.remark(function, branch, || "made a loop start at its last round, unless its counter wraps".into());
        set_hints(function, shape, LoopHints::FINISHED);
        return Changed::Instructions;
    }
    context.remark(function, branch, || "deleted a loop".into());
    function.keep_only_successor(shape.latch, shape.exit);
    drop_hints(function, shape.blocks());
    let is_dead = |&value: &Value| {
        let op = function[value].op;
        !needed.contains(&value) && !op.is_terminator() && !op.is_lifetime_marker()
    };
    shape
        .instructions(function)
        .filter(is_dead)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|value| function.remove(value));
    for phi in function.phis(shape.header).collect::<Vec<_>>() {
        function.replace(phi, function[phi].operands[0]);
    }
    Changed::ControlFlow
}

/// What the last round must compute, if the header's phis are given.
fn needed_values(function: &Function, shape: &SimpleLoop, context: &mut Context) -> FxHashSet<Value> {
    let (leaving, test) = (context.values_leaving_loops(function), function.terminator(shape.latch));
    let is_root =
        |&value: &Value| leaving.get(value) == Some(&true) || (function[value].op.is_terminator() && value != test);
    let (mut pending, mut needed): (Vec<Value>, _) =
        (shape.instructions(function).filter(is_root).collect(), FxHashSet::default());
    while let Some(value) = pending.pop() {
        let is_given = function[value].op == Op::Phi && function[value].block == shape.header;
        if shape.defines(function, value) && needed.insert(value) && !is_given {
            pending.extend(function[value].operands.iter().map(|&operand| function.resolve(operand)));
        }
    }
    needed
}
