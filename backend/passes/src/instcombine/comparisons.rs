//! Rules for comparisons and selects.

use super::Combiner;
use crate::analysis::is_non_negative;
use crate::fold;
use Predicate::*;
use sancc_ir::*;

impl Combiner<'_, '_> {
    pub(super) fn comparison(&mut self, predicate: Predicate, left: Value, right: Value) -> Option<Value> {
        if self.constant(left).is_some() {
            return Some(self.compare(predicate.swapped(), right, left));
        }
        if let Some(bits) = self.constant(right) {
            return self.against_constant(predicate, left, bits);
        }
        if let Some((first, second)) =
            self.as_byte_swap(left).zip(self.as_byte_swap(right)).filter(|_| predicate.is_equality())
        {
            return Some(self.compare(predicate, first, second));
        }
        let ((op, first), (other_op, second)) = (self.as_cast(left)?, self.as_cast(right)?);
        let predicate = match op {
            _ if op != other_op || self.type_of(first) != self.type_of(second) => return None,
            CastOp::ZeroExtend => predicate.to_unsigned(),
            CastOp::SignExtend | CastOp::PointerToInteger | CastOp::IntegerToPointer => predicate,
            _ => return None,
        };
        Some(self.compare(predicate, first, second))
    }

    fn as_byte_swap(&self, value: Value) -> Option<Value> {
        (self.builder[value].op == Op::Intrinsic(Intrinsic::ByteSwap)).then(|| self.builder.operand(value, 0))
    }

    fn against_constant(&mut self, predicate: Predicate, left: Value, bits: u128) -> Option<Value> {
        let ty = self.type_of(left);
        if ty == Type::I1 {
            return self.by_truth(left, [1, 0].map(|value| predicate.evaluate(ty, value, bits)));
        }
        // `simplify` has dealt with the integer constants at which these would wrap.
        match (predicate, bits) {
            _ if ty == Type::Pointer => {}
            (UnsignedLess, 1) => return Some(self.compare_with(Equal, left, 0)),
            (UnsignedGreater, 0) => return Some(self.compare_with(NotEqual, left, 0)),
            (SignedGreater, 0) if is_non_negative(self.builder, left) => {
                return Some(self.compare_with(NotEqual, left, 0));
            }
            (UnsignedLessOrEqual, _) => return Some(self.compare_with(UnsignedLess, left, bits + 1)),
            (UnsignedGreaterOrEqual, _) => return Some(self.compare_with(UnsignedGreater, left, bits - 1)),
            _ => {}
        }
        if self.builder[left].op == Op::Select {
            let outcome =
                |index: usize| Some(predicate.evaluate(ty, self.constant(self.builder.operand(left, index))?, bits));
            return self.by_truth(self.builder.operand(left, 0), [outcome(1)?, outcome(2)?]);
        }
        if let Some((op, x)) = self.as_cast(left) {
            let from = self.type_of(x);
            return match op {
                CastOp::ZeroExtend if bits <= from.mask() => Some(self.compare_with(predicate.to_unsigned(), x, bits)),
                CastOp::SignExtend if from.signed(bits) == ty.signed(bits) => {
                    Some(self.compare_with(predicate, x, bits))
                }
                CastOp::PointerToInteger | CastOp::IntegerToPointer if bits == 0 => {
                    Some(self.compare_with(predicate, x, 0))
                }
                _ => None,
            };
        }
        if predicate.is_equality() { self.equality(predicate, left, bits) } else { None }
    }

    fn equality(&mut self, predicate: Predicate, left: Value, bits: u128) -> Option<Value> {
        use BinaryOp::*;
        let (op, x, y) = self.as_binary(left)?;
        let keeps_variable = self.context.has(Attribute::REFINE_VALUE_RANGE_WITH_ORIGINAL_VARIABLE);
        match (op, self.constant(y)) {
            (And, Some(mask)) if mask == bits && mask.is_power_of_two() => {
                Some(self.compare_with(predicate.inverse(), left, 0))
            }
            // The result may be what the program goes on to use.
            _ if keeps_variable || !self.has_one_use(left) => None,
            (Add, Some(addend)) => Some(self.compare_with(predicate, x, bits.wrapping_sub(addend))),
            (Xor, Some(mask)) => Some(self.compare_with(predicate, x, bits ^ mask)),
            (Subtract, None) if bits == 0 => {
                let (x, y) = self.three_way_operands(x, y).unwrap_or((x, y));
                Some(self.compare(predicate, x, y))
            }
            (Xor, None) if bits == 0 => Some(self.compare(predicate, x, y)),
            (And, Some(mask)) if bits == 0 && self.has_one_use(x) => {
                let ty = self.type_of(x);
                let (inner, mask) = match (self.as_binary_with_constant(x), self.as_cast(x)) {
                    (Some((LogicalShiftRight, inner, count)), _) => {
                        (inner, fold::binary(ShiftLeft, ty, mask, count).filter(|&moved| moved < 1 << 31)?)
                    }
                    (_, Some((CastOp::ZeroExtend, inner))) => (inner, mask),
                    _ => return None,
                };
                let masked = self.with_constant(And, inner, mask);
                Some(self.compare_with(predicate, masked, 0))
            }
            _ => None,
        }
    }

    /// The `a` and `b` of `(a > b) - (a < b)`.
    fn three_way_operands(&self, above: Value, below: Value) -> Option<(Value, Value)> {
        let test = |value: Value| {
            let (CastOp::ZeroExtend, condition) = self.as_cast(value)? else { return None };
            crate::analysis::Comparison::of(self.builder, condition, true)
        };
        let (above, below) = (test(above)?, test(below)?);
        let is_pair =
            matches!(above.predicate, UnsignedGreater | SignedGreater) && below.predicate == above.predicate.swapped();
        (is_pair && (above.left, above.right) == (below.left, below.right)).then_some((above.left, above.right))
    }

    /// The `i1` that has these values when `condition` is true and when it is false.
    fn by_truth(&mut self, condition: Value, outcomes: [bool; 2]) -> Option<Value> {
        match outcomes {
            [true, false] => Some(condition),
            [false, true] => Some(self.not(condition)),
            [always, _] => self.context.may_fold_undefined().then(|| self.builder.boolean(always)),
        }
    }

    pub(super) fn selection(&mut self, condition: Value, left: Value, right: Value) -> Option<Value> {
        let ty = self.type_of(left);
        if let Some(inner) = self.as_not(condition) {
            return Some(self.make(Op::Select, ty, Flags::empty(), &[inner, right, left]));
        }
        if !ty.is_integer() {
            return None;
        }
        let (first, second) = (self.constant(left)?, self.constant(right)?);
        let (truth, other) = match (first, second) {
            (_, 0) if first == 1 || first == ty.mask() => (condition, first),
            (0, _) if second == 1 || second == ty.mask() => (self.not(condition), second),
            _ => return None,
        };
        Some(self.resize(if other == 1 { CastOp::ZeroExtend } else { CastOp::SignExtend }, truth, ty))
    }
}
