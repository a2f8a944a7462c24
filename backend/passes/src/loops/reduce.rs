//! Strength reduction: an address that moves evenly is no longer worked out afresh in each round.
//!
//! It becomes a base from before the loop and the loop's own counter, where an addressing mode can scale that, and
//! otherwise a pointer that the loop steps along.

use super::before_terminator;
use crate::analysis::{Expander, Induction, Recurrence, SimpleLoop, Sum};
use crate::{Changed, Context};
use rustc_hash::FxHashSet;
use sancc_ir::{BinaryOp, CastOp, Function, Instruction, LoopId, Op, Operands, Traits, Type, Value};

crate::register_pass!("loop-reduce", Optional, Loop(run));

/// Each takes a register.
const MOST_BASES: usize = 6;

/// Addresses that differ by constants.
struct Family {
    start: Sum,
    step: Sum,
    members: Vec<(Value, i64)>,
}

/// A phi, whether it is extended with its sign, and what it then is.
type Counter = (Value, bool, Recurrence);

fn run(function: &mut Function, id: LoopId, context: &mut Context) -> Changed {
    // The old address would stay for the sake of its check, and a verifier must see how an index was bounded.
    if !context.may_fold_undefined() || !context.may_speculate() || context.favors_size() {
        return Changed::Nothing;
    }
    let Some(shape) = SimpleLoop::innermost(function, id, context) else { return Changed::Nothing };
    let is_costly = |&access: &Value| {
        let is_access = matches!(function[access].op, Op::Load(_) | Op::Store(_))
            || matches!(function[access].op, Op::Check(check) if check.kind.watches_memory());
        is_access
            && shape.runs_every_round(function[access].block)
            && !is_addressing_mode(function, &shape, function.operand(access, 0))
    };
    let accesses: Vec<Value> = shape.instructions(function).filter(is_costly).collect();
    if accesses.is_empty() || shape.instructions(function).any(|value| matches!(function[value].op, Op::Call(_))) {
        return Changed::Nothing;
    }
    let mut induction = Induction::new(shape.clone());
    induction.rounds(function);
    let families = families(function, &accesses, &mut induction);
    if families.is_empty() {
        return Changed::Nothing;
    }
    let views = function
        .phis(shape.header)
        .filter(|&phi| function[phi].ty.is_integer())
        .flat_map(|phi| [(phi, true), (phi, false)]);
    let exact = |(phi, is_signed): (Value, bool)| {
        let wide = induction.extended_recurrence(function, phi, is_signed)?;
        (wide.assumptions == 0).then_some((phi, is_signed, wide))
    };
    let counters: Vec<Counter> = views.filter_map(exact).collect();
    let (mut expander, leaving) = (Expander::new(Some(shape.clone())), context.values_leaving_loops(function));
    for family in families {
        context.remark(function, family.members[0].0, || "reduced the strength of an address".into());
        let pointer = make_pointer(function, &shape, &family, &counters, &mut expander);
        for (access, offset) in family.members {
            let offset = function.integer(Type::I64, offset);
            let moved = match pointer {
                (base, Some(index)) => add_before(function, access, base, index),
                (pointer, None) => pointer,
            };
            function[access].operands[0] = add_before(function, access, moved, offset);
        }
    }
    // What is left decides whether the loop is worth unrolling.
    let all: Vec<Value> = shape.instructions(function).collect();
    let phis = function.phis(shape.header).flat_map(|phi| function[phi].operands.iter().copied());
    let mut used: FxHashSet<Value> = phis.collect();
    for value in all.into_iter().rev() {
        if function[value].op.is_pure()
            && !function[value].op.has(Traits::MAY_TRAP)
            && !used.contains(&value)
            && leaving.get(value) != Some(&true)
        {
            function.remove(value);
        }
        used.extend(function[value].operands.iter());
    }
    Changed::Instructions
}

fn add_before(function: &mut Function, access: Value, pointer: Value, offset: Value) -> Value {
    let Instruction { block, location, .. } = function[access];
    let position = function[block].instructions.iter().position(|&value| value == access).expect("it is in its block");
    function.insert(
        block,
        position,
        Instruction { location, ..Instruction::new(Op::PointerAdd, Type::Pointer, &[pointer, offset]) },
    )
}

