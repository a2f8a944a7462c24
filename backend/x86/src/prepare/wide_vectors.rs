//! Spells out the operations on vectors that AVX or AVX-512 has another instruction for, or can do only by halves.

use super::shuffles;
use sancc_ir::{BinaryOp, Builder, FloatPredicate, Function, Instruction, Op, Predicate, Type, Value};
use sancc_options::Features;

/// For a function with AVX.
pub fn is_needed(function: &Function, value: Value, features: Features) -> bool {
    let Instruction { op, ty, ref operands, .. } = function[value];
    let is_wide = ty.bits() > 128;
    match op {
        Op::Shuffle => (is_wide || function[operands[0]].ty.bits() > 128) && !shuffles::keeps_register(function, value),
        Op::ExtractLane(_) | Op::InsertLane(_) => function[operands[0]].ty.bits() > 128,
        Op::Compare(_) | Op::FloatCompare(_) if ty.bits() == 512 => true,
        Op::Binary(op)
            if op.is_float()
                || matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) && features.contains(Features::AVX2) =>
        {
            false
        }
        Op::Binary(_) | Op::Compare(_) if ty.is_vector() => {
            match crate::select::has_vector_form(function, value, features) {
                true => !has_integers(ty, features),
                false => is_wide || single_instruction(op, ty, features).is_some(),
            }
        }
        Op::Target(op) => op.with_other_count().is_some() && constant_count(function, value).is_some(),
        _ => false,
    }
}

pub fn expand(builder: &mut Builder, value: Value, features: Features) -> Value {
    let Instruction { op, ty, mut operands, .. } = builder[value].clone();
    let per_part = 128 / builder[operands[0]].ty.lane().bits();
    let result = match op {
        Op::Shuffle => shuffles::expand(builder, value, features),
        Op::ExtractLane(lane) | Op::InsertLane(lane) => {
            let (offset, lane) = (u32::from(lane) / per_part * 16, lane % per_part as u8);
            let part = builder.vector_part(operands[0], offset, 16);
            let Some(&scalar) = operands.get(1) else { return builder.emit(Op::ExtractLane(lane), ty, &[part]) };
            let part = builder.emit(Op::InsertLane(lane), ty.resized(128), &[part, scalar]);
            builder.with_vector_part(operands[0], offset, part)
        }
        Op::Target(op) => {
            let (count, last) = (constant_count(builder, value).unwrap_or(0), operands.len() - 1);
            operands[last] = builder.constant(Type::I32, count);
            builder.target_operation(op.with_other_count().expect("it is a shift"), &operands)
        }
        Op::FloatCompare(predicate) => {
            let lanes = if ty.lane().bits() == 32 { "ps" } else { "pd" };
            compare(builder, ty, lanes, [operands[0], operands[1]], float_predicate_number(predicate))
        }
        Op::Compare(predicate) if has_integers(ty, features) => {
            let lanes = format!("ep{}{}", if predicate.is_signed() { 'i' } else { 'u' }, ty.lane().bits());
            compare(builder, ty, &lanes, [operands[0], operands[1]], predicate_number(predicate))
        }
        _ => match single_instruction(op, ty, features) {
            Some(stem) => builder.vector_operation(ty.bits(), &format!("{stem}_epi{}", ty.lane().bits()), &operands),
            None => {
                let [left, right] = [0, 1].map(|index| builder.halves(operands[index]));
                let half = ty.resized(ty.bits() / 2);
                let [low, high] = [0, 1].map(|index| builder.emit(op, half, &[left[index], right[index]]));
                builder.join(low, high)
            }
        },
    };
    builder.reinterpret(result, ty)
}

/// Whether there are instructions for integers in such lanes, at this width.
pub fn has_integers(ty: Type, features: Features) -> bool {
    match ty.bits() {
        128 => true,
        256 => features.contains(Features::AVX2),
        _ => ty.lane().bits() >= 32 || features.contains(Features::AVX512BW),
    }
}

/// The start of the name of the row for an operation that SSE lacks.
fn single_instruction(op: Op, ty: Type, features: Features) -> Option<&'static str> {
    let (stem, needed) = match (op, ty.lane().bits()) {
        (_, 8) => return None,
        (Op::Binary(BinaryOp::Multiply), 64) => ("mullo", Features::AVX512DQ),
        (Op::Binary(BinaryOp::ShiftLeft), 16) => ("sllv", Features::AVX512BW),
        (Op::Binary(BinaryOp::ShiftLeft), _) => ("sllv", Features::AVX2),
        (Op::Binary(BinaryOp::LogicalShiftRight), 16) => ("srlv", Features::AVX512BW),
        (Op::Binary(BinaryOp::LogicalShiftRight), _) => ("srlv", Features::AVX2),
        (Op::Binary(BinaryOp::ArithmeticShiftRight), 16) => ("srav", Features::AVX512BW),
        (Op::Binary(BinaryOp::ArithmeticShiftRight), 32) => ("srav", Features::AVX2),
        (Op::Binary(BinaryOp::ArithmeticShiftRight), _) => ("srav", Features::AVX512F),
        _ => return None,
    };
    let has_width = needed == Features::AVX2 || ty.bits() == 512 || features.contains(Features::AVX512VL);
    (features.contains(needed) && has_width).then_some(stem)
}

/// The count of a shift that has it in a vector. Inlining often makes that a constant.
fn constant_count(function: &Function, shift: Value) -> Option<u128> {
    let count = *function[shift].operands.last()?;
    let bits = function.constant_bits(count).filter(|_| function[count].ty.is_vector())?;
    Some((bits as u64).min(255).into())
}

/// AVX-512 compares only into a mask.
fn compare(builder: &mut Builder, ty: Type, lanes: &str, [left, right]: [Value; 2], predicate: u8) -> Value {
    let (predicate, ones) = (builder.constant(Type::I32, predicate.into()), builder.constant(ty, u128::MAX));
    let mask = builder.vector_operation(512, &format!("cmp_{lanes}_mask"), &[left, right, predicate]);
    builder.vector_operation(512, &format!("maskz_mov_epi{}", ty.lane().bits()), &[mask, ones])
}

fn predicate_number(predicate: Predicate) -> u8 {
    use Predicate::*;
    match predicate {
        Equal => 0,
        SignedLess | UnsignedLess => 1,
        SignedLessOrEqual | UnsignedLessOrEqual => 2,
        NotEqual => 4,
        SignedGreaterOrEqual | UnsignedGreaterOrEqual => 5,
        SignedGreater | UnsignedGreater => 6,
    }
}

fn float_predicate_number(predicate: FloatPredicate) -> u8 {
    use FloatPredicate::*;
    match predicate {
        Equal => 0,
        Less => 1,
        LessOrEqual => 2,
        Unordered => 3,
        NotEqual => 4,
        UnorderedOrGreaterOrEqual => 5,
        UnorderedOrGreater => 6,
        Ordered => 7,
        UnorderedOrEqual => 8,
        UnorderedOrLess => 9,
        UnorderedOrLessOrEqual => 10,
        LessOrGreater => 12,
        GreaterOrEqual => 13,
        Greater => 14,
    }
}
