//! What code costs, in quarters of a cycle on a processor that starts about four instructions in each.

use rustc_hash::FxHashSet;
use sancc_ir::{BinaryOp, Block, CastOp, Function, Intrinsic, Op, Predicate, Type, Value};
use sancc_options::Features;

const DIVISION: u32 = 12;

pub fn of_scalar(function: &Function, value: Value, features: Features) -> u32 {
    match function[value].op {
        Op::Binary(BinaryOp::FloatDivide) | Op::Intrinsic(Intrinsic::SquareRoot) => DIVISION,
        Op::Binary(op) if op.is_division() => 5,
        Op::Intrinsic(Intrinsic::CountOnes) if !features.contains(Features::POPCNT) => 14,
        // An extension joins its load, and these two an address.
        Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend) | Op::PointerAdd => 0,
        Op::Binary(BinaryOp::ShiftLeft) if function[value].ty == Type::I64 => 0,
        Op::InsertLane(0) | Op::ExtractLane(0) => 0,
        Op::Branch(_) => 2,
        op => op.cost(),
    }
}

fn of_vector(function: &Function, value: Value, features: Features) -> u32 {
    let (instruction, has_sse4) = (&function[value], features.contains(Features::SSE4_1));
    let (lane, operand) = (instruction.ty.lane(), |index: usize| function[instruction.operands[index]].ty);
    match instruction.op {
        Op::Cast(_) | Op::PointerAdd => 0,
        Op::Binary(_) if !instruction.ty.is_vector() => 0,
        Op::Binary(BinaryOp::FloatDivide) | Op::Intrinsic(Intrinsic::SquareRoot) => {
            DIVISION * instruction.ty.bits() / 128
        }
        Op::Binary(BinaryOp::Multiply) if lane == Type::I32 => {
            if has_sse4 {
                2
            } else {
                7
            }
        }
        Op::Binary(BinaryOp::Xor) if function.pooled_bytes(instruction.operands[1]).is_some() => 0,
        Op::Compare(_) if operand(0).lane() == Type::I64 && !features.contains(Features::SSE4_2) => 16,
        Op::Compare(Predicate::Equal | Predicate::SignedGreater | Predicate::SignedLess) => 1,
        Op::Compare(predicate) => {
            if predicate.is_signed() || predicate.is_equality() {
                2
            } else {
                3
            }
        }
        Op::InsertLane(0) if function[instruction.operands[0]].op == Op::Undefined => u32::from(!lane.is_float()),
        Op::InsertLane(_) if lane == Type::I8 && !has_sse4 => 6,
        Op::InsertLane(_) => {
            if lane.bits() == 32 && !has_sse4 {
                3
            } else {
                2
            }
        }
        Op::ExtractLane(0) => u32::from(!lane.is_float()),
        Op::ExtractLane(_) => 2,
        Op::Shuffle if instruction.ty.bits() > 128 => 3,
        Op::Shuffle if instruction.ty.bits() < operand(0).bits() => 1,
        Op::Shuffle => shuffle_cost(function, value, features),
        Op::Target(op) if op.name().contains("maskstore") => 4,
        op => op.cost(),
    }
}

/// Without SSSE3, narrow lanes move cheaply only in a few patterns, and otherwise through memory.
fn shuffle_cost(function: &Function, shuffle: Value, features: Features) -> u32 {
    let (picks, ty) = (function.pooled_bytes(function[shuffle].operands[2]).unwrap_or_default(), function[shuffle].ty);
    let count = ty.lane_count() as u8;
    let interleaves = picks.chunks(2).all(|pair| pair[1] == pair[0] + count);
    let slides = picks.windows(2).all(|pair| pair[1] == pair[0] + 1);
    let has_one_source = function[shuffle].operands[0] == function[shuffle].operands[1];
    match () {
        _ if interleaves || ty.lane().bits() >= 32 || (has_one_source && features.contains(Features::SSSE3)) => 1,
        _ if slides || has_one_source => 3,
        _ => 24,
    }
}

/// Counts what the block's stores and the given values need.
pub fn of_block(function: &Function, block: Block, needed: impl Iterator<Item = Value>, features: Features) -> u32 {
    let (mut needed, mut total): (FxHashSet<Value>, u32) = (needed.collect(), 0);
    for &value in function[block].instructions.iter().rev() {
        if function[value].ty == Type::Void || needed.contains(&value) {
            needed.extend(function[value].operands.iter());
            total += of_vector(function, value, features);
        }
    }
    total
}
