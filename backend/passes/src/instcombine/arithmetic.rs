//! Rules for arithmetic, bitwise operations and shifts.

use super::Combiner;
use crate::analysis::{is_non_negative, known_bits};
use crate::fold;
use BinaryOp::*;
use sancc_ir::*;

impl Combiner<'_, '_> {
    pub(super) fn integer_binary(&mut self, op: BinaryOp, flags: Flags, left: Value, right: Value) -> Option<Value> {
        let ty = self.type_of(left);
        if op.is_commutative() && self.constant(left).is_some() {
            return Some(self.make(Op::Binary(op), ty, flags, &[right, left]));
        }
        let both_non_negative =
            |combiner: &Self| is_non_negative(combiner.builder, right) && is_non_negative(combiner.builder, left);
        let unsigned = match op {
            SignedDivide if both_non_negative(self) => Some(UnsignedDivide),
            SignedRemainder if both_non_negative(self) => Some(UnsignedRemainder),
            ArithmeticShiftRight if is_non_negative(self.builder, left) => Some(LogicalShiftRight),
            _ => None,
        };
        if let Some(unsigned) = unsigned {
            return Some(self.make(Op::Binary(unsigned), ty, flags, &[left, right]));
        }
        match self.constant(right) {
            Some(bits) => {
                self.cheaper_operation(op, flags, left, bits).or_else(|| self.merge_constants(op, flags, left, bits))
            }
            None if matches!(op, Or | Add)
                && let Some(whole) = self.assembled(left, right) =>
            {
                Some(whole)
            }
            None => self.with_two_variables(op, left, right),
        }
    }

    fn cheaper_operation(&mut self, op: BinaryOp, flags: Flags, left: Value, bits: u128) -> Option<Value> {
        let ty = self.type_of(left);
        let (is_power, exponent) = (bits.is_power_of_two(), u128::from(bits.trailing_zeros()));
        // Negating the lowest number, or taking it for a power of two, would break a signed promise.
        let is_lowest = bits == fold::sign_bit(ty);
        let signed_promise = if is_lowest { Flags::empty() } else { flags & Flags::NO_SIGNED_WRAP };
        let (op, flags, bits) = match op {
            Subtract => (Add, signed_promise, bits.wrapping_neg()),
            Multiply if is_power => (ShiftLeft, signed_promise, exponent),
            UnsignedDivide if is_power => (LogicalShiftRight, flags, exponent),
            SignedDivide if is_power && !is_lowest && flags.contains(Flags::EXACT) => {
                (ArithmeticShiftRight, flags, exponent)
            }
            UnsignedRemainder if is_power => (And, Flags::empty(), bits - 1),
            Multiply if bits == ty.mask() => {
                let zero = self.builder.constant(ty, 0);
                return Some(self.binary(Subtract, zero, left));
            }
            Xor if ty == Type::I1 => {
                let inverse = match self.builder[left].op {
                    Op::Compare(predicate) => Op::Compare(predicate.inverse()),
                    Op::FloatCompare(predicate) => Op::FloatCompare(predicate.inverse()),
                    _ => return None,
                };
                return Some(self.make(
                    inverse,
                    ty,
                    Flags::empty(),
                    &[0, 1].map(|index| self.builder.operand(left, index)),
                ));
            }
            _ => return None,
        };
        let right = self.builder.constant(ty, bits);
        Some(self.make(Op::Binary(op), ty, flags, &[left, right]))
    }

    /// Rules for `(x inner first) outer second`.
    fn merge_constants(&mut self, outer: BinaryOp, flags: Flags, left: Value, second: u128) -> Option<Value> {
        let ty = self.type_of(left);
        let width = u128::from(ty.bits());
        if let (Xor, 1, Some((CastOp::ZeroExtend, truth))) = (outer, second, self.as_cast(left))
            && self.type_of(truth) == Type::I1
        {
            let negated = self.not(truth);
            return Some(self.cast(CastOp::ZeroExtend, negated, ty));
        }
        let (inner, x, first) = self.as_binary_with_constant(left)?;
        if (inner.is_shift() && first >= width) || (outer.is_shift() && second >= width) {
            return None;
        }
        let inner_flags = self.builder[left].flags;
        let folded = |op: BinaryOp| fold::binary(op, ty, first, second);
        Some(match (inner, outer) {
            (Add, Add) => {
                let sum = self.builder.constant(ty, folded(Add)?);
                let fits = ty.signed(first).checked_add(ty.signed(second)) == Some(ty.signed(folded(Add)?));
                let flags = if fits { flags & inner_flags & Flags::NO_SIGNED_WRAP } else { Flags::empty() };
                self.make(Op::Binary(Add), ty, flags, &[x, sum])
            }
            (Multiply, Multiply) | (And, And) | (Or, Or) | (Xor, Xor) => self.with_constant(outer, x, folded(outer)?),
            (Multiply, ShiftLeft) => self.with_constant(Multiply, x, folded(ShiftLeft)?),
            (ShiftLeft, Multiply) => self.with_constant(Multiply, x, second << first),
            (ShiftLeft, ShiftLeft) | (LogicalShiftRight, LogicalShiftRight) if first + second < width => {
                self.with_constant(outer, x, first + second)
            }
            (ArithmeticShiftRight, ArithmeticShiftRight) => {
                self.with_constant(outer, x, (first + second).min(width - 1))
            }
            (ShiftLeft, ArithmeticShiftRight) if first == second && inner_flags.contains(Flags::NO_SIGNED_WRAP) => x,
            (LogicalShiftRight | ArithmeticShiftRight, ShiftLeft)
                if first == second && inner_flags.contains(Flags::EXACT) =>
            {
                x
            }
            (LogicalShiftRight | ArithmeticShiftRight, ShiftLeft) if first == second => {
                self.with_constant(And, x, ty.mask() << first)
            }
            (ShiftLeft, LogicalShiftRight) if first <= second && self.has_one_use(left) => {
                let shifted = self.with_constant(LogicalShiftRight, x, second - first);
                self.with_constant(And, shifted, ty.mask() >> second)
            }
            (SignedDivide, Multiply) if first == second && inner_flags.contains(Flags::EXACT) => x,
            (Or | Xor, And) if first & second == 0 => self.with_constant(And, x, second),
            (ArithmeticShiftRight, And) if second & !(ty.mask() >> first) == 0 && self.has_one_use(left) => {
                let shifted = self.with_constant(LogicalShiftRight, x, first);
                self.with_constant(And, shifted, second)
            }
            // An index's constant part then joins the address's.
            (Add, ShiftLeft | Multiply) if ty == Type::I64 && self.has_one_use(left) => {
                let (offset, scaled) = (folded(outer)?, self.with_constant(outer, x, second));
                self.with_constant(Add, scaled, offset)
            }
            _ => return None,
        })
    }

