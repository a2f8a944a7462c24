//! Which bits of an integer are known, from a short walk over its operands.

use sancc_ir::*;

const DEPTH_LIMIT: u32 = 4;

#[derive(Clone, Copy, Default)]
pub struct KnownBits {
    pub zeros: u128,
    pub ones: u128,
}

impl KnownBits {
    fn exactly(bits: u128, ty: Type) -> Self {
        Self { zeros: !bits & ty.mask(), ones: bits }
    }

    /// All that follows from the value being at most `limit`.
    fn at_most(limit: u128, ty: Type) -> Self {
        Self { zeros: !u128::MAX.checked_shr(limit.leading_zeros()).unwrap_or(0) & ty.mask(), ones: 0 }
    }

    fn common(self, other: Self) -> Self {
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    pub fn maximum(self, ty: Type) -> u128 {
        !self.zeros & ty.mask()
    }

    pub fn is_non_negative(self, ty: Type) -> bool {
        self.zeros >> (ty.bits() - 1) & 1 == 1
    }
}

pub fn known_bits(function: &Function, value: Value) -> KnownBits {
    walk::<true>(function, value, DEPTH_LIMIT)
}

/// Only what follows bit by bit. A carry or a count spreads an uninitialized bit to those that arithmetic would know.
pub fn bits_known_without_arithmetic(function: &Function, value: Value) -> KnownBits {
    walk::<false>(function, value, DEPTH_LIMIT)
}

pub fn is_non_negative(function: &Function, value: Value) -> bool {
    known_bits(function, value).is_non_negative(function[value].ty)
}

/// It also trusts the promises that signed sums and products do not wrap, and so knows of counters that go up.
pub fn is_non_negative_by_promises(function: &Function, value: Value) -> bool {
    fn follows(function: &Function, value: Value, counter: Value, depth: u32) -> bool {
        let instruction = &function[value];
        let all = |counter: Value| {
            (0..instruction.operands.len())
                .all(|index| follows(function, function.operand(value, index), counter, depth - 1))
        };
        match instruction.op {
            _ if value == counter || is_non_negative(function, value) => true,
            _ if depth == 0 => false,
            Op::Binary(BinaryOp::Add | BinaryOp::Multiply) => {
                instruction.flags.contains(Flags::NO_SIGNED_WRAP) && all(counter)
            }
            Op::Cast(CastOp::SignExtend) => all(counter),
            // By induction over the times that it is reached.
            Op::Phi => instruction.operands.len() == 2 && all(value),
            _ => false,
        }
    }
    follows(function, value, Value::NONE, 6)
}

fn walk<const WITH_ARITHMETIC: bool>(function: &Function, value: Value, depth: u32) -> KnownBits {
    let instruction = &function[value];
    let ty = instruction.ty;
    if let Some(bits) = function.constant_bits(value) {
        return KnownBits::exactly(bits, ty);
    }
    if depth == 0 || !ty.is_integer() {
        return KnownBits::default();
    }
    let operand = |index: usize| walk::<WITH_ARITHMETIC>(function, function.operand(value, index), depth - 1);
    let from = || function[instruction.operands[0]].ty;
    let known = match instruction.op {
        Op::Cast(CastOp::Truncate) => operand(0),
        Op::Cast(CastOp::ZeroExtend) => {
            let narrow = operand(0);
            KnownBits { zeros: narrow.zeros | !from().mask(), ..narrow }
        }
        Op::Cast(CastOp::SignExtend) => {
            let narrow = operand(0);
            KnownBits { zeros: from().signed(narrow.zeros) as u128, ones: from().signed(narrow.ones) as u128 }
        }
        Op::Select => operand(1).common(operand(2)),
        Op::Phi if instruction.operands.len() == 2 => {
            let shallow =
                |index: usize| walk::<WITH_ARITHMETIC>(function, function.operand(value, index), (depth - 1).min(1));
            shallow(0).common(shallow(1))
        }
        Op::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)) => binary(op, ty, operand(0), operand(1)),
        Op::Binary(op) if op.is_shift() && function.constant_bits(function.operand(value, 1)).is_some() => {
            binary(op, ty, operand(0), operand(1))
        }
        _ if !WITH_ARITHMETIC => KnownBits::default(),
        Op::Intrinsic(Intrinsic::CountOnes | Intrinsic::CountLeadingZeros | Intrinsic::CountTrailingZeros) => {
            KnownBits::at_most(ty.bits().into(), ty)
        }
        Op::Binary(op) => binary(op, ty, operand(0), operand(1)),
        _ => KnownBits::default(),
    };
    KnownBits { zeros: known.zeros & ty.mask(), ones: known.ones & ty.mask() }
}

fn binary(op: BinaryOp, ty: Type, left: KnownBits, right: KnownBits) -> KnownBits {
    let low_bits = |count: u32| u128::MAX.checked_shr(128 - count.min(128)).unwrap_or(0);
    let bounded = |limit: Option<u128>, trailing_zeros: u32| KnownBits {
        zeros: KnownBits::at_most(limit.unwrap_or(u128::MAX), ty).zeros | low_bits(trailing_zeros),
        ones: 0,
    };
    let (left_limit, right_limit) = (left.maximum(ty), right.maximum(ty));
    let (left_trailing, right_trailing) = (left.zeros.trailing_ones(), right.zeros.trailing_ones());
    let count = (right_limit == right.ones && right.ones < ty.bits().into()).then_some(right.ones as u32);
    match (op, count) {
        (BinaryOp::And, _) => KnownBits { zeros: left.zeros | right.zeros, ones: left.ones & right.ones },
        (BinaryOp::Or, _) => KnownBits { zeros: left.zeros & right.zeros, ones: left.ones | right.ones },
        (BinaryOp::Xor, _) => KnownBits {
            zeros: left.zeros & right.zeros | left.ones & right.ones,
            ones: left.zeros & right.ones | left.ones & right.zeros,
        },
        (BinaryOp::Add, _) => bounded(left_limit.checked_add(right_limit), left_trailing.min(right_trailing)),
        (BinaryOp::Multiply, _) => bounded(left_limit.checked_mul(right_limit), left_trailing + right_trailing),
        (BinaryOp::UnsignedDivide, _) => bounded(Some(left_limit / right.ones.max(1)), 0),
        (BinaryOp::UnsignedRemainder, _) => bounded(Some(left_limit.min(right_limit.saturating_sub(1))), 0),
        (BinaryOp::ShiftLeft, Some(count)) => {
            KnownBits { zeros: left.zeros << count | low_bits(count), ones: left.ones << count }
        }
        (BinaryOp::LogicalShiftRight, Some(count)) => {
            KnownBits { zeros: !(left_limit >> count), ones: left.ones >> count }
        }
        (BinaryOp::LogicalShiftRight, None) => bounded(Some(left_limit), 0),
        (BinaryOp::ArithmeticShiftRight, Some(count)) => {
            KnownBits { zeros: (ty.signed(left.zeros) >> count) as u128, ones: (ty.signed(left.ones) >> count) as u128 }
        }
        _ => KnownBits::default(),
    }
}

/// Whether a pointer is the address of something, and so not null.
pub fn is_non_null(function: &Function, mut pointer: Value, symbols: &Symbols) -> bool {
    while function[pointer].op == Op::PointerAdd && function[pointer].flags.contains(Flags::IN_BOUNDS) {
        pointer = function.operand(pointer, 0);
    }
    match function[pointer].op {
        Op::Symbol(symbol) => !symbols[symbol].is_weak_declaration(),
        op => matches!(op, Op::Slot(_) | Op::LabelAddress(_)),
    }
}

#[cfg(test)]
mod tests;
