//! `musttail`: a call that takes the place of its caller, whatever the level of optimization.

use crate::{Builtin, Expr, ExprKind, Sema, Statement, StatementKind, Type, syntax};
use sancc_options::Abi;

impl<'a> Sema<'_, 'a> {
    /// Applies the attribute to the statement that has just been checked.
    pub(crate) fn require_tail_call(&mut self, syntax: &syntax::Statement) {
        let is_call = |value: syntax::Expr| matches!(value.without_parens().kind, syntax::ExprKind::Call(_));
        let value = match (syntax.kind, self.pending_statements.last()) {
            (
                syntax::StatementKind::Return(Some(written)),
                Some(&Statement { kind: StatementKind::Return(Some(value)), .. }),
            ) if is_call(written) => value,
            _ => return self.error(syntax.location, "'musttail' applies only to the 'return' of a function call"),
        };
        // A builtin that is no call, or an error, needs nothing.
        let call @ &Expr { kind: ExprKind::Call(parts), .. } = value.without_implicit_conversions() else { return };
        if let Some(obstacle) = self.obstacle_to_tail_call(parts[0].ty) {
            return self.error(syntax.location, format!("cannot perform a tail call: {obstacle}"));
        }
        let jump = self.keep(Expr { kind: ExprKind::Builtin(Builtin::TailCall, self.keep_all(&[*call])), ..*call });
        if let Some(statement) = self.pending_statements.last_mut() {
            statement.kind = StatementKind::Return(Some(jump));
        }
    }

    fn obstacle_to_tail_call(&self, pointer: Type) -> Option<&'static str> {
        let (types, state) = (&self.unit.types, self.function.as_ref()?);
        let own = &self.unit[state.id];
        let caller = types.function(own.attributes.rare().full_type.unwrap_or(own.ty))?;
        let callee = types.function(types.pointee(pointer)?)?;
        let is_alike = |(&own, &other): (&Type, &Type)| {
            types.compatible_unqualified(own, other) || (types.is_pointer(own) && types.is_pointer(other))
        };
        let mut in_scope = std::iter::successors(state.innermost_local, |&id| self.unit[id].outer);
        Some(if !callee.has_prototype || !caller.has_prototype {
            "both functions must have prototypes"
        } else if callee.is_variadic || caller.is_variadic {
            "neither function may be variadic"
        } else if callee.abi != caller.abi {
            "both functions must have the same calling convention"
        } else if matches!(caller.abi, Abi::PreserveMost | Abi::PreserveAll) {
            "the caller must preserve the registers of its arguments"
        } else if callee.parameters.len() != caller.parameters.len()
            || !caller.parameters.iter().zip(callee.parameters).chain([(&caller.result, &callee.result)]).all(is_alike)
        {
            "the callee's parameters and result must have the types of the caller's"
        } else if in_scope.any(|id| self.unit[id].cleanup.is_some()) {
            "a variable in scope needs cleaning up after the call"
        } else {
            return None;
        })
    }
}
