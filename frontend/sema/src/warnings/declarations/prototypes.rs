//! Functions without prototypes, declarations that disagree on an array parameter, and `main`.

use crate::declarations::Declared;
use crate::syntax::{Derivation, Name, Parameters, Storage};
use crate::{GlobalId, Length, Sema, Type, TypeKind};
use sancc_options::Standard;
use sancc_preprocess::TokenKind;
use sancc_source::{Location, Warning};

/// What an array parameter says of its length.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bound {
    None,
    Fixed(u64),
    Variable,
}

const OBSOLETE_DECLARATION: &str = "'{}' is declared without a prototype; in C23 this means that it has no parameters";

impl<'a> Sema<'_, 'a> {
    /// For a list that declares no parameters.
    pub(crate) fn check_empty_parameters(&mut self, list: &Parameters) {
        if list.names.is_empty() && self.extensions == 0 && self.context.warns(Warning::StrictPrototypes, list.location)
        {
            self.warn(
                Warning::StrictPrototypes,
                list.location,
                "a function declaration without a prototype is deprecated",
            );
            self.context.fix(&[(self.context.span(list.location, list.location, 1).after(), "void")]);
        }
    }

    /// Sets a declaration beside the one before it. `earlier` is the type and place that the function had till now.
    pub(crate) fn check_function_declaration(
        &mut self,
        id: GlobalId,
        declared: &Declared<'_, 'a>,
        earlier: Option<(Type, Location)>,
        is_definition: bool,
    ) {
        let Some(function) = self.unit.types.function(declared.ty) else { return };
        let name = declared.name;
        let list = match declared.declarator.derivations.first() {
            Some(Derivation::Function(list)) => Some(*list),
            _ => None,
        };
        let is_written_out =
            |list: &Parameters| !list.declarations.is_empty() || list.is_variadic || self.is_at_least(Standard::C23);
        let has_prototype = list.map_or(function.has_prototype, is_written_out);
        let has_names = list.is_some_and(|list| !list.names.is_empty());
        let state = &mut self.declaration_warnings;
        let bare = if earlier.is_some() { state.without_prototype.remove(&id) } else { None };
        if let Some(location) = bare
            && (has_names || (has_prototype && !function.parameters.is_empty()))
            && (has_prototype || self.needs_prototype(id))
            && !self.is_library_function(name.symbol)
        {
            self.warn_of_name(Warning::DeprecatedNonPrototype, Name { location, ..name }, OBSOLETE_DECLARATION);
            self.context.note(name.location, "here it has parameters");
        }
        if !has_prototype {
            self.declaration_warnings.without_prototype.insert(id, name.location);
            if has_names && self.library_type(name.symbol).is_some() {
                // The library's prototype holds for it.
            } else if has_names {
                let message = "'{}' is defined with a list of bare names, which C23 does not allow";
                self.warn_of_name(Warning::DeprecatedNonPrototype, name, message);
            } else if let Some((ty, location)) = earlier
                && bare.is_none()
                && self.unit[id].is_announced
                && self.unit.types.function(ty).is_some_and(|old| !old.parameters.is_empty())
            {
                self.warn_of_name(Warning::DeprecatedNonPrototype, name, OBSOLETE_DECLARATION);
                self.context.note(location, "here it has parameters");
            }
            if is_definition {
                self.warn_of_name(Warning::OldStyleDefinition, name, "the definition of '{}' has no prototype");
            }
        }
        if is_definition && self.context.diagnostics.may_warn(Warning::MissingPrototypes) {
            self.check_missing_prototype(id, declared, earlier);
        }
        if let Some(list) = list
            && self.context.diagnostics.may_warn(Warning::ArrayParameter)
        {
            self.check_array_parameters(id, list);
        }
        if self.is_main(name) {
            self.check_main_declaration(declared);
        }
    }

    fn is_main(&self, name: Name) -> bool {
        self.context.names.bytes(name.symbol) == b"main" && !self.language.freestanding
    }

    /// Whether other files can call it, and so ought to see a prototype.
    fn needs_prototype(&self, id: GlobalId) -> bool {
        let global = &self.unit[id];
        global.is_external
            && !global.is_inline
            && !matches!(self.context.names.bytes(global.name), b"main" | b"efi_main")
    }

    fn check_missing_prototype(&mut self, id: GlobalId, declared: &Declared, earlier: Option<(Type, Location)>) {
        let earlier = earlier.filter(|_| self.unit[id].is_announced);
        let has_prototype = |ty: Type| self.unit.types.function(ty).is_some_and(|function| function.has_prototype);
        if !self.needs_prototype(id)
            || (self.unit[id].is_overloaded && self.unit[id].is_announced)
            || earlier.is_some_and(|earlier| has_prototype(earlier.0))
            || self.library_type(declared.name.symbol).is_some()
        {
            return;
        }
        self.warn_of_name(Warning::MissingPrototypes, declared.name, "no previous prototype for function '{}'");
        match earlier {
            Some((_, location)) => self.context.note(location, "this declaration does not list the parameters"),
            None => self.suggest_static(declared),
        }
    }

    fn check_array_parameters(&mut self, id: GlobalId, list: &Parameters) {
        let state = &mut self.declaration_warnings;
        let earlier = state.bounds.remove(&id).unwrap_or_default();
        if state.array_parameters.is_empty() {
            return;
        }
        let mut bounds = Vec::new();
        for (index, parameter) in list.declarations.iter().enumerate() {
            let name = parameter.declarator.name;
            let arrays = &self.declaration_warnings.array_parameters;
            let Some(&(_, ty)) = arrays.iter().rfind(|array| array.0 == name.location) else { continue };
            let is_star = matches!(parameter.declarator.derivations.first(), Some(Derivation::Array(it)) if it.is_star);
            let bound = match self.unit.types.kind(ty) {
                TypeKind::Array(_, Length::Fixed(length)) => Bound::Fixed(length),
                TypeKind::Array(_, Length::Variable(_) | Length::Unspecified) if !is_star => Bound::Variable,
                _ => Bound::None,
            };
            if let Some(old) = earlier.iter().find(|old| old.0 == index && old.1 != bound) {
                self.warn_of_name(
                    Warning::ArrayParameter,
                    name,
                    "this array parameter was declared with another length",
                );
                self.context.note(old.2, "previous declaration is here");
            }
            bounds.push((index, bound, name.location));
        }
        self.declaration_warnings.bounds.insert(id, bounds);
    }

    #[cold]
    fn check_main_declaration(&mut self, &Declared { name, ty, specifiers, .. }: &Declared) {
        let Some(function) = self.unit.types.function(ty) else { return };
        if specifiers.storage == Storage::Static {
            self.warn(Warning::Main, specifiers.location, "a static 'main' cannot start the program");
        }
        if specifiers.is_noreturn {
            self.warn(Warning::MainExtension, specifiers.location, "'main' may not be '_Noreturn'");
        }
        if !self.unit.types.same(function.result, Type::INT) && !function.result.is_error() {
            let message = format!("'main' returns {}, not 'int'", self.show(function.result));
            let rest = &self.tokens[self.token_at(specifiers.location).unwrap_or(0)..];
            let first = rest.iter().find(|token| !matches!(token.kind, TokenKind::Static | TokenKind::Extern));
            self.warn(Warning::MainReturnType, first.map_or(name.location, |token| token.location), message);
        }
        if function.is_variadic {
            self.warn_of_name(Warning::MainExtension, name, "'main' may not take variable arguments");
        }
        if function.parameters.len() == 1 {
            self.warn_of_name(Warning::Main, name, "'main' takes no parameter or two, not one");
        }
    }

    pub(super) fn check_variable_named_main(&mut self, name: Name) {
        if self.is_main(name) {
            self.warn_of_name(Warning::Main, name, "the program would start at this variable, which is named 'main'");
        }
    }
}
