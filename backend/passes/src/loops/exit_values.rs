//! Takes out of a loop the counters that only the code after it reads, and gives that code their closed forms.

use super::before_terminator;
use crate::analysis::{Expander, Induction, SimpleLoop};
use crate::{Changed, Context};
use sancc_ir::{BinaryOp, Function, LoopId, Op, Value};

crate::register_pass!("loop-exit-values", Optional, Loop(run));

const MOST_PHIS: usize = 8;

fn run(function: &mut Function, id: LoopId, context: &mut Context) -> Changed {
    if !context.may_fold_undefined() || !context.may_speculate() {
        return Changed::Nothing;
    }
    let Some(shape) = SimpleLoop::innermost(function, id, context) else { return Changed::Nothing };
    let is_idle = |&phi: &Value| {
        let next = shape.next_of(function, phi);
        let uses = |user: Value| function[user].operands.iter().any(|&operand| operand == phi || operand == next);
        matches!(function[next].op, Op::PointerAdd | Op::Binary(BinaryOp::Add | BinaryOp::Subtract))
            && function[next].operands.contains(&phi)
            && shape.instructions(function).all(|user| user == phi || user == next || !uses(user))
    };
    let idle: Vec<Value> = function.phis(shape.header).take(MOST_PHIS).filter(is_idle).collect();
    if idle.is_empty() || !shape.leaves_only_at_latch(function) {
        return Changed::Nothing;
    }
    let mut induction = Induction::new(shape.clone());
    let Some(rounds) = induction.rounds(function).filter(|rounds| rounds.assumptions == 0) else {
        return Changed::Nothing;
    };
    let leaving = context.values_leaving_loops(function);
    let values = idle.into_iter().flat_map(|phi| [phi, shape.next_of(function, phi)]);
    let forms: Vec<_> = (values.filter(|&value| leaving.get(value) == Some(&true)))
        .filter_map(|value| Some((value, induction.recurrence(function, value).filter(|form| form.assumptions == 0)?)))
        .collect();
    let Some(exit) = shape.exit.filter(|_| !forms.is_empty()) else { return Changed::Nothing };
    let after = function.split_edge(shape.latch, exit);
    context.duplicates.place(after, shape.latch);
    before_terminator(function, shape.preheader, |builder| {
        let mut expander = Expander::new(Some(shape.clone()));
        let last = expander.last_round(builder, &rounds);
        for (value, form) in &forms {
            context.remark(builder, *value, || "computed a counter's last value outside its loop".into());
            let sum = expander.in_round(builder, form, last);
            let closed = expander.of_type(builder, &sum, builder[*value].ty);
            context.duplicates.define(builder, *value, after, closed);
        }
    });
    Changed::ControlFlow
}
