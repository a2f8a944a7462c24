//! Variables, functions and typedefs that nothing uses, and those that are used but never defined.

use crate::syntax::Name;
use crate::{Attribute, Definition, Function, GlobalId, LocalId, Qualifiers, Sema, Type, TypeKind};
use sancc_source::{Location, Warning};

const SET_VARIABLE: &str = "variable is set but not used: '{}'";

impl<'a> Sema<'_, 'a> {
    /// Checks an operand of which only the type counts.
    pub(crate) fn for_its_type<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.declaration_warnings.wants_only_type, true);
        let result = self.unevaluated_if(true, check);
        self.declaration_warnings.wants_only_type = outer;
        result
    }

    #[inline]
    pub(crate) fn note_use(&mut self, id: GlobalId, location: Location) {
        let is_recursive = self.function.as_ref().is_some_and(|function| function.id == id);
        self.unit[id].reads += 1;
        self.unit[id].is_needed |= !self.declaration_warnings.wants_only_type && !is_recursive;
        if self.declaration_warnings.is_in_external_inline {
            self.check_use_in_inline(id, location);
        }
    }

    pub(crate) fn note_local_typedef(&mut self, name: Name) {
        if self.function.is_some() && self.context.warns(Warning::UnusedLocalTypedef, name.location) {
            self.declaration_warnings.unused_typedefs.push(name);
        }
    }

    #[cold]
    pub(crate) fn note_use_of_local_typedef(&mut self, declared: Location) {
        let unused = &mut self.declaration_warnings.unused_typedefs;
        if let Some(index) = unused.iter().rposition(|name| name.location == declared) {
            unused.remove(index);
        }
    }

    /// Whether the type's `unused` attribute excuses a variable.
    fn is_spare_type(&self, ty: Type) -> bool {
        let types = &self.unit.types;
        types.typedef_of(ty).is_some_and(|typedef| self.spare_names.contains(&typedef.name))
            || types.record(types.innermost_element(ty)).is_some_and(|record| record.may_be_unused)
            || matches!(types.kind(types.innermost_element(ty)), TypeKind::Enum(id) if types.enums[id as usize].may_be_unused)
    }

    pub(crate) fn check_unused_locals(&mut self, function: &Function<'a>) {
        for index in function.locals.clone() {
            let local = &self.unit[LocalId(index)];
            let (warning, message) = match (local.references, local.is_parameter) {
                (count, _) if count != local.stores && count != 0 => continue,
                _ if local.name.is_empty() || local.may_be_unused => continue,
                (0, false) => (Warning::UnusedVariable, "unused variable '{}'"),
                (0, true) => (Warning::UnusedParameter, "unused parameter '{}'"),
                _ if local.ty.has(Qualifiers::VOLATILE) => continue,
                (_, false) => (Warning::UnusedButSetVariable, SET_VARIABLE),
                (_, true) => (Warning::UnusedButSetParameter, "parameter is set but not used: '{}'"),
            };
            if self.context.diagnostics.may_warn(warning)
                && !self.pragmas.calls_unused(local.name)
                && (warning == Warning::UnusedParameter || !self.is_spare_type(local.ty))
                && (!local.is_parameter || function.parameters.iter().any(|parameter| parameter.0.0 == index))
            {
                self.warn_of_name(warning, Name { symbol: local.name, location: local.location }, message);
            }
        }
        for id in function.globals.clone().map(GlobalId) {
            let global = &self.unit[id];
            let is_read = global.reads > 0 || (global.is_referenced && global.ty.has(Qualifiers::VOLATILE));
            if !is_read
                && global.owner.is_some()
                && !global.name.is_empty()
                && !global.attributes.has(Attribute::UNUSED | Attribute::USED)
                && !self.pragmas.calls_unused(global.name)
                && !self.is_spare_type(global.ty)
            {
                let name = Name { symbol: global.name, location: global.location };
                match global.is_referenced {
                    true => self.warn_of_name(Warning::UnusedButSetVariable, name, SET_VARIABLE),
                    false => self.warn_of_name(Warning::UnusedVariable, name, "unused variable '{}'"),
                }
            }
        }
        for name in std::mem::take(&mut self.declaration_warnings.unused_typedefs) {
            self.warn_of_name(Warning::UnusedLocalTypedef, name, "unused typedef '{}'");
        }
    }

    pub(crate) fn check_unused_globals(&mut self) {
        self.report_undeclared_variables();
        if self.context.diagnostics.is_unsound() {
            return;
        }
        for id in (0..self.unit.globals.len() as u32).map(GlobalId) {
            let global = &self.unit[id];
            if (global.is_external && !global.is_inline) || global.name.is_empty() || global.owner.is_some() {
                continue;
            }
            let (rare, is_function) = (global.attributes.rare(), self.unit.types.function(global.ty).is_some());
            let is_undefined = matches!(global.definition, Definition::None) && rare.alias.or(rare.resolver).is_none();
            let is_kept = global.attributes.has(Attribute::UNUSED | Attribute::USED | Attribute::WEAKREF)
                || rare.constructor.or(rare.destructor).is_some()
                || rare.alias.or(rare.resolver).is_some();
            let (warning, message) = match (global.is_needed, global.is_external) {
                (true, false) if is_undefined => {
                    (Warning::UndefinedInternal, "function has internal linkage but is not defined: '{}'")
                }
                (true, true) if is_undefined && global.builtin.is_none() && !self.uses_gnu_inline(global) => {
                    (Warning::UndefinedInline, "inline function '{}' is used but never defined")
                }
                (true, _) | (_, true) => continue,
                _ if is_kept || matches!(global.definition, Definition::Operation(_)) => continue,
                _ if global.is_referenced => (
                    Warning::UnneededInternalDeclaration,
                    "'{}' is named only where it is not needed, so it is left out",
                ),
                _ if is_function => (Warning::UnusedFunction, "unused function '{}'"),
                _ if global.ty.has(Qualifiers::CONST) => (Warning::UnusedConstVariable, "unused variable '{}'"),
                _ => (Warning::UnusedVariable, "unused variable '{}'"),
            };
            // A header may offer variables and inline functions that a file has no use for.
            let may_be_offered = !global.is_needed && (global.is_inline || !is_function);
            let sources = &self.context.sources;
            if self.context.diagnostics.may_warn(warning)
                && (!may_be_offered || sources.is_in_main_file(sources.file_location(global.location)))
            {
                self.warn_of_name(warning, Name { symbol: global.name, location: global.location }, message);
            }
        }
    }
}
