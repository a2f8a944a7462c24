//! Spells out the operations for which x86-64 has no instruction.

use super::{Goals, divide, strict};
use BinaryOp::*;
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
        Op::Binary(Add | Subtract) if ty == Type::I1 => builder.binary(Xor, first, operands[1]),
        Op::Binary(Multiply) if ty == Type::I1 => builder.binary(And, first, operands[1]),
        Op::Binary(UnsignedRemainder | SignedRemainder) if ty == Type::I1 => builder.boolean(false),
        // Only division by one and a shift by zero are defined.
        Op::Binary(_) if ty == Type::I1 => first,
        Op::Binary(op) => divide::by_constant(builder, op, first, operands[1], flags.contains(Flags::EXACT)),
        Op::Cast(CastOp::UnsignedToFloat) => unsigned_to_float(builder, first, ty),
        Op::Cast(_) => float_to_unsigned(builder, first),
        Op::AtomicUpdate(op, ordering) => update_in_loop(builder, op, ordering, first, operands[1]),
        Op::Intrinsic(Intrinsic::Expect | Intrinsic::Tainted) => first,
        Op::Intrinsic(Intrinsic::IsConstant) => {
            let is_constant = builder.constant_bits(first).is_some();
            builder.boolean(is_constant)
        }
        Op::Intrinsic(Intrinsic::ObjectSize) => {
            let is_minimum = builder.constant_bits(operands[1]) == Some(1);
            builder.integer(ty, if is_minimum { 0 } else { -1 })
        }
        Op::Intrinsic(Intrinsic::BitReverse) => reverse_bits(builder, first),
        Op::Intrinsic(Intrinsic::CountOnes) => count_ones(builder, first, goals),
        Op::Intrinsic(Intrinsic::ByteSwap) => swap_bytes(builder, first),
        Op::Intrinsic(Intrinsic::RotateLeft) => rotate(builder, [ShiftLeft, LogicalShiftRight], first, operands[1]),
        Op::Intrinsic(Intrinsic::RotateRight) => rotate(builder, [LogicalShiftRight, ShiftLeft], first, operands[1]),
        Op::Intrinsic(intrinsic) if intrinsic.is_overflow_test() => overflows(builder, intrinsic, first, operands[1]),
        Op::Intrinsic(intrinsic @ (Intrinsic::CountLeadingZeros | Intrinsic::CountTrailingZeros)) => {
            count_wide_zeros(builder, intrinsic, first)
        }
        _ => unreachable!("{op:?} needs no expansion"),
    }
}

