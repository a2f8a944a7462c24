//! Widens an `int` counter that indexes memory to 64 bits, which saves extending it in every round.

use crate::analysis::{Induction, SimpleLoop};
use crate::{Changed, Context};
use sancc_ir::{BinaryOp, CastOp, Flags, Function, Instruction, LoopId, Op, Operands, Type, Value};

crate::register_pass!("indvars", Optional, Loop(run));

fn run(function: &mut Function, id: LoopId, context: &mut Context) -> Changed {
    let Some(shape) = SimpleLoop::new(function, id, context) else { return Changed::Nothing };
    let mut changed = false;
    for phi in function.phis(shape.header).filter(|&phi| function[phi].ty == Type::I32).collect::<Vec<_>>() {
        let next = shape.next_of(function, phi);
        let is_step = function[next].op == Op::Binary(BinaryOp::Add) && function.operand(next, 0) == phi;
        let Some(step) = is_step.then(|| function.signed_constant(function.operand(next, 1))).flatten() else {
            continue;
        };
        let extends = |value: Value, narrow: Value| {
            let instruction = &function[value];
            instruction.op == Op::Cast(CastOp::SignExtend)
                && instruction.ty == Type::I64
                && instruction.operands[0] == narrow
        };
        let extensions = shape.instructions(function).filter(|&value| extends(value, phi) || extends(value, next));
        let extensions: Vec<Value> = extensions.collect();
        if !extensions.is_empty() && cannot_wrap(function, &shape, [phi, next], context) {
            context.remark(function, next, || "widened an induction variable".into());
            widen(function, &shape, [phi, next], step, &extensions);
            changed = true;
        }
    }
    Changed::instructions_if(changed)
}

fn cannot_wrap(function: &Function, shape: &SimpleLoop, counter: [Value; 2], context: &Context) -> bool {
    if function[counter[1]].flags.contains(Flags::NO_SIGNED_WRAP) {
        return true;
    }
    // Extending an unset start would spread its poison.
    let mut induction = Induction::new(shape.clone());
    context.may_fold_undefined() && {
        induction.rounds(function);
        counter
            .into_iter()
            .all(|value| induction.extended_recurrence(function, value, true).is_some_and(|it| it.assumptions == 0))
    }
}

fn widen(
    function: &mut Function,
    shape: &SimpleLoop,
    [narrow, narrow_next]: [Value; 2],
    step: i64,
    extensions: &[Value],
) {
    let start = Instruction::new(Op::Cast(CastOp::SignExtend), Type::I64, &[shape.start_of(function, narrow)]);
    let start = function.insert_before_terminator(shape.preheader, start);
    let phi = function.add_phi(shape.header, Type::I64, &[]);

    let (block, step) = (function[narrow_next].block, function.integer(Type::I64, step));
    let position =
        function[block].instructions.iter().position(|&value| value == narrow_next).expect("it is in its block");
    let next = Instruction {
        ty: Type::I64,
        flags: Flags::NO_SIGNED_WRAP,
        operands: Operands::from_slice(&[phi, step]),
        ..function[narrow_next].clone()
    };
    let next = function.insert(block, position, next);
    function[phi].operands = Operands::from_slice(&shape.incoming(start, next));

    for &extension in extensions {
        function.replace(extension, if function[extension].operands[0] == narrow { phi } else { next });
    }
    // What is left of the narrow counter reads the low half of the wide one, which costs nothing.
    let low_half = |wide: Value| Instruction::new(Op::Cast(CastOp::Truncate), Type::I32, &[wide]);
    let low_next = function.insert(block, position + 1, low_half(next));
    let low = function.insert(shape.header, function.first_after_phis(shape.header), low_half(phi));
    function.replace(narrow_next, low_next);
    function.replace(narrow, low);
}
