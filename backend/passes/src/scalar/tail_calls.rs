//! Marks the calls that may become jumps, and copies a shared return up to each so that it follows directly.

use crate::analysis::for_each_escape;
use crate::{Changed, Context};
use sancc_ir::*;

crate::register_pass!("tail-calls", Optional, Function(run));

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    // A sanitizer's report should show every frame.
    let wants_frames = Attribute::NO_TAIL_CALLS | Attribute::REALIGN_STACK | Attribute::MAY_REPORT;
    if context.has(wants_frames) {
        return Changed::Nothing;
    }
    let mut candidates: Vec<(Block, Value)> = Vec::new();
    for &exit in function.layout.iter().filter(|&&block| function[function.terminator(block)].op == Op::Return) {
        let result = function[function.terminator(exit)].operands.first().copied();
        candidates.extend(final_call(function, exit, result).map(|call| (exit, call)));
        if from_the_end(function, exit).count() > 1 {
            continue;
        }
        // Last first, which is the order in which edges are cheap to remove.
        for (index, &block) in function[exit].predecessors.iter().enumerate().rev() {
            let through_phi = |value: Value| match function[value].op {
                Op::Phi if function[value].block == exit => function[value].operands[index],
                _ => value,
            };
            if function[function.terminator(block)].op == Op::Jump {
                candidates.extend(final_call(function, block, result.map(through_phi)).map(|call| (block, call)));
            }
        }
    }
    if candidates.is_empty() || exposes_frame(function) || function.calls_returns_twice(context.symbols) {
        return Changed::Nothing;
    }
    for &(block, call) in &candidates {
        function[call].flags |= Flags::TAIL;
        context.remark(function, call, || "marked a tail call".into());
        let position = function[block].instructions.iter().rposition(|&value| value == call).unwrap_or(0);
        let terminator = function.terminator(block);
        for trailing in
            function[block].instructions.clone().into_iter().skip(position + 1).filter(|&value| value != terminator)
        {
            function.remove(trailing);
        }
        function.keep_only_successor(block, None);
        function[terminator].op = Op::Return;
        function[terminator].operands = function.signature.results.iter().map(|_| call).collect();
    }
    Changed::ControlFlow
}

/// The block's last instructions, from the terminator back, less those that make no code.
fn from_the_end(function: &Function, block: Block) -> impl Iterator<Item = Value> {
    let is_silent = |op: Op| op.is_debug() || op == Op::Intrinsic(Intrinsic::LifetimeEnd) || op == Op::Phi;
    function[block].instructions.iter().rev().copied().filter(move |&value| !is_silent(function[value].op))
}

/// The call that the block ends with, if returning `result` after it is to return what it returns.
fn final_call(function: &Function, block: Block, result: Option<Value>) -> Option<Value> {
    let call = from_the_end(function, block).nth(1)?;
    let Op::Call(signature) = function[call].op else { return None };
    let passes_result = match (&function.signature.results[..], &function.signatures[signature].results[..]) {
        // A result in memory is returned in `rax` too, and an unused one must leave the x87 stack.
        ([], callees) => {
            let returns_in_memory = function
                .signature
                .parameters
                .first()
                .is_some_and(|first| matches!(first.passing, Passing::StructReturn { .. }));
            !returns_in_memory && callees.iter().all(|each| each.ty != Type::F80)
        }
        ([own], [callees]) => own.passing == callees.passing && result == Some(call),
        _ => false,
    };
    passes_result.then_some(call)
}

fn exposes_frame(function: &Function) -> bool {
    let mut is_exposed = function.signature.variadic_from.is_some();
    for_each_escape(function, |object| {
        is_exposed |= match function[object].op {
            Op::Parameter(index) => {
                matches!(function.signature.parameters[index as usize].passing, Passing::ByValue { .. })
            }
            op => matches!(op, Op::Slot(_) | Op::DynamicAlloca(_) | Op::Intrinsic(Intrinsic::FrameAddress)),
        }
    });
    is_exposed
}
