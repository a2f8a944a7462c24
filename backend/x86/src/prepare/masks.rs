//! Turns masks into what SSE has for them: vectors whose lanes are all ones or all zeros.
//!
//! From here on, a comparison of vectors gives such lanes.

use sancc_ir::{BinaryOp, Builder, CastOp, Function, Op, Type, Value};

pub fn widen(function: &mut Function) {
    if !function.values.as_slice().iter().any(|instruction| instruction.ty.is_mask()) {
        return;
    }
    let mut was_mask = function.values.side_table(false);
    for value in function.values.keys() {
        was_mask[value] = function[value].ty.is_mask();
        if was_mask[value] && !function[value].op.is_floating() {
            function[value].ty = lanes_for(function[value].ty);
        }
    }
    function.rewrite(|builder, value| {
        let takes_mask = builder[value].operands.first().is_some_and(|&first| was_mask[first]);
        for index in 0..builder[value].operands.len() {
            let operand = builder.operand(value, index);
            builder[value].operands[index] = widened_if_floating(builder, operand);
        }
        match replacement(builder, value, takes_mask, was_mask[value]) {
            Some(replacement) => builder.replace(value, replacement),
            None => builder.keep(value),
        }
    });
}

fn lanes_for(mask: Type) -> Type {
    let lane = Type::integer(128 / mask.lane_count());
    lane.and_then(|lane| Type::vector_in(lane, 128)).expect("the verifier allows masks of 2 to 16 lanes")
}

fn widened_if_floating(function: &mut Function, value: Value) -> Value {
    if !function[value].ty.is_mask() {
        return value;
    }
    let ty = lanes_for(function[value].ty);
    // Even an undefined mask must have whole lanes.
    let truths: Vec<u128> = function.constant_lanes(value).into_iter().flatten().collect();
    function.constant_of_lanes(ty, truths.into_iter().map(u128::wrapping_neg))
}

fn replacement(builder: &mut Builder, value: Value, takes_mask: bool, gives_mask: bool) -> Option<Value> {
    let (ty, operands) = (builder[value].ty, builder[value].operands.clone());
    Some(match builder[value].op {
        Op::Cast(_) if takes_mask && ty.is_vector() => operands[0],
        Op::Cast(_) if takes_mask => (0..ty.bits() as u8).fold(builder.constant(ty, 0), |bits, lane| {
            let truth = truth_of(builder, operands[0], lane);
            let bit = builder.resize(truth, ty, false);
            let placed = builder.binary_with_constant(BinaryOp::ShiftLeft, bit, lane.into());
            builder.binary(BinaryOp::Or, bits, placed)
        }),
        Op::Cast(_) if gives_mask => (0..ty.lane_count() as u8).fold(builder.constant(ty, 0), |lanes, lane| {
            let lowered = builder.binary_with_constant(BinaryOp::LogicalShiftRight, operands[0], lane.into());
            let truth = builder.resize(lowered, Type::I1, false);
            with_truth(builder, lanes, truth, lane)
        }),
        Op::ExtractLane(lane) if takes_mask => truth_of(builder, operands[0], lane),
        Op::InsertLane(lane) if takes_mask => with_truth(builder, operands[0], operands[1], lane),
        Op::Blend => {
            let lanes = builder[operands[0]].ty;
            let [if_true, if_false] = [operands[1], operands[2]].map(|choice| builder.reinterpret(choice, lanes));
            let difference = builder.binary(BinaryOp::Xor, if_true, if_false);
            let change = builder.binary(BinaryOp::And, difference, operands[0]);
            let chosen = builder.binary(BinaryOp::Xor, if_false, change);
            builder.reinterpret(chosen, ty)
        }
        _ => return None,
    })
}

fn truth_of(builder: &mut Builder, lanes: Value, lane: u8) -> Value {
    let whole = builder.emit(Op::ExtractLane(lane), builder[lanes].ty.lane(), &[lanes]);
    builder.cast(CastOp::Truncate, whole, Type::I1)
}

fn with_truth(builder: &mut Builder, lanes: Value, truth: Value, lane: u8) -> Value {
    let ty = builder[lanes].ty;
    let whole = builder.resize(truth, ty.lane(), true);
    builder.emit(Op::InsertLane(lane), ty, &[lanes, whole])
}
