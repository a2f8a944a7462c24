//! Spells out the strict floating-point operations that have no instruction, so as to raise no flag but their own.

use super::expand::{power_of_two, unsigned_to_float};
use sancc_ir::{BinaryOp, Builder, CastOp, FloatPredicate, Op, StrictOp, Type, Value};

/// Whether libgcc's comparison of `fp128` raises "invalid" for a quiet NaN.
pub fn signals_in_library(predicate: FloatPredicate) -> bool {
    use FloatPredicate::{Equal, NotEqual, Ordered, Unordered};
    !matches!(predicate, Equal | NotEqual | Ordered | Unordered)
}

pub fn expand(builder: &mut Builder, op: StrictOp, ty: Type, operands: &[Value]) -> Value {
    let first_new = builder.values.len();
    let result = match op {
        StrictOp::Cast(CastOp::UnsignedToFloat) => unsigned_to_float(builder, operands[0], ty),
        StrictOp::Compare { predicate, .. } => compare_quietly(builder, predicate, [operands[0], operands[1]]),
        _ => float_to_unsigned(builder, operands[0]),
    };
    for instruction in &mut builder.values.as_mut_slice()[first_new..] {
        instruction.op = StrictOp::of(instruction.op).map_or(instruction.op, Op::Strict);
    }
    result
}

/// Only one conversion is made, of a number that is in the signed range if the source is in the unsigned one.
fn float_to_unsigned(builder: &mut Builder, number: Value) -> Value {
    let ty = builder[number].ty;
    let (limit, zero) = (power_of_two(builder, ty, 63), builder.constant(ty, 0));
    let is_large = builder.float_compare(FloatPredicate::GreaterOrEqual, number, limit);
    let excess = builder.select(is_large, limit, zero);
    let fitting = builder.binary(BinaryOp::FloatSubtract, number, excess);
    let (low, top) =
        (builder.cast(CastOp::FloatToSigned, fitting, Type::I64), builder.resize(is_large, Type::I64, false));
    let top = builder.binary_with_constant(BinaryOp::ShiftLeft, top, 63);
    builder.binary(BinaryOp::Xor, low, top)
}

/// Keeps NaNs away from the library's comparison.
fn compare_quietly(builder: &mut Builder, predicate: FloatPredicate, operands: [Value; 2]) -> Value {
    let is_unordered = builder.float_compare(FloatPredicate::Unordered, operands[0], operands[1]);
    let (zero, if_unordered) = (builder.constant(Type::F128, 0), builder.boolean(predicate.accepts(None)));
    let ordered = operands.map(|operand| builder.select(is_unordered, zero, operand));
    let if_ordered = builder.emit(Op::Strict(StrictOp::Compare { predicate, signals: true }), Type::I1, &ordered);
    builder.select(is_unordered, if_unordered, if_ordered)
}
