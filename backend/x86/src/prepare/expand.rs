//! Spells out the operations for which x86-64 has no instruction.

use super::{Goals, divide, strict};
use BinaryOp::*;
use sancc_codegen::prepare::expand::{count_ones_by_halves, lane_by_lane, spell_out};
use sancc_ir::*;
use sancc_options::Features;

#[inline]
pub fn is_needed(function: &Function, value: Value, goals: Goals) -> bool {
    let instruction = &function[value];
    let ty = instruction.ty;
    let operand_type = || function[instruction.operands[0]].ty;
    match instruction.op {
        Op::Strict(StrictOp::Cast(CastOp::UnsignedToFloat)) => operand_type() == Type::I64 && ty != Type::F128,
        Op::Strict(StrictOp::Cast(CastOp::FloatToUnsigned)) => ty == Type::I64 && operand_type() != Type::F128,
        Op::Strict(StrictOp::Compare { predicate, signals: false }) => {
            operand_type() == Type::F128 && strict::signals_in_library(predicate)
        }
        Op::Binary(_) | Op::Compare(_) if ty.is_vector() => {
            !crate::select::has_vector_form(function, value, goals.features)
        }
        Op::Binary(op) if ty == Type::I1 => !matches!(op, And | Or | Xor),
        Op::Binary(op) if op.is_division() => {
            let is_fit =
                |divisor: i64| !(-1..=1).contains(&divisor) && (!goals.favors_size || divisor.count_ones() == 1);
            goals.optimize && function.signed_constant(instruction.operands[1]).is_some_and(is_fit)
        }
        Op::Cast(CastOp::UnsignedToFloat) => operand_type() == Type::I64 && ty != Type::F128,
        Op::Cast(CastOp::FloatToUnsigned) => ty == Type::I64 && operand_type() != Type::F128,
        Op::AtomicUpdate(op, _) => !matches!(op, AtomicOp::Exchange | AtomicOp::Add | AtomicOp::Subtract),
        Op::Intrinsic(intrinsic) => match intrinsic {
            Intrinsic::BitReverse
            | Intrinsic::IsConstant
            | Intrinsic::ObjectSize
            | Intrinsic::Expect
            | Intrinsic::Unset
            | Intrinsic::Tainted => true,
            Intrinsic::CountOnes => ty == Type::I128 || !goals.features.contains(Features::POPCNT),
            Intrinsic::CountLeadingZeros | Intrinsic::CountTrailingZeros | Intrinsic::ByteSwap => ty == Type::I128,
            Intrinsic::RotateLeft | Intrinsic::RotateRight => ty == Type::I128,
            _ if intrinsic.is_overflow_test() => operand_type().bits() < 32 || operand_type() == Type::I128,
            _ => false,
        },
        _ => false,
    }
}

/// Gives the value that stands for the instruction.
pub fn expand(builder: &mut Builder, value: Value, goals: Goals) -> Value {
    let Instruction { op, ty, flags, operands, .. } = builder[value].clone();
    let first = operands[0];
    match op {
        Op::Strict(op) => strict::expand(builder, op, ty, &operands),
        _ if ty.is_vector() => lane_by_lane(builder, op, ty, first, operands[1]),
        Op::Binary(_) if ty == Type::I1 => spell_out(builder, value),
        Op::Binary(op) => divide::by_constant(builder, op, first, operands[1], flags.contains(Flags::EXACT)),
        Op::Cast(CastOp::UnsignedToFloat) => unsigned_to_float(builder, first, ty),
        Op::Cast(_) => float_to_unsigned(builder, first),
        Op::Intrinsic(Intrinsic::CountOnes) if goals.features.contains(Features::POPCNT) => {
            count_ones_by_halves(builder, first)
        }
        _ => spell_out(builder, value),
    }
}

pub fn power_of_two(builder: &mut Builder, ty: Type, exponent: u128) -> Value {
    let bits = match ty {
        Type::F32 => (127 + exponent) << 23,
        Type::F64 => (1023 + exponent) << 52,
        _ => (16383 + exponent) << 64 | 1 << 63,
    };
    builder.constant(ty, bits)
}

pub fn unsigned_to_float(builder: &mut Builder, number: Value, ty: Type) -> Value {
    let is_large = builder.compare_with_constant(Predicate::SignedLess, number, 0);
    if ty == Type::F80 {
        let signed = builder.cast(CastOp::SignedToFloat, number, ty);
        let (wrap, zero) = (power_of_two(builder, ty, 64), builder.constant(ty, 0));
        let correction = builder.select(is_large, wrap, zero);
        return builder.binary(FloatAdd, signed, correction);
    }
    // Halve a large number, keeping its lowest bit so that it rounds the same way.
    let half = builder.binary_with_constant(LogicalShiftRight, number, 1);
    let lowest = builder.binary_with_constant(And, number, 1);
    let half = builder.binary(Or, half, lowest);
    let fitting = builder.select(is_large, half, number);
    let converted = builder.cast(CastOp::SignedToFloat, fitting, ty);
    let doubled = builder.binary(FloatAdd, converted, converted);
    builder.select(is_large, doubled, converted)
}

fn float_to_unsigned(builder: &mut Builder, number: Value) -> Value {
    // Out of range, the signed conversion gives just the top bit, which the other conversion then lacks.
    let limit = power_of_two(builder, builder[number].ty, 63);
    let excess = builder.binary(FloatSubtract, number, limit);
    let [small, large] = [number, excess].map(|each| builder.cast(CastOp::FloatToSigned, each, Type::I64));
    let is_large = builder.binary_with_constant(ArithmeticShiftRight, small, 63);
    let rest = builder.binary(And, large, is_large);
    builder.binary(Or, small, rest)
}
