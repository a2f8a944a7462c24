//! The symbols of overloaded functions, as the Itanium C++ ABI spells them.

use crate::{Attributes, Consequence, FunctionType, Mangler, Sema};
use sancc_source::Symbol;
use std::hash::Hasher;

impl Sema<'_, '_> {
    pub(super) fn mangled_name(&mut self, name: Symbol, function: &FunctionType, attributes: &Attributes) -> Symbol {
        let (name, rare) = (self.name(name), attributes.rare());
        let mut text = format!("_Z{}{name}", name.len());
        for condition in rare.conditions.iter().filter(|it| it.consequence == Consequence::Enables) {
            let mut hasher = rustc_hash::FxHasher::default();
            condition.hash(&mut hasher);
            text += &format!("Ua9enable_ifILm{}EE", hasher.finish());
        }
        let mut mangler = Mangler::new(&self.unit.types, &self.context.names, text);
        mangler.parameters(function, rare.passed_sizes);
        let text = mangler.text;
        self.context.names.intern(text.as_bytes())
    }
}
