//! The variable arguments of an `ms_abi` function. Its list is a `char *`.

use crate::{Builtin, Expr, ExprKind, Sema, Type};
use sancc_options::{Abi, Architecture};
use sancc_source::Location;

impl<'a> Sema<'_, 'a> {
    /// The object whose value this is, if it can be such a list.
    pub(super) fn microsoft_list(&self, list: Expr<'a>) -> Option<&'a Expr<'a>> {
        let types = &self.unit.types;
        let ExprKind::Load(object) = list.without_implicit_conversions().kind else { return None };
        let is_list = types.pointee(object.ty).is_some_and(|target| types.canonical(target) == Type::CHAR);
        (is_list && !object.ty.has(crate::Qualifiers::CONST) && types.target.architecture == Architecture::X86_64)
            .then_some(object)
    }

    /// `VaStart` or `MicrosoftVaArg`.
    pub(super) fn on_microsoft_list(
        &mut self,
        builtin: Builtin,
        list: &'a Expr<'a>,
        ty: Type,
        location: Location,
    ) -> Expr<'a> {
        let address = self.address_of(*list, location);
        Expr { kind: ExprKind::Builtin(builtin, self.keep_all(&[address])), ty, location }
    }

    pub(super) fn microsoft_list_builtin(
        &mut self,
        name: &str,
        arguments: &[Expr<'a>],
        location: Location,
    ) -> Option<Expr<'a>> {
        let list = self.microsoft_list(arguments[0])?;
        let value = match (name, arguments) {
            ("ms_va_start", [_, _]) => {
                self.check_variadic(name, Abi::Microsoft, location)?;
                return Some(self.on_microsoft_list(Builtin::VaStart, list, Type::VOID, location));
            }
            ("ms_va_copy", &[_, from]) if self.microsoft_list(from).is_some() => {
                Expr { kind: ExprKind::Assign(list, self.keep(from)), ty: list.ty.bare(), location }
            }
            ("ms_va_end", _) => self.address_of(*list, location),
            _ => return None,
        };
        Some(self.cast(value, Type::VOID, location))
    }

    /// Nothing outside a function.
    pub(super) fn check_variadic(&mut self, name: &str, abi: Abi, location: Location) -> Option<()> {
        let function = self.unit.types.function(self.unit[self.function.as_ref()?.id].ty)?;
        if !function.is_variadic {
            self.error(location, format!("'{name}' used in function with fixed args"));
        } else if (function.abi == Abi::Microsoft) != (abi == Abi::Microsoft) {
            self.error(location, format!("'{name}' used in a function that is '{}'", function.abi.attribute()));
        }
        Some(())
    }
}
