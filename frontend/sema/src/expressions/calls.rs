//! Function calls (C17 6.5.2.2).

use super::Purpose;
use crate::*;
use smallvec::{SmallVec, smallvec};

impl<'a> Sema<'_, 'a> {
    pub(crate) fn call(&mut self, call: &syntax::Call) -> Expr<'a> {
        let location = call.callee.start();
        if let syntax::ExprKind::Identifier(symbol) = call.callee.without_parens().kind {
            match self.scopes.find(Namespace::Ordinary, symbol).entity {
                Entity::None => {
                    if let Some(result) = self.builtin_call(&self.name(symbol), call, location) {
                        return result;
                    }
                    self.declare_implicitly(syntax::Name { symbol, location });
                }
                Entity::Global(id) if self.unit[id].is_overloaded => {
                    let arguments = self.arguments(call);
                    let callee = self.resolve_overload(syntax::Name { symbol, location }, &arguments);
                    return self.finish_call(callee, &arguments, location, call.close);
                }
                _ => {}
            }
        }
        let callee = self.value(&call.callee);
        let arguments = self.arguments(call);
        self.finish_call(callee, &arguments, location, call.close)
    }

    pub(crate) fn arguments(&mut self, call: &syntax::Call) -> SmallVec<[(Expr<'a>, Location); 6]> {
        call.arguments.iter().map(|argument| (self.value(argument), argument.start())).collect()
    }

    pub(crate) fn require_argument_count(
        &mut self,
        expected: usize,
        allows_more: bool,
        arguments: &[(Expr, Location)],
        close: Location,
    ) -> bool {
        let count = arguments.len();
        let (amount, location) = match arguments.get(expected) {
            Some(extra) if !allows_more => ("many", extra.1),
            None if count < expected => ("few", close),
            _ => return true,
        };
        self.error(
            location,
            format!(
                "too {amount} arguments to function call, expected {}{expected}, have {count}",
                if allows_more { "at least " } else { "" }
            ),
        );
        false
    }

    pub(crate) fn finish_call(
        &mut self,
        callee: Expr<'a>,
        arguments: &[(Expr<'a>, Location)],
        location: Location,
        close: Location,
    ) -> Expr<'a> {
        let Some(function) = self.unit.types.pointee(callee.ty).and_then(|target| self.unit.types.function(target))
        else {
            return self.invalid(
                location,
                format!("called object type {} is not a function or function pointer", self.show(callee.ty)),
            );
        };
        let (ty, global) = (function.result, callee.addressed_global());
        if !self.require_argument_count(
            function.parameters.len(),
            function.is_variadic || !function.has_prototype,
            arguments,
            close,
        ) {
            if let Some(id) = global.filter(|&id| !self.unit[id].is_implicit) {
                self.context.note(self.unit[id].location, format!("'{}' declared here", self.name(self.unit[id].name)));
            }
            return Expr::invalid(location);
        }
        if !self.unit.types.is_complete(ty) && !self.unit.types.is_void(ty) {
            return self.invalid(location, format!("calling a function with incomplete return type {}", self.show(ty)));
        }
        let (mut parts, mark): (SmallVec<[Expr; 8]>, _) = (smallvec![callee], self.context.diagnostics.mark());
        for (index, &(value, location)) in arguments.iter().enumerate() {
            parts.push(match function.parameters.get(index) {
                Some(&parameter) => self.convert_for(Purpose::Argument, value, parameter, location),
                None if self.unit.types.is_void(value.ty) => {
                    self.invalid(location, "argument type 'void' is incomplete")
                }
                None => self.convert(value, self.unit.types.promoted_argument(self.promoted_type(&value))),
            });
        }
        if let Some(id) = global {
            if self.context.diagnostics.mark() > mark && !self.unit[id].is_implicit {
                self.context.note(self.unit[id].location, format!("'{}' declared here", self.name(self.unit[id].name)));
            }
            if self.unit[id].attributes.rare.is_some() {
                self.apply_call_attributes(id, &mut parts, location);
            }
            if let Some(builtin) = self.unit[id].builtin
                && self.unit[id].attributes.rare().complaint.is_none()
                && (self.unit[id].label.is_some() || !self.scopes.enclosing_attributes.contains(Attribute::NO_BUILTIN))
                && let Some(result) = self.library_builtin(builtin, &parts[1..], ty, location)
            {
                return result;
            }
        }
        Expr { kind: ExprKind::Call(self.keep_all(&parts)), ty, location }
    }
}
