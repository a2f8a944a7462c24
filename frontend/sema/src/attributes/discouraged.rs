//! `deprecated`, `unavailable` and `availability`: reports the uses of what has them, except in declarations that have them too.

use crate::*;
use syntax::{Declaration, Name};

impl<'a> Sema<'_, 'a> {
    #[cold]
    pub(crate) fn report_discouraged(&mut self, symbol: Symbol, attributes: Attributes, location: Location) {
        let (name, enclosing) = (self.name(symbol), self.scopes.enclosing_attributes);
        let reason = attributes.rare().reason.map_or_else(String::new, |reason| format!(": {reason}"));
        if (attributes.flags - enclosing).contains(Attribute::UNAVAILABLE) {
            self.error(location, format!("'{name}' is unavailable{reason}"));
        } else if attributes.has(Attribute::DEPRECATED)
            && !enclosing.intersects(Attribute::DEPRECATED | Attribute::UNAVAILABLE)
        {
            self.warn(Warning::DeprecatedDeclarations, location, format!("'{name}' is deprecated{reason}"));
            self.underline_name(Name { symbol, location });
        }
        if let Some(introduced) = attributes.rare().introduced {
            self.report_unguarded(&name, introduced, location);
        }
    }

    /// Notes the attributes of a member, an enumerator or a type, if a use of it is to be reported.
    #[inline]
    pub(crate) fn note_if_discouraged(&mut self, declared: Location, attributes: Attributes<'a>) {
        if attributes.has(Attribute::DISCOURAGED) {
            self.discouraged.insert(declared, attributes);
        }
    }

    /// For a use of what was declared at `declared`.
    #[inline]
    pub(crate) fn check_discouraged(&mut self, name: Name, declared: Location) {
        if let Some(&attributes) = self.discouraged.get(&declared) {
            self.report_discouraged(name.symbol, attributes, name.location);
        }
    }

    pub(crate) fn note_discouraged_tag(&mut self, tag: Name, attributes: Attributes<'a>) {
        if let Some(binding) = self.scopes.find_here(Namespace::Tag, tag.symbol).filter(|_| !tag.symbol.is_empty()) {
            self.note_if_discouraged(binding.location, attributes);
        }
    }

    /// Which of them a list has. A declaration's types are looked up before its attributes are checked.
    pub(crate) fn discouragement<'s>(&self, list: impl IntoIterator<Item = &'s syntax::Attribute<'s>>) -> Attribute {
        if self.discouraged.is_empty() && !self.machine.is_darwin() {
            return Attribute::empty();
        }
        let flag =
            |attribute| match (self.is_attribute(attribute, "deprecated"), self.is_attribute(attribute, "unavailable"))
            {
                (true, _) => Attribute::DEPRECATED,
                (_, true) => Attribute::UNAVAILABLE,
                _ if self.is_attribute(attribute, "availability") => {
                    self.availability(attribute).unwrap_or_default().flags
                }
                _ => Attribute::empty(),
            };
        list.into_iter().map(flag).collect()
    }

    #[inline]
    pub(crate) fn discouragement_of(&self, declaration: &Declaration) -> Attribute {
        if self.discouraged.is_empty() {
            return Attribute::empty();
        }
        let Declaration::Names(specifiers, declarators) = *declaration else { return Attribute::empty() };
        self.discouragement(
            specifiers.attributes.iter().chain(declarators.iter().flat_map(|item| item.declarator.attributes)),
        )
    }
}
