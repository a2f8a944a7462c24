//! Spells out integer operations in simpler ones, for a machine that has no instruction for them.

use BinaryOp::*;
use sancc_ir::{
    Access, AtomicOp, BinaryOp, Builder, CastOp, Instruction, Intrinsic, Op, Ordering, Predicate, Type, Value,
};

/// Gives the value that stands for the instruction. Zeros are counted and bytes swapped only in an `i128`, by halves.
pub fn spell_out(builder: &mut Builder, value: Value) -> Value {
    let Instruction { op, ty, operands, .. } = builder[value].clone();
    let first = operands[0];
    match op {
        Op::Binary(Add | Subtract) if ty == Type::I1 => builder.binary(Xor, first, operands[1]),
        Op::Binary(Multiply) if ty == Type::I1 => builder.binary(And, first, operands[1]),
        Op::Binary(UnsignedRemainder | SignedRemainder) if ty == Type::I1 => builder.boolean(false),
        // Only division by one and a shift by zero are defined.
        Op::Binary(_) if ty == Type::I1 => first,
        Op::AtomicUpdate(op, ordering) => update_in_loop(builder, op, ordering, first, operands[1]),
        Op::Intrinsic(Intrinsic::Expect | Intrinsic::Tainted) => first,
        Op::Intrinsic(Intrinsic::Unset) => builder.undefined(ty),
        Op::Intrinsic(Intrinsic::IsConstant) => {
            let is_constant = builder.constant_bits(first).is_some();
            builder.boolean(is_constant)
        }
        Op::Intrinsic(Intrinsic::ObjectSize) => {
            let is_minimum = builder.constant_bits(operands[1]) == Some(1);
            builder.integer(ty, if is_minimum { 0 } else { -1 })
        }
        Op::Intrinsic(Intrinsic::BitReverse) => reverse_bits(builder, first),
        Op::Intrinsic(Intrinsic::CountOnes) => count_ones(builder, first),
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

pub fn lane_by_lane(builder: &mut Builder, op: Op, ty: Type, left: Value, right: Value) -> Value {
    let mut result = builder.undefined(ty);
    for lane in 0..ty.lane_count() as u8 {
        let parts = [left, right].map(|vector| builder.emit(Op::ExtractLane(lane), ty.lane(), &[vector]));
        let part = builder.emit(op, if let Op::Compare(_) = op { Type::I1 } else { ty.lane() }, &parts);
        let part = builder.resize(part, ty.lane(), true);
        result = builder.emit(Op::InsertLane(lane), ty, &[result, part]);
    }
    result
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

pub fn halves(builder: &mut Builder, wide: Value) -> [Value; 2] {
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

/// For an `i128`, on a machine that counts the ones of an `i64`.
pub fn count_ones_by_halves(builder: &mut Builder, value: Value) -> Value {
    let [low, high] = halves(builder, value).map(|half| builder.intrinsic(Intrinsic::CountOnes, Type::I64, &[half]));
    let sum = builder.binary(Add, low, high);
    builder.resize(sum, Type::I128, false)
}

pub fn count_ones(builder: &mut Builder, value: Value) -> Value {
    let ty = builder[value].ty;
    if ty == Type::I128 {
        let [low, high] = halves(builder, value).map(|half| count_ones(builder, half));
        let sum = builder.binary(Add, low, high);
        return builder.resize(sum, ty, false);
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
    let ty = builder[value].ty;
    let zero = builder.integer(ty, 0);
    let negated = builder.binary(Subtract, zero, count);
    let [main, wrapped] = [(forward, count), (back, negated)].map(|(op, count)| {
        let count = builder.binary_with_constant(And, count, i64::from(ty.bits()) - 1);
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
    if ty.bits() < 64 || (ty == Type::I64 && op == Multiply) {
        let wider = Type::integer((2 * ty.bits()).max(32)).expect("twice an integer is one");
        let [left, right] = [left, right].map(|operand| builder.resize(operand, wider, is_signed));
        let exact = builder.binary(op, left, right);
        let narrow = builder.resize(exact, ty, is_signed);
        let restored = builder.resize(narrow, wider, is_signed);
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
