//! Arguments that the function's attributes, or its missing prototype, speak against.

use super::Written;
use super::written::{Variable, place_of, without_casts};
use crate::{Definition, FunctionType, GlobalId, Length, ResultAlignment, Sema, Type, TypeKind};
use sancc_options::Liberties;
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

    #[inline]
    pub(super) fn rules_out_special_values(&self) -> bool {
        self.language.liberties.intersects(Liberties::NANS | Liberties::INFINITIES)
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
            self.check_asked_alignment(id, call);
        }
        if let Some(format) = self.format_of(id) {
            self.check_format(format, call);
        }
        if let Some(name) = self.library_name(id) {
            self.check_library_call(name, written, call, function);
            if self.rules_out_special_values() {
                self.check_special_value(name, written);
            }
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
        if self.typed(argument).ty != ty {
            self.check_argument_alignment(argument, ty);
        }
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

    /// A typedef may lower the alignment of a type that is otherwise the parameter's.
    fn check_argument_alignment(&mut self, argument: &Written, parameter: Type) {
        let types = &self.unit.types;
        if let Some((own, needed)) = types.pointee(self.typed(argument).ty).zip(types.pointee(parameter))
            && types.alignment_by_attribute(own) != 0
            && types.is_complete(needed)
            && types.alignment(own) < types.alignment(needed)
        {
            let text = format!(
                "this pointer is aligned to {}, but the parameter needs {}",
                types.alignment(own),
                types.alignment(needed)
            );
            self.flag_types(Warning::AlignMismatch, place_of(argument), &[argument], text);
        }
    }

    fn check_asked_alignment(&mut self, id: GlobalId, call: &Call) {
        if let Some(ResultAlignment::Argument(index)) = self.unit[id].attributes.rare().result_alignment
            && let Some(argument) = call.arguments.get(index as usize)
            && self.number_in(argument).is_some_and(|alignment| alignment.count_ones() != 1)
        {
            self.flag(
                Warning::NonPowerOfTwoAlignment,
                place_of(argument),
                &[argument],
                "an alignment must be a power of 2",
            );
        }
    }

    /// For a call of `__builtin_NAME` where the flags say that no value is a NaN, or none is infinite.
    #[cold]
    pub(super) fn check_special_value(&mut self, name: &[u8], written: &Written) {
        let (liberty, what) = match name {
            b"isnan" | b"isunordered" | b"nanf" => (Liberties::NANS, "NaNs"),
            b"isinf" | b"isinf_sign" | b"isfinite" => (Liberties::INFINITIES, "infinities"),
            b"inff" if self.is_from_macro(written.location, "INFINITY") => (Liberties::INFINITIES, "infinities"),
            _ => return,
        };
        if self.pragmas.liberties_of_body(written.position).contains(liberty) {
            let text = format!("this is undefined, since the floating-point flags rule out {what}");
            self.flag(Warning::NanInfinityDisabled, self.outside_built_in_macro(written.start()), &[written], text);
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
            let token = if end.is_exact { call.close } else { call.callee.start() };
            let is_shown =
                self.flag(Warning::Sentinel, token, &[last], "the null pointer that ends these arguments is missing");
            if is_shown && end.is_exact {
                self.point_at(end.start);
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
