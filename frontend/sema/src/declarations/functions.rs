//! Function definitions, in both styles (C17 6.9.1).

use super::declarators::ParameterList;
use super::{Declared, Prototype};
use crate::*;
use syntax::{Declaration, Declarator, Derivation, FunctionDefinition, Name, Storage};

impl Sema<'_, '_> {
    pub(crate) fn function_definition(&mut self, syntax: &FunctionDefinition) -> Option<GlobalId> {
        let FunctionDefinition { specifiers, declarator, .. } = *syntax;
        let (name, Some((Derivation::Function(list), outer))) = (declarator.name, declarator.derivations.split_first())
        else {
            return None;
        };
        if matches!(specifiers.storage, Storage::Typedef | Storage::Register)
            || specifiers.is_auto
            || specifiers.is_thread_local
        {
            self.error(specifiers.location, "illegal storage class on function");
        }
        self.extensions += u32::from(specifiers.is_extension);
        // What an earlier declaration has made deprecated may use what is deprecated.
        let inherited = self.linked.get(name.symbol).map_or(Attribute::empty(), |id| self.unit[id].attributes.flags);
        let base = self.within_declaration(inherited, |sema| sema.base_type(specifiers));
        let mut result = self.declarator_type(base, specifiers, &Declarator { derivations: outer, ..declarator });
        self.check_result_qualifiers(result, specifiers, outer, list, true);
        self.check_attributes_before_body(&declarator);
        let attributes = self.specifier_attributes(specifiers);
        let attributes = self.function_attributes(attributes, base, &declarator);
        if !self.unit.types.is_complete(result) && !self.unit.types.is_void(result) {
            result = self
                .invalid(name.location, format!("incomplete result type {} in function definition", self.show(result)))
                .ty;
        }

        let (first_local, first_label) = (self.unit.locals.len() as u32, self.unit.labels.len() as u32);
        self.scopes.enter();
        let (mut ty, mut parameters) =
            self.within_declaration(inherited, |sema| sema.function_type(result, list, Prototype::Definition));
        let result = result.bare();
        let mut arriving: Vec<Type> = parameters.iter().map(|&id| self.unit[id].ty.bare()).collect();
        if !list.names.is_empty() {
            parameters = self.old_style_parameters(list.names, syntax.old_style_declarations);
            arriving = parameters.iter().map(|&id| self.unit.types.promoted_argument(self.unit[id].ty)).collect();
        }
        let bindings = self.scopes.innermost();
        self.scopes.leave();
        let earlier = self.linked.get(name.symbol).map(|id| self.unit[id]).filter(|global| !global.is_implicit);
        let prototype =
            earlier.and_then(|global| self.unit.types.function(global.ty)).filter(|function| function.has_prototype);
        if let Some(prototype) = prototype.filter(|_| list.declarations.is_empty() && !list.is_variadic) {
            // As in GNU C, a prototype may give an old-style parameter its own type instead of the promoted one.
            for ((arrives, &id), &expected) in arriving.iter_mut().zip(&parameters).zip(prototype.parameters) {
                if self.unit.types.compatible_unqualified(expected, self.unit[id].ty) {
                    if !self.unit.types.compatible_unqualified(expected, *arrives) {
                        let name = Name { symbol: self.unit[id].name, location: self.unit[id].location };
                        let message = "ISO C wants the prototype to have the promoted type of '{}'";
                        self.warn_of_name(Warning::KnrPromotedParameter, name, message);
                    }
                    *arrives = expected;
                }
            }
            ty = self.unit.types.function_of(result, &arriving, prototype.is_variadic, true);
            ty = self.unit.types.with_dropped_qualifiers(ty, prototype.dropped);
        }
        ty = self.with_written_abi(ty, specifiers.attributes, &declarator, true);
        let result = self.unit.types.function(ty).map_or(result, |function| function.result);
        let mut attributes = self.call_attributes(attributes, ty, specifiers, &declarator);
        if self.pragmas.forbids_optimizing && !attributes.has(Attribute::ALWAYS_INLINE | Attribute::MINSIZE) {
            attributes.flags |= Attribute::OPTNONE;
        }
        let declarator = &declarator;
        let declared =
            Declared { name, ty, attributes, specifiers, declarator, label: None, initializer: None, inferred: None };
        self.check_declared_attributes(&declared);
        let id = self.declare_function(declared, true);
        self.declaration_warnings.array_parameters.clear();
        let old = self.unit[id];
        if matches!(old.definition, Definition::Function(_)) && !(old.is_inline_only && self.uses_gnu_inline(&old)) {
            let message = match old.attributes.rare().has_target() {
                true => "redefinition of '{}': a body for each 'target' is not supported, but 'target_clones' is",
                false => "redefinition of '{}'",
            };
            self.report_clash(message, name, old.location);
        }
        self.check_main(name, ty, specifiers.is_inline);
        let global = &mut self.unit[id];
        (global.location, global.builtin, global.is_inline_only) =
            (name.location, None, specifiers.is_inline && specifiers.storage == Storage::Extern);

        self.scopes.enter();
        for (namespace, symbol, binding) in bindings {
            self.scopes.bind(namespace, symbol, binding.entity, binding.location);
        }
        for &parameter in &parameters {
            if self.unit[parameter].name.is_empty() && !self.is_at_least(Standard::C23) {
                let message = "a definition's parameter without a name is a C23 extension";
                self.extension(Warning::C23Extensions, self.unit[parameter].location, message);
            }
            if !self.require_object_type(self.unit[parameter].ty, false, self.unit[parameter].location) {
                self.unit[parameter].ty = Type::ERROR;
            }
        }
        let (prologue, first_global) = (self.keep_all(&self.pending_lengths), self.unit.globals.len() as u32);
        self.pending_lengths.clear();
        self.function = Some(jumps::FunctionState::new(id, result));
        self.declaration_warnings.last_parameter = parameters.last().copied();
        self.declaration_warnings.is_in_external_inline = old.is_inline && old.is_external;
        self.state().parameters = parameters.clone();
        let mut parameters: Vec<(LocalId, Type)> = parameters.into_iter().zip(arriving).collect();
        self.receive_sizes(id, &mut parameters);
        let has_strict_floats =
            self.language.rounding_math || self.language.floating_point_exceptions || self.pragmas.has_strict_floats;
        self.unit.has_strict_floats |= has_strict_floats;
        let body = self.within_declaration(old.attributes.flags, |sema| sema.block_in_current_scope(&syntax.body));
        self.finish_jumps(first_label);
        self.scopes.leave();
        let has_loop_hints = self.state().has_loop_hints;
        let function = self.keep(Function {
            liberties: self.pragmas.liberties_of_body(syntax.body.statements.first().map_or(0, |first| first.position)),
            has_loop_hints,
            parameters: self.keep_all(&parameters),
            prologue,
            has_strict_floats,
            body,
            open: syntax.body.open,
            locals: first_local..self.unit.locals.len() as u32,
            labels: first_label..self.unit.labels.len() as u32,
            globals: first_global..self.unit.globals.len() as u32,
        });
        self.function = None;
        self.declaration_warnings.is_in_external_inline = false;
        self.extensions -= u32::from(specifiers.is_extension);
        self.define_global(id, Definition::Function(function), name.location);
        let sizes = self.unit.locals[first_local as usize..].iter().map(|local| self.unit.types.size(local.ty));
        if sizes.fold(0, u64::saturating_add) > limits::OBJECT_SIZE {
            self.error(name.location, format!("local variables exceed the limit of {} bytes", limits::OBJECT_SIZE));
        }
        if !self.context.diagnostics.is_unsound() {
            self.check_function(id, function, result);
        }
        Some(id)
    }

