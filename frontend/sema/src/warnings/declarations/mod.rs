//! Warnings about declarations.

mod unused;

use crate::*;

#[derive(Default)]
pub(crate) struct State {
    /// The parameters of the current declaration that are written as arrays, each with its name's location.
    pub array_parameters: Vec<(Location, Type)>,
}

impl Sema<'_, '_> {
    pub(crate) fn check_shadowing(&mut self, name: syntax::Name) {
        let outer = self.scopes.find(Namespace::Ordinary, name.symbol);
        if self.context.diagnostics.may_warn(Warning::Shadow) && outer.depth < self.scopes.depth() {
            let is_variable = matches!(outer.entity, Entity::Local(_))
                || matches!(outer.entity, Entity::Global(id) if self.unit.types.function(self.unit[id].ty).is_none());
            if is_variable && !self.context.sources.is_in_system_header(outer.location) {
                self.warn(
                    Warning::Shadow,
                    name.location,
                    format!("declaration of '{}' shadows an outer variable", self.name(name.symbol)),
                );
                self.context.note(outer.location, "previous declaration is here");
            }
        }
    }
}
