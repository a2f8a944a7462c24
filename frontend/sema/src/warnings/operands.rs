//! Warnings about the operands of a binary operator: their values, their signs, and how they are grouped.

use crate::expressions::bit_field_width;
use crate::*;
use BinaryOperator as Op;
use syntax::ExprKind as Syntax;

/// An operand as it was written, and its value.
type Operand<'o, 'a> = (&'o syntax::Expr<'o>, &'o Expr<'a>);

fn outer_operator(syntax: &syntax::Expr) -> Option<Op> {
    if let Syntax::Binary(operator, ..) = syntax.kind { Some(operator) } else { None }
}

fn is_string(value: &Expr) -> bool {
    matches!(value.kind, ExprKind::Address(Expr { kind: ExprKind::String(_), .. }))
}

impl<'a> Sema<'_, 'a> {
    #[inline(never)]
    pub(crate) fn check_operands(
        &mut self,
        operator: Op,
        left: Operand<'_, 'a>,
        right: Operand<'_, 'a>,
        location: Location,
    ) {
        if location.is_in_macro() || self.unevaluated > 0 {
            return;
        }
        if let Some((warning, message)) = self.misleading_grouping(operator, left, right) {
            self.warn(warning, location, message);
        }
        let (first, second) = (left.1, right.1);
        if let Some((warning, message)) = self.undefined_operation(operator, first, second) {
            self.warn_if_it_runs(warning, location, message);
        }
        if !operator.is_comparison() {
            return;
        }
        if (is_string(first) || is_string(second)) && !self.is_null_constant(first) && !self.is_null_constant(second) {
            self.warn(Warning::StringCompare, location, "result of comparison against a string literal is unspecified");
        } else if self.context.diagnostics.may_warn(Warning::SignCompare) && self.mixes_signs(operator, first, second) {
            let types = format!("{} and {}", self.show(first.ty), self.show(second.ty));
            self.warn_if_it_runs(
                Warning::SignCompare,
                location,
                format!("comparison of integers of different signs: {types}"),
            );
        }
    }

    fn undefined_operation(&self, operator: Op, first: &Expr, second: &Expr) -> Option<(Warning, &'static str)> {
        let (count, integer) = (second.as_integer()?, self.unit.types.integer(self.unit.types.promoted(first.ty))?);
        let shifted = first.as_integer().filter(|_| integer.is_signed && !self.language.wrapping_arithmetic);
        Some(match (operator, shifted) {
            (Op::Divide | Op::Remainder, _) if count == 0 => (Warning::DivisionByZero, "division by zero is undefined"),
            _ if !operator.is_shift() => return None,
            _ if count < 0 => (Warning::ShiftCountNegative, "shift count is negative"),
            _ if count >= integer.bits.into() => (Warning::ShiftCountOverflow, "shift count >= width of type"),
            (Op::ShiftLeft, Some(..0)) => {
                (Warning::ShiftNegativeValue, "shifting a negative signed value is undefined")
            }
            // A shift that only reaches the sign bit is too common to warn of.
            (Op::ShiftLeft, Some(value)) if i128::from(128 - value.leading_zeros()) + count > integer.bits.into() => {
                (Warning::ShiftOverflow, "signed shift result needs more bits than its type has")
            }
            _ => return None,
        })
    }

    fn misleading_grouping(
        &self,
        operator: Op,
        left: Operand<'_, 'a>,
        right: Operand<'_, 'a>,
    ) -> Option<(Warning, &'static str)> {
        let inner = [outer_operator(left.0), outer_operator(right.0)];
        let either = |test: fn(Op) -> bool| inner.iter().flatten().copied().any(test);
        let is_comparison = inner.map(|operator| operator.is_some_and(Op::is_comparison));
        // With a constant in it, as in `a || b && "why"`, either grouping may mean the same.
        let is_open_conjunction = |(syntax, value): Operand<'_, 'a>| {
            outer_operator(syntax) == Some(Op::LogicalAnd)
                && matches!(value.kind, ExprKind::Binary(_, a, b) if ![a, b].iter().any(|it| is_string(it) || it.as_integer().is_some()))
        };
        Some(match operator {
            Op::ShiftLeft | Op::ShiftRight if either(|it| matches!(it, Op::Add | Op::Subtract)) => {
                (Warning::ShiftOperatorParentheses, "a shift has lower precedence than '+' and '-'")
            }
            Op::And | Op::Or | Op::Xor
                if is_comparison[0] != is_comparison[1] && !either(|it| matches!(it, Op::And | Op::Or | Op::Xor)) =>
            {
                (Warning::Parentheses, "a bitwise operator has lower precedence than a comparison")
            }
            Op::Or | Op::Xor if either(|it| it == Op::And) => {
                (Warning::BitwiseOperatorParentheses, "'&' within '|' or '^'")
            }
            Op::LogicalOr
                if (is_open_conjunction(left) || is_open_conjunction(right))
                    && left.1.as_integer().or(right.1.as_integer()).is_none() =>
            {
                (Warning::LogicalOperatorParentheses, "'&&' within '||'")
            }
            _ => return None,
        })
    }

    fn mixes_signs(&self, operator: Op, first: &Expr<'a>, second: &Expr<'a>) -> bool {
        let types = &self.unit.types;
        let (signed, unsigned) = if types.is_signed(first.ty) { (first, second) } else { (second, first) };
        let is_plain = |value: &Expr| matches!(value.kind, ExprKind::Load(_) | ExprKind::Call(_));
        // Evaluating each operand of a long chain would take quadratic time.
        let may_be_negative = |value: &Expr<'a>| match is_plain(value) {
            true => self.unit.evaluate_integer(value).is_none_or(|number| number < 0),
            false => value.as_integer().is_some_and(|number| number < 0),
        };
        let is_narrow =
            |value: &Expr| bit_field_width(value).is_some_and(|width| u64::from(width) < 8 * types.size(value.ty));
        let is_equality = matches!(operator, Op::Equal | Op::NotEqual);
        types.is_signed(signed.ty)
            && types.is_integer(unsigned.ty)
            && !types.is_signed(types.common_real(self.promoted_type(signed), self.promoted_type(unsigned)))
            && may_be_negative(signed)
            && (!is_equality || (is_plain(unsigned) && !is_narrow(unsigned) && self.unit.evaluate(unsigned).is_none()))
    }
}
