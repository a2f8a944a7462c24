//! Arithmetic on `_Float16` and `__bf16`, and on complex numbers and vectors of them.
//!
//! It is done in `float`. As in clang, the result of one operator is not rounded on its way to another.

use crate::{Lowering, Operand};
use sancc_ir::{self as ir, BinaryOp, Value};
use sancc_sema::{BinaryOperator as Op, Expr, ExprKind, Modify, Type};

/// A value in `float`: a real or complex number, or the lanes of a vector.
pub type Promoted = Vec<Operand>;

impl<'a> Lowering<'_, '_, 'a> {
    #[inline]
    pub fn is_made_of_halves(&self, ty: Type) -> bool {
        self.types.is_half(self.types.element(ty))
    }

    /// An arithmetic operator whose result is made of halves.
    #[inline(never)]
    pub fn half_arithmetic(&mut self, expression: &Expr<'a>) -> Operand {
        let (values, ty) = (self.unrounded(expression), expression.ty);
        let half = self.types.element(ty);
        if self.types.vector(ty).is_some() {
            return self.vector_from_lanes(ty, |this, index| this.round_to_half(values[index as usize].scalar(), half));
        }
        self.each_part(values[0], |this, part| this.round_to_half(part, half))
    }

    /// The right operand of a compound assignment is not rounded either.
    pub fn half_operand(&mut self, modify: &Modify<'a>) -> Option<Promoted> {
        let ExprKind::Binary(_, _, right) = modify.update.without_implicit_conversions().kind else { return None };
        let operand =
            modify.operand.filter(|_| matches!(right.kind, ExprKind::Bound) && self.is_made_of_halves(right.ty))?;
        Some(self.promoted(operand))
    }

    fn unrounded(&mut self, expression: &Expr<'a>) -> Promoted {
        match expression.kind {
            ExprKind::Binary(operator, left, right) => {
                let first = self.promoted(left);
                let second = match (right.kind, &self.promoted_bound) {
                    (ExprKind::Bound, Some(bound)) => bound.clone(),
                    _ => self.promoted(right),
                };
                self.locate(expression.location);
                let apply =
                    |(left, right)| self.binary(operator, (left, Type::FLOAT), (right, Type::FLOAT), Type::FLOAT);
                first.into_iter().zip(second).map(apply).collect()
            }
            ExprKind::Negate(operand) | ExprKind::Complement(operand) => {
                let is_negation = matches!(expression.kind, ExprKind::Negate(_));
                self.promoted(operand).into_iter().map(|value| self.unary(is_negation, value, Type::FLOAT)).collect()
            }
            _ => unreachable!("the expression is an operator's"),
        }
    }

    fn promoted(&mut self, expression: &Expr<'a>) -> Promoted {
        let is_arithmetic = matches!(
            expression.kind,
            ExprKind::Binary(Op::Add | Op::Subtract | Op::Multiply | Op::Divide, ..) | ExprKind::Negate(_)
        );
        if is_arithmetic && !self.shared.language.no_excess_precision {
            return self.unrounded(expression);
        }
        let (value, half) = (self.value(expression), self.types.element(expression.ty));
        let Some((_, count)) = self.types.vector(expression.ty) else {
            return vec![self.each_part(value, |this, part| this.half_to_float(part, half))];
        };
        let lane = |index: u32| {
            let bits = self.lane(value, half, index);
            Operand::Scalar(self.half_to_float(bits, half))
        };
        (0..count).map(lane).collect()
    }

    fn each_part(&mut self, number: Operand, mut change: impl FnMut(&mut Self, Value) -> Value) -> Operand {
        match number {
            Operand::Complex(real, imaginary) => Operand::Complex(change(self, real), change(self, imaginary)),
            _ => Operand::Scalar(change(self, number.scalar())),
        }
    }

    /// Does `operation` on the values as floats, and rounds its result.
    pub fn in_float(
        &mut self,
        values: &[Value],
        half: Type,
        operation: impl FnOnce(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let values = Vec::from_iter(values.iter().map(|&value| self.half_to_float(value, half)));
        let result = operation(self, &values);
        if self.ir[result].ty == ir::Type::F32 { self.round_to_half(result, half) } else { result }
    }

    /// Whether a scalar of any type is not zero.
    #[inline]
    pub fn is_true(&mut self, value: Operand, ty: Type) -> Value {
        if self.types.wide_integer(ty).is_some() {
            let number = self.words_of(value, ty);
            return self.has_set_bit(number);
        }
        if !self.is_made_of_halves(ty) {
            return self.is_nonzero(value);
        }
        let magnitude = self.each_part(value, |this, part| this.ir.binary_with_constant(BinaryOp::And, part, 0x7fff));
        self.is_nonzero(magnitude)
    }
}