    /// C17 5.1.2.2.1 and 6.7.4p4.
    fn check_main(&mut self, name: Name, ty: Type, is_inline: bool) {
        let types = &self.unit.types;
        let Some(function) =
            types.function(ty).filter(|_| self.name(name.symbol) == "main" && !self.language.freestanding)
        else {
            return;
        };
        let is_string_list =
            |ty: Type| types.pointee(ty).and_then(|it| types.pointee(it)).is_some_and(|it| types.same(it, Type::CHAR));
        let suits = |(index, &ty): (usize, &Type)| {
            ty.is_error() || if index == 0 { types.same(ty, Type::INT) } else { index < 3 && is_string_list(ty) }
        };
        if is_inline {
            self.error(name.location, "'main' is not allowed to be declared inline");
        } else if !function.parameters.iter().enumerate().all(suits) {
            self.error(name.location, "the parameters of 'main' must be an 'int' and up to two 'char **'");
        }
    }

    fn old_style_parameters(&mut self, names: &[Name], declarations: &[Declaration]) -> ParameterList {
        if self.is_at_least(Standard::C23) {
            self.error(names[0].location, "C23 does not allow parameters without types");
        }
        self.prototype = Prototype::Definition;
        for declaration in declarations {
            let Declaration::Names(specifiers, declarators) = *declaration else { continue };
            let base = self.base_type(specifiers);
            for item in declarators {
                let name = item.declarator.name;
                if !names.iter().any(|listed| listed.symbol == name.symbol) {
                    self.error(name.location, format!("parameter named '{}' is missing", self.name(name.symbol)));
                } else if item.initializer.is_some() {
                    self.error(name.location, "a parameter cannot have an initializer");
                }
                self.parameter(specifiers, base, &item.declarator);
            }
        }
        let mut parameters = ParameterList::new();
        for &name in names {
            let id = match self.scopes.find_here(Namespace::Ordinary, name.symbol).map(|binding| binding.entity) {
                Some(Entity::Local(id)) if !parameters.contains(&id) => id,
                _ => {
                    let base = self.implicit_int(name.location);
                    self.parameter(&Default::default(), base, &Declarator { name, ..Declarator::default() })
                }
            };
            parameters.push(id);
        }
        self.prototype = Prototype::None;
        parameters
    }
}
