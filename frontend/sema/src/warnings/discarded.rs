//! Expressions whose value nothing uses.

use super::Written;
use super::written::place_of;
use crate::{Attribute, BinaryOperator as Op, Expr, ExprKind, Qualifiers, Sema};
use sancc_parse::syntax::{Conditional, ExprKind as Syntax, UnaryOperator as Unary};
use sancc_source::Warning;

fn is_step(operator: Unary) -> bool {
    matches!(operator, Unary::PreIncrement | Unary::PostIncrement | Unary::PreDecrement | Unary::PostDecrement)
}

impl<'a> Sema<'_, 'a> {
    /// An assignment whose value is dropped does not use its variable.
    #[inline]
    pub(super) fn count_store(&mut self, written: &Written) {
        let target = match written.kind {
            Syntax::Assign(_, target, _) => target,
            Syntax::Unary(operator, target) if is_step(operator) => target,
            _ => return,
        };
        match (target.kind, self.typed(target).kind) {
            (Syntax::Identifier(_), ExprKind::Local(id)) => self.unit[id].stores += 1,
            (Syntax::Identifier(_), ExprKind::Global(id)) => {
                self.unit[id].reads = self.unit[id].reads.saturating_sub(1)
            }
            _ => {}
        }
    }

    /// Whether evaluating it changes something. A call or a volatile read only may, and counts if `counts_possible`.
    pub(super) fn has_effects(&self, value: &Expr<'a>, counts_possible: bool) -> bool {
        let is_pure = |callee: &Expr| {
            callee.addressed_global().is_some_and(|id| self.unit[id].attributes.has(Attribute::PURE | Attribute::CONST))
        };
        match value.kind {
            ExprKind::Assign(..) | ExprKind::Modify(_) => true,
            ExprKind::Call([callee, ..]) if counts_possible && !is_pure(callee) => true,
            ExprKind::Statements(..) => counts_possible,
            ExprKind::Builtin(builtin, _) if counts_possible && !builtin.is_pure() => true,
            ExprKind::Load(place) if counts_possible && place.ty.has(Qualifiers::VOLATILE) => true,
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Integer(_) => false,
            _ => value.operands().iter().rev().any(|operand| self.has_effects(operand, counts_possible)),
        }
    }

    /// The part that is worked out for nothing, if the whole is.
    fn idle_part<'w>(&self, written: &'w Written<'w>) -> Option<&'w Written<'w>> {
        let value = self.typed(written);
        match written.kind {
            Syntax::Assign(..) | Syntax::VaArg(..) | Syntax::Statements(_) => None,
            Syntax::Unary(operator, _) if is_step(operator) => None,
            Syntax::Paren(inner) | Syntax::Unary(Unary::Extension, inner) => self.idle_part(inner),
            Syntax::Binary(Op::Comma, _, last) if self.literal(last) == Some(0) => None,
            Syntax::Binary(Op::Comma, _, last) => self.idle_part(last),
            Syntax::Binary(Op::LogicalAnd | Op::LogicalOr, first, last)
            | Syntax::Conditional(Conditional { then: Some(first), otherwise: last, .. }) => {
                self.idle_part(last).filter(|_| self.idle_part(first).is_some())
            }
            Syntax::Conditional(parts) => self.idle_part(&parts.otherwise),
            Syntax::Choose([condition, first, second]) => {
                self.idle_part(if self.number_in(condition)? != 0 { first } else { second })
            }
            Syntax::Generic(selection) => {
                let mut arms = selection.associations.iter().map(|association| &association.1);
                self.idle_part(arms.find(|arm| self.typed(arm).location == value.location)?)
            }
            _ if value.ty.is_error() || self.unit.types.is_void(value.ty) => None,
            Syntax::Call(call) => {
                let is_pointless = Attribute::WARN_UNUSED_RESULT | Attribute::PURE | Attribute::CONST;
                self.unit[self.callee(&call.callee)?].attributes.has(is_pointless).then_some(written)
            }
            _ if value.is_lvalue() && value.ty.has(Qualifiers::VOLATILE) => None,
            _ => Some(written),
        }
    }

    #[inline]
    pub(super) fn check_discarded(&mut self, written: &Written, is_before_comma: bool) {
        self.count_store(written);
        if !matches!(written.kind, Syntax::Assign(..))
            && !self.inspection.is_measured
            && let Some(idle) = self.idle_part(written)
        {
            self.flag_discarded(written, idle, is_before_comma);
        }
    }

    #[cold]
    fn flag_discarded(&mut self, written: &Written, idle: &Written, is_before_comma: bool) {
        let (place, is_macro) = (place_of(idle), place_of(written.without_parens()).is_in_macro_body());
        match (written.kind, idle.kind) {
            (Syntax::Paren(_), _) if self.is_from_macro(written.location, "UNREFERENCED_PARAMETER") => {}
            (Syntax::Binary(operator, ..), _) if operator.is_comparison() && !is_macro => {
                if self.flag(Warning::UnusedComparison, written.location, &[written], "comparison result unused")
                    && operator == Op::Equal
                {
                    self.suggest_token(written.position, "=", "'=' assigns");
                }
            }
            (_, Syntax::Call(call))
                if self
                    .callee(&call.callee)
                    .is_some_and(|id| self.unit[id].attributes.has(Attribute::WARN_UNUSED_RESULT)) =>
            {
                let text = "ignoring return value of function declared with 'warn_unused_result' attribute";
                self.flag(Warning::UnusedResult, place, &[idle], text);
            }
            _ if is_macro => {}
            (_, Syntax::Call(_)) => {
                _ = self.flag(Warning::UnusedValue, place, &[idle], "result unused of a function that has no effects")
            }
            _ => {
                let text = if is_before_comma {
                    "the left operand of this comma has no effect"
                } else {
                    "expression result unused"
                };
                if self.flag(Warning::UnusedValue, place, &[idle], text) {
                    self.only_if_it_runs();
                }
            }
        }
    }
}
