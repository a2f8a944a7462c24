//! Delays the step of a loop variable until its result is needed.
//!
//! In `*p++` the step comes before the load, and so the old and new pointers would need a register each.

use sancc_ir::*;
use smallvec::SmallVec;

const MOST_DELAYED: usize = 8;

pub fn sink_steps(function: &mut Function) {
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let mut instructions = std::mem::take(&mut function[block].instructions);
        let mut delayed: SmallVec<[Value; MOST_DELAYED]> = SmallVec::new();
        let mut placed = 0;
        for index in 0..instructions.len() {
            let value = instructions[index];
            let instruction = &function[value];
            let is_step = matches!(instruction.op, Op::PointerAdd | Op::Binary(BinaryOp::Add))
                && function[instruction.operands[0]].op == Op::Phi
                && function.signed_constant(instruction.operands[1]).is_some();
            if is_step && delayed.len() < MOST_DELAYED {
                delayed.push(value);
                continue;
            }
            let mut rest = instructions[index + 1..].iter().filter(|&&next| !function[next].op.is_debug());
            let is_last_before_terminator = !delayed.is_empty() && !instruction.op.is_debug() && rest.nth(1).is_none();
            let mut place = |value: Value| {
                instructions[placed] = value;
                placed += 1;
            };
            if !delayed.is_empty() && !instruction.op.is_debug() {
                let is_barrier = instruction.op.is_terminator() || matches!(instruction.op, Op::Call(_));
                // The step that a branch tests comes last, so that its flags can serve.
                if matches!(instruction.op, Op::Compare(_)) && is_last_before_terminator {
                    delayed.retain(|step| (!instruction.operands.contains(step)).then(|| place(*step)).is_none());
                }
                delayed.retain(|step| {
                    let is_due = is_barrier || instruction.operands.contains(step);
                    is_due.then(|| place(*step)).is_none()
                });
            }
            place(value);
        }
        function[block].instructions = instructions;
    }
}