/// Whether it is a base, perhaps with a scaled index and a constant, that the loop has at hand.
fn is_addressing_mode(function: &Function, shape: &SimpleLoop, address: Value) -> bool {
    let is_at_hand = |value: Value| {
        let is_stepped = matches!(function[value].op, Op::Binary(BinaryOp::Add))
            && function[function.operand(value, 0)].op == Op::Phi
            && function.signed_constant(function.operand(value, 1)).is_some();
        is_stepped || function[value].op == Op::Phi || !shape.defines(function, value)
    };
    let base = function.base_and_offset(address).0;
    if is_at_hand(base) || function[base].op != Op::PointerAdd {
        return true;
    }
    let mut index = function.operand(base, 1);
    let constant = |value: Value| function.signed_constant(function.operand(value, 1));
    match function[index].op {
        Op::Binary(BinaryOp::ShiftLeft) if matches!(constant(index), Some(0..=3)) => index = function.operand(index, 0),
        Op::Binary(BinaryOp::Multiply) if matches!(constant(index), Some(1 | 2 | 4 | 8)) => {
            index = function.operand(index, 0)
        }
        _ => {}
    }
    if matches!(function[index].op, Op::Cast(CastOp::SignExtend | CastOp::ZeroExtend)) {
        index = function.operand(index, 0);
    }
    is_at_hand(function.base_and_offset(function.operand(base, 0)).0) && is_at_hand(index)
}

fn families(function: &Function, accesses: &[Value], induction: &mut Induction) -> Vec<Family> {
    let mut families: Vec<Family> = Vec::new();
    for &access in accesses {
        let Some(address) = induction.recurrence(function, function.operand(access, 0)) else { continue };
        let Some(step) = address.step().filter(|_| address.assumptions == 0 && !address.is_fixed()) else { continue };
        let (start, member) = (address.start().without_constant(), (access, address.start().constant));
        match families.iter().position(|family| family.start == start && family.step == step) {
            Some(index) => families[index].members.push(member),
            None if families.len() < MOST_BASES => families.push(Family { start, step, members: vec![member] }),
            None => {}
        }
    }
    families
}

/// A pointer, and perhaps an offset to add to it.
fn make_pointer(
    function: &mut Function,
    shape: &SimpleLoop,
    family: &Family,
    counters: &[Counter],
    expander: &mut Expander,
) -> (Value, Option<Value>) {
    let scale_of = |counter: &Counter| {
        let step = counter.2.step()?;
        [1, 2, 4, 8].into_iter().find(|&scale| step.scaled(scale) == family.step)
    };
    if let Some((&(phi, is_signed, ref wide), scale)) =
        counters.iter().find_map(|counter| Some((counter, scale_of(counter)?)))
    {
        let origin = family.start.minus(&wide.start().scaled(scale));
        let base = before_terminator(function, shape.preheader, |builder| expander.pointer(builder, &origin));
        let (mut position, mut index) = (function.first_after_phis(shape.header), phi);
        if function[phi].ty != Type::I64 {
            let extension = Op::Cast(if is_signed { CastOp::SignExtend } else { CastOp::ZeroExtend });
            index = function.insert(shape.header, position, Instruction::new(extension, Type::I64, &[phi]));
            position += 1;
        }
        let operands = [index, function.integer(Type::I64, scale)];
        let scaled = Instruction::new(Op::Binary(BinaryOp::Multiply), Type::I64, &operands);
        return (base, Some(function.insert(shape.header, position, scaled)));
    }
    let (start, step) = before_terminator(function, shape.preheader, |builder| {
        (expander.pointer(builder, &family.start), expander.integer(builder, &family.step))
    });
    let pointer = function.add_phi(shape.header, Type::Pointer, &[]);
    let next = before_terminator(function, shape.latch, |builder| builder.pointer_add(pointer, step));
    function[pointer].operands = Operands::from_slice(&shape.incoming(start, next));
    (pointer, None)
}
