//! Widens an `int` counter that indexes memory to 64 bits, which saves extending it in every round.

use super::{Counter, counters, preheader};
use crate::{Changed, Context};
use sancc_ir::*;

crate::register_pass!("indvars", Optional, Loop(run));

pub fn run(function: &mut Function, id: LoopId, context: &mut Context) -> Changed {
    let loops = context.loops(function);
    let Some(preheader) = preheader(function, &loops, id) else { return Changed::Nothing };
    let mut changed = false;
    for counter in counters(function, loops.all[id].header, preheader) {
        if function[counter.phi].ty != Type::I32 || !function[counter.next].flags.contains(Flags::NO_SIGNED_WRAP) {
            continue;
        }
        let extends_counter = |&value: &Value| {
            let instruction = &function[value];
            instruction.op == Op::Cast(CastOp::SignExtend)
                && instruction.ty == Type::I64
                && [counter.phi, counter.next].contains(&instruction.operands[0])
        };
        let instructions = loops.all[id].blocks.iter().flat_map(|&block| function[block].instructions.iter().copied());
        let extensions: Vec<Value> = instructions.filter(extends_counter).collect();
        if !extensions.is_empty() {
            context.remark(function, counter.next, || "widened an induction variable".into());
            widen(function, &counter, preheader, &extensions);
            changed = true;
        }
    }
    Changed::instructions_if(changed)
}

fn widen(function: &mut Function, counter: &Counter, preheader: Block, extensions: &[Value]) {
    let header = function[counter.phi].block;
    let start = function.insert_before_terminator(
        preheader,
        Instruction::new(Op::Cast(CastOp::SignExtend), Type::I64, &[counter.start]),
    );
    let phi = function.add_phi(header, Type::I64, &[start, start]);

    let (block, step) = (function[counter.next].block, function.integer(Type::I64, counter.step));
    let position =
        function[block].instructions.iter().position(|&value| value == counter.next).expect("it is in its block");
    let next = Instruction {
        ty: Type::I64,
        flags: Flags::NO_SIGNED_WRAP,
        operands: Operands::from_slice(&[phi, step]),
        ..function[counter.next].clone()
    };
    let next = function.insert(block, position, next);
    let from_latch = 1 - function.predecessor_index(header, preheader);
    function[phi].operands[from_latch] = next;

    for &extension in extensions {
        function.replace(extension, if function[extension].operands[0] == counter.phi { phi } else { next });
    }
    // What is left of the narrow counter reads the low half of the wide one, which costs nothing.
    let low_half = |wide: Value| Instruction::new(Op::Cast(CastOp::Truncate), Type::I32, &[wide]);
    let narrow_next = function.insert(block, position + 1, low_half(next));
    let narrow = function.insert(header, function.first_after_phis(header), low_half(phi));
    function.replace(counter.next, narrow_next);
    function.replace(counter.phi, narrow);
}
