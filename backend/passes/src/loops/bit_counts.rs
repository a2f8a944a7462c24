//! Loops that end when a number has run out of set bits, and so have as many rounds as one instruction can count.

use crate::analysis::{Comparison, SimpleLoop};
use sancc_ir::{BinaryOp, Builder, Function, Intrinsic, Op, Predicate, Type, Value};

enum Step {
    /// `x &= x - 1`.
    ClearLowest,
    ShiftRight,
    ShiftLeft,
}

pub struct BitCount {
    start: Value,
    step: Step,
    /// Whether the test is of the number before the round's step.
    tests_first: bool,
}

pub fn recognize(function: &Function, shape: &SimpleLoop) -> Option<BitCount> {
    let condition = function.operand(function.terminator(shape.latch), 0);
    let goes_on = Comparison::of(function, condition, function[shape.latch].successors[0] == shape.header)?;
    let (tested, ty) = (goes_on.left, function[goes_on.left].ty);
    if goes_on.predicate != Predicate::NotEqual
        || !function.is_zero(goes_on.right)
        || !matches!(ty, Type::I32 | Type::I64)
    {
        return None;
    }
    let phi = function.phis(shape.header).find(|&phi| phi == tested || shape.next_of(function, phi) == tested)?;
    let next = shape.next_of(function, phi);
    let Op::Binary(op) = function[next].op else { return None };
    let is_less_one = |value: Value| {
        function[value].op == Op::Binary(BinaryOp::Add)
            && function.operand(value, 0) == phi
            && function.signed_constant(function.operand(value, 1)) == Some(-1)
    };
    let [left, right] = [0, 1].map(|index| function.operand(next, index));
    let step = match (op, function.signed_constant(right)) {
        (BinaryOp::And, _) if (left == phi && is_less_one(right)) || (right == phi && is_less_one(left)) => {
            Step::ClearLowest
        }
        (BinaryOp::LogicalShiftRight, Some(1)) if left == phi => Step::ShiftRight,
        (BinaryOp::ShiftLeft, Some(1)) if left == phi => Step::ShiftLeft,
        _ => return None,
    };
    Some(BitCount { start: shape.start_of(function, phi), step, tests_first: phi == tested })
}

impl BitCount {
    /// Its number, in 64 bits.
    pub fn last_round(&self, builder: &mut Builder) -> Value {
        let ty = builder[self.start].ty;
        let steps = match self.step {
            Step::ClearLowest => builder.intrinsic(Intrinsic::CountOnes, ty, &[self.start]),
            Step::ShiftRight | Step::ShiftLeft => {
                let is_right = matches!(self.step, Step::ShiftRight);
                let count = if is_right { Intrinsic::CountLeadingZeros } else { Intrinsic::CountTrailingZeros };
                let (zeros, width) =
                    (builder.intrinsic(count, ty, &[self.start]), builder.integer(ty, ty.bits().into()));
                builder.binary(BinaryOp::Subtract, width, zeros)
            }
        };
        let last = builder.binary_with_constant(BinaryOp::Subtract, steps, (!self.tests_first).into());
        let (is_zero, zero) = (builder.compare_with_constant(Predicate::Equal, self.start, 0), builder.integer(ty, 0));
        let last = builder.select(is_zero, zero, last);
        builder.resize(last, Type::I64, false)
    }
}
