//! Division by a constant, as multiplication by its reciprocal (Granlund and Montgomery, 1994).

use BinaryOp::*;
use sancc_ir::*;

/// The divisor is at least 2 in magnitude, and the type at most 64 bits wide.
pub fn by_constant(builder: &mut Builder, op: BinaryOp, dividend: Value, divisor: Value, is_exact: bool) -> Value {
    let ty = builder[dividend].ty;
    let bits = builder.constant_bits(divisor).expect("a constant divisor") as u64;
    let is_signed = matches!(op, SignedDivide | SignedRemainder);
    if op == UnsignedRemainder && bits.is_power_of_two() {
        return builder.binary_with_constant(And, dividend, bits.wrapping_sub(1) as i64);
    }
    let quotient = if is_exact && matches!(op, SignedDivide | UnsignedDivide) {
        exact(builder, dividend, if is_signed { ty.signed(bits.into()) as u64 } else { bits }, is_signed)
    } else if is_signed {
        signed(builder, dividend, ty.signed(bits.into()) as i64)
    } else {
        unsigned(builder, dividend, bits)
    };
    if matches!(op, SignedDivide | UnsignedDivide) {
        return quotient;
    }
    let product = builder.binary(Multiply, quotient, divisor);
    builder.binary(Subtract, dividend, product)
}

fn shift(builder: &mut Builder, op: BinaryOp, value: Value, count: u32) -> Value {
    if count == 0 { value } else { builder.binary_with_constant(op, value, count.into()) }
}

/// With no remainder, dividing by an odd number is multiplying by its inverse modulo the width.
fn exact(builder: &mut Builder, dividend: Value, divisor: u64, is_signed: bool) -> Value {
    let twos = divisor.trailing_zeros();
    let odd = if is_signed { (divisor as i64 >> twos) as u64 } else { divisor >> twos };
    let shifted = shift(builder, if is_signed { ArithmeticShiftRight } else { LogicalShiftRight }, dividend, twos);
    let inverse = (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))));
    if odd == 1 { shifted } else { builder.binary_with_constant(Multiply, shifted, inverse as i64) }
}

/// The least shift, and its multiplier, that divide exactly every number of `precision` bits.
fn reciprocal(divisor: u64, precision: u32, least_shift: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let attempt = |shift: u32| {
        let below = u128::MAX >> (128 - shift);
        let error = divisor - 1 - below % divisor;
        (error <= 1 << (shift - precision)).then_some((below / divisor + 1, shift))
    };
    (least_shift..=128).find_map(attempt).expect("the error is less than the divisor")
}

fn high_product(builder: &mut Builder, value: Value, multiplier: u64, is_signed: bool) -> Value {
    let multiplier = builder.constant(Type::I64, multiplier.into());
    let [left, right] = [value, multiplier].map(|factor| builder.resize(factor, Type::I128, is_signed));
    let product = builder.binary(Multiply, left, right);
    let high = shift(builder, LogicalShiftRight, product, 64);
    builder.cast(CastOp::Truncate, high, Type::I64)
}

fn unsigned(builder: &mut Builder, dividend: Value, divisor: u64) -> Value {
    let ty = builder[dividend].ty;
    if divisor.is_power_of_two() {
        return shift(builder, LogicalShiftRight, dividend, divisor.trailing_zeros());
    }
    if ty != Type::I64 {
        let wide = builder.resize(dividend, Type::I64, false);
        let quotient = match reciprocal(divisor, ty.bits(), ty.bits()) {
            (multiplier @ ..=0xffff_ffff, count @ ..64) => {
                let product = builder.binary_with_constant(Multiply, wide, multiplier as i64);
                shift(builder, LogicalShiftRight, product, count)
            }
            _ => high_product(builder, wide, u64::MAX / divisor + 1, false),
        };
        return builder.resize(quotient, ty, false);
    }
    let (multiplier, count) = reciprocal(divisor, 64, 64);
    let high = high_product(builder, dividend, multiplier as u64, false);
    if multiplier >> 64 == 0 {
        return shift(builder, LogicalShiftRight, high, count - 64);
    }
    // The multiplier has a 65th bit, which adds the dividend; halving first keeps the sum from overflowing.
    let difference = builder.binary(Subtract, dividend, high);
    let half = shift(builder, LogicalShiftRight, difference, 1);
    let sum = builder.binary(Add, half, high);
    shift(builder, LogicalShiftRight, sum, count - 65)
}

fn signed(builder: &mut Builder, dividend: Value, divisor: i64) -> Value {
    let ty = builder[dividend].ty;
    let magnitude = divisor.unsigned_abs();
    let sign = shift(builder, ArithmeticShiftRight, dividend, ty.bits() - 1);
    let quotient = if magnitude.is_power_of_two() {
        let twos = magnitude.trailing_zeros();
        let bias = shift(builder, LogicalShiftRight, if twos == 1 { dividend } else { sign }, ty.bits() - twos);
        let biased = builder.binary(Add, dividend, bias);
        shift(builder, ArithmeticShiftRight, biased, twos)
    } else {
        let (multiplier, count) = reciprocal(magnitude, ty.bits() - 1, ty.bits());
        let floor = if ty == Type::I64 {
            let high = high_product(builder, dividend, multiplier as u64, true);
            let high = if multiplier >> 63 == 0 { high } else { builder.binary(Add, high, dividend) };
            shift(builder, ArithmeticShiftRight, high, count - 64)
        } else {
            let wide = builder.resize(dividend, Type::I64, true);
            let product = builder.binary_with_constant(Multiply, wide, multiplier as i64);
            let floor = shift(builder, ArithmeticShiftRight, product, count);
            builder.resize(floor, ty, true)
        };
        builder.binary(Subtract, floor, sign)
    };
    if divisor > 0 {
        return quotient;
    }
    let zero = builder.integer(ty, 0);
    builder.binary(Subtract, zero, quotient)
}
