//! Warnings about values, variables and functions that nothing uses.

use crate::*;
use syntax::ExprKind as Syntax;

impl<'a> Sema<'_, 'a> {
    pub(crate) fn check_discarded(&mut self, syntax: &syntax::Expr, value: &Expr) {
        let location = syntax.location;
        match value.kind {
            ExprKind::Call([callee, ..]) => {
                if callee
                    .addressed_global()
                    .is_some_and(|id| self.unit[id].attributes.has(Attribute::WARN_UNUSED_RESULT))
                    && !self.unit.types.is_void(value.ty)
                {
                    self.warn(
                        Warning::UnusedResult,
                        value.location,
                        "ignoring return value of function declared with 'warn_unused_result' attribute",
                    );
                }
            }
            ExprKind::Assign(&Expr { kind: ExprKind::Local(id), .. }, _) => self.unit[id].stores += 1,
            _ if location.is_in_macro() || self.unit.types.is_void(value.ty) || value.ty.is_error() => {}
            ExprKind::Binary(operator, ..) if operator.is_comparison() => {
                self.warn(Warning::UnusedComparison, location, "comparison result unused")
            }
            _ if matches!(
                syntax.without_parens().kind,
                Syntax::Call(_) | Syntax::Cast(..) | Syntax::Conditional(_)
            ) || value.has_side_effects() => {}
            _ => self.warn(Warning::UnusedValue, location, "expression result unused"),
        }
    }
}
