//! Tells the integer constant expressions of C17 6.6p6 from the others that can be folded.

use crate::Sema;
use crate::scope::{Entity, Namespace};
use crate::syntax::{Expr, ExprKind, UnaryOperator};
use sancc_preprocess::literal::{self, Number};
use sancc_source::Warning;

impl Sema<'_, '_> {
    fn is_float_literal(&self, syntax: &Expr) -> bool {
        let ExprKind::Number(spelling) = syntax.without_parens().kind else { return false };
        self.literals.get(spelling).is_none()
            && !matches!(literal::number(self.context.names.bytes(spelling)), Ok(Number::Integer(_)))
    }

    /// Whether it has a part that the standard does not allow in one.
    pub(crate) fn needs_folding(&self, syntax: &Expr) -> bool {
        use UnaryOperator::{AddressOf, Dereference};
        let mut pending = smallvec::SmallVec::<[&Expr; 8]>::from_elem(syntax, 1);
        while let Some(part) = pending.pop() {
            match part.kind {
                ExprKind::Number(_) if self.is_float_literal(part) => return true,
                ExprKind::Identifier(name) => match self.scopes.find(Namespace::Ordinary, name).entity {
                    Entity::Local(id) if !self.unit[id].is_constexpr => return true,
                    Entity::Global(id) if !self.unit[id].is_constexpr => return true,
                    _ => {}
                },
                ExprKind::Unary(AddressOf | Dereference, _)
                | ExprKind::Index(..)
                | ExprKind::String(_)
                | ExprKind::Member { is_arrow: true, .. }
                | ExprKind::CompoundLiteral(..) => return true,
                ExprKind::Cast(name, _) if !name.declarator.derivations.is_empty() => return true,
                ExprKind::Cast(_, operand) if self.is_float_literal(operand) => {}
                ExprKind::Paren(operand) | ExprKind::Unary(_, operand) | ExprKind::Cast(_, operand) => {
                    pending.push(operand)
                }
                ExprKind::Binary(_, left, right) => pending.extend([left, right]),
                // After `__builtin_constant_p`, whatever folds will do.
                ExprKind::Conditional(parts) if !matches!(parts.condition.without_parens().kind, ExprKind::Call(_)) => {
                    pending.extend([&parts.condition, &parts.otherwise].into_iter().chain(&parts.then));
                }
                _ => {}
            }
        }
        false
    }

    /// For an expression that has been folded where the standard wants an integer constant expression.
    #[inline]
    pub(crate) fn check_folding(&mut self, syntax: &Expr) {
        if self.context.diagnostics.may_warn(Warning::GnuFoldingConstantQuiet)
            && self.extensions == 0
            && self.needs_folding(syntax)
        {
            let message = "this is no integer constant expression; folding it is a GNU extension";
            self.warn(Warning::GnuFoldingConstantQuiet, syntax.start(), message);
            self.underline(syntax);
        }
    }
}