    fn with_two_variables(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let ty = self.type_of(left);
        let negated = |combiner: &Self, value: Value| match combiner.as_binary(value) {
            Some((Subtract, zero, inner)) if combiner.constant(zero) == Some(0) => Some(inner),
            _ => None,
        };
        match op {
            Add => negated(self, right).map(|inner| self.binary(Subtract, left, inner)),
            Subtract => {
                if let Some(inner) = negated(self, right) {
                    return Some(self.binary(Add, left, inner));
                }
                let (Some((CastOp::PointerToInteger, end)), Some((CastOp::PointerToInteger, start))) =
                    (self.as_cast(left), self.as_cast(right))
                else {
                    return None;
                };
                (self.builder[end].op == Op::PointerAdd
                    && self.builder.operand(end, 0) == start
                    && self.context.may_fold_undefined())
                .then(|| self.builder.operand(end, 1))
            }
            UnsignedDivide | UnsignedRemainder if ty == Type::I64 => {
                // Narrow division is much the faster.
                let is_narrow = |value: Value| known_bits(self.builder, value).maximum(ty) <= Type::I32.mask();
                let [left, right] = (is_narrow(left) && is_narrow(right))
                    .then(|| [left, right].map(|value| self.cast(CastOp::Truncate, value, Type::I32)))?;
                let narrow = self.binary(op, left, right);
                Some(self.cast(CastOp::ZeroExtend, narrow, ty))
            }
            And | Or | Xor => self.rotation(op, left, right).or_else(|| self.rotation(op, right, left)).or_else(|| {
                let (Some((CastOp::ZeroExtend, first)), Some((CastOp::ZeroExtend, second))) =
                    (self.as_cast(left), self.as_cast(right))
                else {
                    return None;
                };
                let pays =
                    self.type_of(first) == self.type_of(second) && self.has_one_use(left) && self.has_one_use(right);
                let narrow = pays.then(|| self.binary(op, first, second))?;
                Some(self.cast(CastOp::ZeroExtend, narrow, ty))
            }),
            _ => None,
        }
    }

    /// `x << n | x >> (width - n)`, with the counts masked or not.
    fn rotation(&mut self, op: BinaryOp, high: Value, low: Value) -> Option<Value> {
        let ((ShiftLeft, x, up), (LogicalShiftRight, same, down)) = (self.as_binary(high)?, self.as_binary(low)?)
        else {
            return None;
        };
        let ty = self.type_of(x);
        let width = u128::from(ty.bits());
        if x != same || op == And || !(8..=64).contains(&width) {
            return None;
        }
        // Only a count's low bits matter, so masks and extensions can be looked through.
        let core = |mut count: Value| loop {
            count = match (self.as_cast(count), self.as_binary_with_constant(count)) {
                (Some((CastOp::ZeroExtend | CastOp::SignExtend, inner)), _) if self.type_of(inner) != Type::I1 => inner,
                (_, Some((And, inner, mask))) if mask & (width - 1) == width - 1 => inner,
                _ => return count,
            };
        };
        let complements = |count: Value, other: Value| matches!(self.as_binary(core(other)), Some((Subtract, total, rest)) if self.constant(total).is_some_and(|total| total % width == 0) && core(rest) == core(count));
        let (intrinsic, count) = match (self.constant(up), self.constant(down)) {
            (Some(first), Some(second)) if first + second == width && first != 0 && second != 0 => {
                (Intrinsic::RotateLeft, up)
            }
            _ if op == Or && complements(up, down) => (Intrinsic::RotateLeft, up),
            _ if op == Or && complements(down, up) => (Intrinsic::RotateRight, down),
            _ => return None,
        };
        Some(self.make(Op::Intrinsic(intrinsic), ty, Flags::empty(), &[x, count]))
    }
}
