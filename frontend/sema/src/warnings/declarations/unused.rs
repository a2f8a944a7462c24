//! Variables and functions that nothing uses.

use crate::*;

impl<'a> Sema<'_, 'a> {
    pub(crate) fn check_unused_locals(&mut self, function: &Function<'a>) {
        for index in function.locals.clone() {
            let local = &self.unit[LocalId(index)];
            let is_own_parameter = || function.parameters.iter().any(|parameter| parameter.0.0 == index);
            let (warning, text) = match local.references {
                _ if local.name.is_empty() || local.may_be_unused => continue,
                0 if !local.is_parameter => (Warning::UnusedVariable, "unused variable"),
                0 if is_own_parameter() => (Warning::UnusedParameter, "unused parameter"),
                count if count == local.stores && !local.is_parameter && !local.ty.has(Qualifiers::VOLATILE) => {
                    (Warning::UnusedButSetVariable, "variable is set but not used:")
                }
                count if count == local.stores && is_own_parameter() && !local.ty.has(Qualifiers::VOLATILE) => {
                    (Warning::UnusedButSetParameter, "parameter is set but not used:")
                }
                _ => continue,
            };
            let types = &self.unit.types;
            let has_spare_type = || {
                types.typedef_of(local.ty).is_some_and(|it| self.spare_names.contains(&it.name))
                    || types.record(types.innermost_element(local.ty)).is_some_and(|record| record.may_be_unused)
            };
            if self.context.diagnostics.may_warn(warning) && !has_spare_type() {
                self.warn(warning, local.location, format!("{text} '{}'", self.name(local.name)));
            }
        }
    }

    pub(crate) fn check_unused_globals(&mut self) {
        for id in (0..self.unit.globals.len() as u32).map(GlobalId) {
            let (global, rare) = (self.unit[id], self.unit[id].attributes.rare());
            let is_kept = global.attributes.has(Attribute::UNUSED | Attribute::USED)
                || rare.constructor.or(rare.destructor).is_some();
            let (warning, text) = match global.definition {
                _ if global.is_external || global.name.is_empty() || is_kept => continue,
                Definition::None if global.is_evaluated => {
                    (Warning::UndefinedInternal, "function has internal linkage but is not defined:")
                }
                _ if global.is_referenced
                    || self.context.diagnostics.has_errors()
                    || !self.context.sources.is_in_main_file(global.location)
                    || global.location.is_in_macro() =>
                {
                    continue;
                }
                Definition::Function(_) => (Warning::UnusedFunction, "unused function"),
                Definition::Data(_) if global.ty.has(Qualifiers::CONST) && global.owner.is_none() => {
                    (Warning::UnusedConstVariable, "unused variable")
                }
                Definition::Data(_) | Definition::Tentative => (Warning::UnusedVariable, "unused variable"),
                _ => continue,
            };
            self.warn(warning, global.location, format!("{text} '{}'", self.name(global.name)));
        }
    }
}
