//! Arguments that the function's attributes, or its missing prototype, speak against.

use super::Written;
use super::written::{Variable, place_of, without_casts};
use crate::{Definition, FunctionType, GlobalId, Length, Sema, Type, TypeKind};
use sancc_parse::syntax::{Call, ExprKind as Syntax};
use sancc_source::Warning;

impl<'a> Sema<'_, 'a> {
    /// The name of the C library's function that this is, without any `__builtin_`.
    #[inline]
    pub(super) fn library_name(&self, id: GlobalId) -> Option<&'a [u8]> {
        let (global, name) = (&self.unit[id], self.context.names.bytes(self.unit[id].name));
        let is_known =
            global.is_external && !global.contradicts_library && self.language.builtins && !self.language.freestanding;
        name.strip_prefix(b"__builtin_").or(is_known.then_some(name))
    }

    pub(super) fn check_call(&mut self, written: &Written, call: &Call, function: &FunctionType) {
        let id = self.callee(&call.callee);
        if !function.has_prototype {
            self.check_call_without_prototype(written, call, id);
        }
        let Some(id) = id else { return };
        if self.unit[id].attributes.rare.is_some() {
            self.check_sentinel(id, call, function);
            self.check_least_lengths(id, call);
        }
        if let Some(format) = self.format_of(id) {
            self.check_format(format, call);
        }
        if let Some(name) = self.library_name(id) {
            self.check_library_call(name, written, call, function);
        }
    }

    #[cold]
    fn check_call_without_prototype(&mut self, written: &Written, call: &Call, id: Option<GlobalId>) {
        if id.is_some_and(|id| self.unit[id].is_implicit) {
            return;
        }
        if let Some(id) = id
            && let Definition::Function(definition) = self.unit[id].definition
            && definition.parameters.len() != call.arguments.len()
        {
            let amount = if call.arguments.len() > definition.parameters.len() { "many" } else { "few" };
            let text = format!("too {amount} arguments in call of '{}'", self.name(self.unit[id].name));
            if self.flag(Warning::Unnamed, call.close, &[written], text) {
                self.note_declaration(Variable::Global(id));
            }
        }
        // An old-style definition has had that warning.
        let is_defined = id.is_some_and(
            |id| matches!(self.unit[id].definition, Definition::Function(it) if !it.parameters.is_empty()),
        );
        if !call.arguments.is_empty() && !is_defined {
            let text = "arguments are passed to a function without a prototype, which C23 does not allow";
            self.flag(Warning::DeprecatedNonPrototype, written.location, &[&call.callee], text);
        }
    }

    /// For an argument that is converted to the pointer type `ty`.
    #[inline]
    pub(super) fn check_pointer_argument(&mut self, call: &Call, index: usize, ty: Type) {
        let argument = &call.arguments[index];
        if self.typed(argument).as_integer() != Some(0) && !matches!(argument.kind, Syntax::Cast(..) | Syntax::Paren(_))
        {
            return;
        }
        let marked = self.callee(&call.callee).map_or(0, |id| self.unit[id].attributes.nonnull);
        if (marked.unbounded_shr(index as u32) & 1 == 1 || self.unit.types.nonnull_mark(ty).is_some())
            && self.is_cast_null(argument)
        {
            let text = "null passed to a callee that requires a non-null argument";
            self.flag(Warning::Nonnull, call.close, &[argument], text);
        }
    }

    fn check_sentinel(&mut self, id: GlobalId, call: &Call, function: &FunctionType) {
        let Some((following, named)) = self.unit[id].attributes.rare().sentinel else { return };
        let least = function.parameters.len().saturating_sub(named as usize) + following as usize + 1;
        let is_shown = if call.arguments.len() < least {
            self.flag(
                Warning::Sentinel,
                call.callee.start(),
                &[&call.callee],
                "there are too few arguments for the null pointer that ends them",
            )
        } else {
            let last = &call.arguments[call.arguments.len() - following as usize - 1];
            if self.unit.types.is_pointer(self.typed(last).ty) && self.is_cast_null(last) {
                return;
            }
            let end = self.span(last).after();
            let location = if end.is_exact { end.start } else { call.callee.start() };
            let is_shown = self.flag(
                Warning::Sentinel,
                location,
                &[last],
                "the null pointer that ends these arguments is missing",
            );
            if is_shown {
                self.add_fix(&[(end, ", (void *)0")]);
            }
            is_shown
        };
        if is_shown {
            self.note_declaration(Variable::Global(id));
        }
    }

    /// For the parameters written `[static N]`.
    fn check_least_lengths(&mut self, id: GlobalId, call: &Call) {
        for &(index, least) in self.unit[id].attributes.rare().least_lengths {
            let Some(argument) = call.arguments.get(index as usize) else { continue };
            let types = &self.unit.types;
            let parameter =
                types.function(self.unit[id].ty).and_then(|it| types.pointee(*it.parameters.get(index as usize)?));
            let (ty, needed) = (
                self.typed(without_casts(argument)).ty,
                least.saturating_mul(parameter.map_or(0, |it| types.size(it))),
            );
            if self.is_null(argument) {
                self.flag(
                    Warning::Nonnull,
                    call.callee.start(),
                    &[argument],
                    "null passed for an array declared 'static'",
                );
            } else if matches!(types.kind(ty), TypeKind::Array(_, Length::Fixed(_))) && types.size(ty) < needed {
                let text = format!("the array is smaller than the {least} elements that the parameter asks for");
                self.flag_types(Warning::ArrayBounds, place_of(&call.callee), &[argument], text);
            }
        }
    }
}
