//! Removes every instruction that nothing observable depends on, dead cycles of phis included.
//! It can follow other changes before their commit, and so share it.

use crate::analysis::Effects;
use crate::{Changed, Context, records};
use sancc_ir::*;

crate::register_pass!("dce", Optional, Function(run));

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    let mut is_live = function.values.side_table(false);
    let mut pending: Vec<Value> = Vec::new();
    let mut doubtful = Vec::new();
    // Going backwards, most instructions are known to be live by the time that they are reached.
    for &block in function.layout.iter().rev() {
        for &value in function[block].instructions.iter().rev() {
            let op = function[value].op;
            let is_needed = || {
                op.is_terminator()
                    || op == Op::Intrinsic(Intrinsic::LoopHints)
                    || (!op.is_lifetime_marker() && !Effects::of(function, value, context.symbols).is_removable())
            };
            if !is_live[value] && !is_needed() {
                doubtful.push(value);
                continue;
            }
            is_live[value] = true;
            function[value].operands.iter().for_each(|&operand| is_live[function.resolve(operand)] = true);
        }
    }
    pending.extend(doubtful.iter().filter(|&&value| is_live[value]));
    while let Some(value) = pending.pop() {
        let operands = function[value].operands.iter().map(|&operand| function.resolve(operand));
        pending.extend(operands.filter(|&operand| !std::mem::replace(&mut is_live[operand], true)));
    }

    if function.scope.is_some() {
        doubtful.iter().for_each(|&value| records::look_past_dead_values(function, value, |operand| is_live[operand]));
    }
    let mut changed = false;
    for value in doubtful {
        let stays = match function[value].op {
            Op::DebugValue(_) => true,
            op if op.is_lifetime_marker() || op.is_debug() => {
                let subject = function.operand(value, 0);
                is_live[subject] || matches!(function[subject].op, Op::Parameter(_))
            }
            _ => is_live[value],
        };
        if !stays {
            function.remove(value);
            changed = true;
        }
    }
    Changed::instructions_if(changed)
}