fn lane_by_lane(builder: &mut Builder, op: Op, ty: Type, left: Value, right: Value) -> Value {
    let mut result = builder.undefined(ty);
    for lane in 0..ty.lane_count() as u8 {
        let parts = [left, right].map(|vector| builder.emit(Op::ExtractLane(lane), ty.lane(), &[vector]));
        let part = builder.emit(op, if let Op::Compare(_) = op { Type::I1 } else { ty.lane() }, &parts);
        let part = builder.resize(part, ty.lane(), true);
        result = builder.emit(Op::InsertLane(lane), ty, &[result, part]);
    }
    result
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

fn update_in_loop(builder: &mut Builder, op: AtomicOp, ordering: Ordering, address: Value, operand: Value) -> Value {
    let ty = builder[operand].ty;
    let first = builder.load(ty, address, Access { ordering: Ordering::Relaxed, ..Access::natural(ty) });
    let (retry, done) = (builder.create_block(), builder.create_block());
    builder.jump(retry);
    builder.start_block(retry);
    let old = builder.add_phi(retry, ty, &[first]);
    let mut keep_if = |predicate: Predicate| {
        let keeps = builder.compare(predicate, old, operand);
        builder.select(keeps, old, operand)
    };
    let new = match op {
        AtomicOp::SignedMaximum => keep_if(Predicate::SignedGreater),
        AtomicOp::SignedMinimum => keep_if(Predicate::SignedLess),
        AtomicOp::UnsignedMaximum => keep_if(Predicate::UnsignedGreater),
        AtomicOp::UnsignedMinimum => keep_if(Predicate::UnsignedLess),
        AtomicOp::Or => builder.binary(Or, old, operand),
        AtomicOp::Xor => builder.binary(Xor, old, operand),
        _ => builder.binary(And, old, operand),
    };
    let new = if op == AtomicOp::Nand { builder.binary_with_constant(Xor, new, -1) } else { new };
    let found = builder.emit(Op::CompareExchange(ordering, Ordering::Relaxed), ty, &[address, old, new]);
    let succeeded = builder.compare(Predicate::Equal, found, old);
    builder.branch(succeeded, done, retry);
    builder[old].operands.push(found);
    builder.start_block(done);
    found
}

fn halves(builder: &mut Builder, wide: Value) -> [Value; 2] {
    let high = builder.binary_with_constant(LogicalShiftRight, wide, 64);
    [wide, high].map(|half| builder.cast(CastOp::Truncate, half, Type::I64))
}

fn swap_bytes(builder: &mut Builder, value: Value) -> Value {
    match builder[value].ty {
        Type::I8 => value,
        Type::I128 => {
            let [high, low] = halves(builder, value).map(|half| {
                let swapped = builder.intrinsic(Intrinsic::ByteSwap, Type::I64, &[half]);
                builder.resize(swapped, Type::I128, false)
            });
            let high = builder.binary_with_constant(ShiftLeft, high, 64);
            builder.binary(Or, high, low)
        }
        ty => builder.intrinsic(Intrinsic::ByteSwap, ty, &[value]),
    }
}

/// The low bits and the high bits of each group of twice `width` bits, both in the low position.
fn split_groups(builder: &mut Builder, value: Value, width: u32) -> [Value; 2] {
    let mask = builder.function.constant(builder.function[value].ty, u128::MAX / ((1 << width) + 1));
    let high = builder.binary_with_constant(LogicalShiftRight, value, width.into());
    [value, high].map(|part| builder.binary(And, part, mask))
}

fn reverse_bits(builder: &mut Builder, value: Value) -> Value {
    let swapped = swap_bytes(builder, value);
    [4, 2, 1].into_iter().fold(swapped, |value, width| {
        let [low, high] = split_groups(builder, value, width);
        let raised = builder.binary_with_constant(ShiftLeft, low, width.into());
        builder.binary(Or, raised, high)
    })
}

fn count_ones(builder: &mut Builder, value: Value, goals: Goals) -> Value {
    let ty = builder[value].ty;
    if ty == Type::I128 {
        let [low, high] = halves(builder, value).map(|half| count_ones(builder, half, goals));
        let sum = builder.binary(Add, low, high);
        return builder.resize(sum, ty, false);
    }
    if goals.features.contains(Features::POPCNT) {
        return builder.intrinsic(Intrinsic::CountOnes, ty, &[value]);
    }
    let by_byte = [1, 2, 4].into_iter().fold(value, |value, width| {
        let [low, high] = split_groups(builder, value, width);
        builder.binary(Add, low, high)
    });
    let total = builder.binary_with_constant(Multiply, by_byte, 0x0101_0101_0101_0101);
    builder.binary_with_constant(LogicalShiftRight, total, i64::from(ty.bits()) - 8)
}

fn count_wide_zeros(builder: &mut Builder, intrinsic: Intrinsic, value: Value) -> Value {
    let [low, high] = halves(builder, value);
    let (near, far) = if intrinsic == Intrinsic::CountLeadingZeros { (high, low) } else { (low, high) };
    let [near_count, far_count] = [near, far].map(|half| builder.intrinsic(intrinsic, Type::I64, &[half]));
    let far_count = builder.binary_with_constant(Add, far_count, 64);
    let is_far = builder.compare_with_constant(Predicate::Equal, near, 0);
    let count = builder.select(is_far, far_count, near_count);
    builder.resize(count, Type::I128, false)
}

fn rotate(builder: &mut Builder, [forward, back]: [BinaryOp; 2], value: Value, count: Value) -> Value {
    let zero = builder.integer(Type::I128, 0);
    let negated = builder.binary(Subtract, zero, count);
    let [main, wrapped] = [(forward, count), (back, negated)].map(|(op, count)| {
        let count = builder.binary_with_constant(And, count, 127);
        builder.binary(op, value, count)
    });
    builder.binary(Or, main, wrapped)
}

fn overflows(builder: &mut Builder, test: Intrinsic, left: Value, right: Value) -> Value {
    let (op, is_signed) = match test {
        Intrinsic::SignedAddOverflows => (Add, true),
        Intrinsic::UnsignedAddOverflows => (Add, false),
        Intrinsic::SignedSubtractOverflows => (Subtract, true),
        Intrinsic::UnsignedSubtractOverflows => (Subtract, false),
        Intrinsic::SignedMultiplyOverflows => (Multiply, true),
        _ => (Multiply, false),
    };
    let ty = builder[left].ty;
    if ty != Type::I128 {
        let [left, right] = [left, right].map(|operand| builder.resize(operand, Type::I32, is_signed));
        let exact = builder.binary(op, left, right);
        let narrow = builder.resize(exact, ty, is_signed);
        let restored = builder.resize(narrow, Type::I32, is_signed);
        return builder.compare(Predicate::NotEqual, exact, restored);
    }
    let result = builder.binary(op, left, right);
    match (op, is_signed) {
        (Add, false) => builder.compare(Predicate::UnsignedLess, result, left),
        (Subtract, false) => builder.compare(Predicate::UnsignedLess, left, right),
        (Multiply, false) => wide_product_overflows(builder, left, right),
        (Multiply, true) => {
            let signs = [left, right].map(|operand| builder.binary_with_constant(ArithmeticShiftRight, operand, 127));
            let [left, right] = [(left, signs[0]), (right, signs[1])].map(|(operand, sign)| {
                let flipped = builder.binary(Xor, operand, sign);
                builder.binary(Subtract, flipped, sign)
            });
            let is_too_wide = wide_product_overflows(builder, left, right);
            let magnitude = builder.binary(Multiply, left, right);
            let sign = builder.binary(Xor, signs[0], signs[1]);
            let largest = builder.constant(ty, i128::MAX as u128);
            let limit = builder.binary(Subtract, largest, sign);
            let is_too_large = builder.compare(Predicate::UnsignedGreater, magnitude, limit);
            builder.binary(Or, is_too_wide, is_too_large)
        }
        _ => {
            let fell = builder.compare(Predicate::SignedLess, result, left);
            let toward = if op == Add { Predicate::SignedLess } else { Predicate::SignedGreater };
            let should_fall = builder.compare_with_constant(toward, right, 0);
            builder.binary(Xor, fell, should_fall)
        }
    }
}

fn wide_product_overflows(builder: &mut Builder, left: Value, right: Value) -> Value {
    let [left, right] =
        [left, right].map(|operand| halves(builder, operand).map(|half| builder.resize(half, Type::I128, false)));
    let [low, first, second, high] =
        [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(one, other)| builder.binary(Multiply, left[one], right[other]));
    // Unless `high` is nonzero, one of the cross products is zero, and their sum with the carry cannot wrap.
    let carry = builder.binary_with_constant(LogicalShiftRight, low, 64);
    let cross = builder.binary(Add, first, second);
    let middle = builder.binary(Add, cross, carry);
    let beyond = builder.binary_with_constant(LogicalShiftRight, middle, 64);
    let lost = builder.binary(Or, beyond, high);
    builder.compare_with_constant(Predicate::NotEqual, lost, 0)
}
