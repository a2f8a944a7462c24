//! Folds the operations that only move the bits of constant vectors, whatever their width.

use sancc_ir::{CastOp, Function, Op, Value};

pub fn moved_constant(function: &mut Function, value: Value) -> Option<Value> {
    let (op, ty, operands) = (function[value].op, function[value].ty, &function[value].operands);
    let mut lanes: Vec<u128> = match op {
        Op::Cast(CastOp::Bitcast) if ty.is_vector() && !ty.is_mask() => {
            let bytes = function.pooled_bytes(operands[0])?.to_vec();
            return Some(function.pooled_constant(ty, &bytes));
        }
        Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle => function.constant_lanes(operands[0])?.collect(),
        _ => return None,
    };
    match op {
        Op::ExtractLane(lane) => return Some(function.constant(ty, lanes[usize::from(lane)])),
        Op::InsertLane(lane) => lanes[usize::from(lane)] = function.constant_bits(operands[1])?,
        _ => {
            lanes.extend(function.constant_lanes(operands[1]).into_iter().flatten());
            let picks = function.pooled_bytes(operands[2])?.iter();
            lanes = picks.map(|&pick| lanes.get(usize::from(pick)).copied()).collect::<Option<_>>()?;
        }
    }
    Some(function.constant_of_lanes(ty, lanes))
}
