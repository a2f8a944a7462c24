//! External variables that no header declares, and what an inline function with external linkage may not hold.

use crate::declarations::Declared;
use crate::syntax::{Name, Storage};
use crate::{Attribute, GlobalId, Qualifiers, Sema};
use sancc_source::{Location, Warning};

const UNDECLARED: &str = "'{}' has external linkage, but no 'extern' declaration comes before its definition";

impl Sema<'_, '_> {
    pub(super) fn suggest_static(&mut self, declared: &Declared) {
        let start = declared.specifiers.location;
        if declared.specifiers.storage == Storage::None {
            self.context.note(start, "make it 'static' if no other file uses it");
            self.context.fix(&[(self.context.span(start, start, 0).before(), "static ")]);
        }
    }

    /// For a variable of static storage duration, before its initializer.
    pub(crate) fn check_static_variable(&mut self, id: GlobalId, declared: &Declared) {
        let (name, global) = (declared.name, &self.unit[id]);
        if let Some(owner) = global.owner.map(|owner| &self.unit[owner]) {
            if self.declaration_warnings.is_in_external_inline
                && !owner.forces_external
                && !global.ty.has(Qualifiers::CONST)
            {
                let message = "each file that uses this inline function may get a '{}' of its own";
                self.warn_of_name(Warning::StaticLocalInInline, name, message);
            }
            return;
        }
        if !global.is_external || self.scopes.depth() > 0 {
            return;
        }
        self.check_variable_named_main(name);
        if !self.context.diagnostics.may_warn(Warning::MissingVariableDeclarations) || self.unit[id].is_announced {
            return;
        }
        match (declared.initializer, declared.specifiers.storage) {
            (_, Storage::Register) => {}
            (None, Storage::Extern) => self.unit[id].is_announced = true,
            (None, _) => _ = self.declaration_warnings.undeclared_variables.insert(id, name.location),
            (Some(_), _) => {
                self.warn_of_name(Warning::MissingVariableDeclarations, name, UNDECLARED);
                self.suggest_static(declared);
            }
        }
    }

    /// A tentative definition is one only if nothing better has come by the end.
    pub(super) fn report_undeclared_variables(&mut self) {
        let mut variables = Vec::from_iter(std::mem::take(&mut self.declaration_warnings.undeclared_variables));
        variables.sort_unstable();
        for (id, location) in variables {
            if matches!(self.unit[id].definition, crate::Definition::Tentative) {
                let name = Name { symbol: self.unit[id].name, location };
                self.warn_of_name(Warning::MissingVariableDeclarations, name, UNDECLARED);
            }
        }
    }

    /// C17 6.7.4p3.
    #[cold]
    pub(super) fn check_use_in_inline(&mut self, id: GlobalId, location: Location) {
        let (global, sources) = (self.unit[id], &self.context.sources);
        if global.is_external || global.owner.is_some() {
            return;
        }
        let is_harmless = global.is_inline
            || global.attributes.has(Attribute::CONST)
            || sources.is_in_main_file(sources.file_location(location));
        if is_harmless && self.extensions > 0 {
            return;
        }
        let warning = if is_harmless { Warning::StaticInInlineQuiet } else { Warning::StaticInInline };
        let name = Name { symbol: global.name, location };
        self.warn_of_name(warning, name, "an inline function with external linkage uses '{}', which is static");
        self.note_earlier(name, global.location);
    }
}
