//! How many bits an integer expression needs, and whether it can be negative. Conversions and comparisons both ask.

use crate::{BinaryOperator as Op, Expr, ExprKind, Integer, Sema, Type};

/// Below this depth an operand counts as 0, which draws no warning, so that a long chain takes linear time.
const DEEPEST: u32 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    /// With the sign bit, if there is one.
    pub width: u32,
    pub has_sign: bool,
}

/// Whether a sum or a product may be wider than its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Estimate {
    /// No: programmers expect the sum of two bytes to fit a byte.
    Likely,
    Certain,
}

impl Range {
    pub const BOOLEAN: Self = Self { width: 1, has_sign: false };

    pub fn of_type(integer: Integer) -> Self {
        Self { width: integer.bits.into(), has_sign: integer.is_signed }
    }

    fn of_number(number: i128, is_signed: bool) -> Self {
        let has_sign = is_signed && number < 0;
        Self::new(128 - if has_sign { number.leading_ones() } else { number.leading_zeros() }, has_sign)
    }

    fn new(value_bits: u32, has_sign: bool) -> Self {
        Self { width: value_bits + u32::from(has_sign), has_sign }
    }

    fn value_bits(self) -> u32 {
        self.width.saturating_sub(self.has_sign.into())
    }

    /// The least and the greatest value. Both wrap beyond 127 bits.
    pub fn ends(self) -> (i128, i128) {
        let greatest = u128::MAX.unbounded_shr(128 - self.value_bits().min(128)).cast_signed();
        (if self.has_sign { !greatest } else { 0 }, greatest)
    }

    fn join(self, other: Self) -> Self {
        Self::new(self.value_bits().max(other.value_bits()), self.has_sign || other.has_sign)
    }

    fn shifted_right(self, count: u32) -> Self {
        Self { width: self.width.saturating_sub(count).max(self.has_sign.into()), ..self }
    }

    fn combined(self, operator: Op, other: Self, estimate: Estimate) -> Self {
        let (joined, is_certain) = (self.join(other), estimate == Estimate::Certain);
        match operator {
            Op::And => [self, other].into_iter().filter(|it| !it.has_sign).min_by_key(|it| it.width).unwrap_or(joined),
            Op::Remainder => Self::new(self.value_bits().min(other.value_bits()), self.has_sign),
            Op::Add if is_certain => Self::new(joined.value_bits() + 1, joined.has_sign),
            Op::Subtract if is_certain => {
                Self::new(joined.value_bits() + u32::from(joined.has_sign), self.has_sign || other.width > 0)
            }
            Op::Multiply if is_certain => {
                let bits = self.value_bits() + other.value_bits() + u32::from(self.has_sign && other.has_sign);
                Self::new(bits, joined.has_sign)
            }
            _ => joined,
        }
    }
}

impl<'a> Sema<'_, 'a> {
    /// Pointers and floats count as 64 signed bits.
    pub(super) fn range_of_type(&self, ty: Type) -> Range {
        let width = self.unit.types.width_of(ty);
        width.map_or(Range { width: 64, has_sign: true }, |it| Range { width: it.bits, has_sign: it.is_signed })
    }

    pub(super) fn range(&self, value: &Expr<'a>, estimate: Estimate) -> Range {
        self.range_at(value, estimate, 0)
    }

    fn range_at(&self, value: &Expr<'a>, estimate: Estimate, depth: u32) -> Range {
        let whole = self.range_of_type(value.ty);
        if let Some(number) = if depth > DEEPEST { Some(0) } else { self.number_of(value) } {
            return Range::of_number(number, whole.has_sign);
        }
        let inner = |operand: &Expr<'a>| self.range_at(operand, estimate, depth + 1);
        match value.kind {
            ExprKind::Member(_, field) => field.bits.map_or(whole, |bits| Range { width: bits.width, ..whole }),
            ExprKind::Convert { operand, is_implicit: true } if self.unit.types.is_integer(operand.ty) => {
                let own = inner(operand);
                if own.width >= whole.width { whole } else { Range { has_sign: own.has_sign && whole.has_sign, ..own } }
            }
            ExprKind::Load(last)
            | ExprKind::Negate(last)
            | ExprKind::Complement(last)
            | ExprKind::Assign(_, last)
            | ExprKind::Binary(Op::Comma, _, last) => inner(last),
            ExprKind::Not(_) => Range::BOOLEAN,
            ExprKind::Conditional([condition, then, otherwise]) => match self.truth_of(condition) {
                Some(truth) => inner(if truth { then } else { otherwise }),
                None => inner(then).join(inner(otherwise)),
            },
            ExprKind::Binary(operator, left, right) => match operator {
                Op::LogicalAnd | Op::LogicalOr => Range::BOOLEAN,
                _ if operator.is_comparison() => Range::BOOLEAN,
                // `1 << n` is meant as a mask.
                Op::ShiftLeft => Range { has_sign: whole.has_sign && left.as_integer() != Some(1), ..whole },
                Op::ShiftRight => {
                    inner(left).shifted_right(right.as_integer().and_then(|count| count.try_into().ok()).unwrap_or(0))
                }
                Op::Divide => match (inner(left), right.as_integer()) {
                    (dividend, Some(divisor)) => {
                        let bits = divisor.cast_unsigned() & u128::MAX.unbounded_shr(128 - whole.width.min(128));
                        dividend.shifted_right(bits.checked_ilog2().unwrap_or(u32::MAX))
                    }
                    (dividend, None) => Range { has_sign: dividend.has_sign || inner(right).has_sign, ..dividend },
                },
                _ => {
                    let result = inner(left).combined(operator, inner(right), estimate);
                    Range { width: result.width.min(whole.width), has_sign: result.has_sign && whole.has_sign }
                }
            },
            _ => whole,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn certain_ranges_hold_every_result() {
        let ranges = (1..5).flat_map(|width| [false, true].map(|has_sign| Range { width, has_sign }));
        let values = |range: Range| range.ends().0..=range.ends().1;
        for (left, right) in ranges.clone().flat_map(|left| ranges.clone().map(move |right| (left, right))) {
            for (a, b) in values(left).flat_map(|a| values(right).map(move |b| (a, b))) {
                let results = [
                    (Op::Add, a + b),
                    (Op::Subtract, a - b),
                    (Op::Multiply, a * b),
                    (Op::And, a & b),
                    (Op::Or, a | b),
                    (Op::Xor, a ^ b),
                ];
                for (operator, result) in results {
                    let range = left.combined(operator, right, Estimate::Certain);
                    assert!(values(range).contains(&result), "{a} {operator:?} {b} is outside {range:?}");
                }
                assert!(values(Range::of_number(a, true)).contains(&a));
            }
        }
    }
}
