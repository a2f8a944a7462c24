//! Functions and static objects: linkage, redeclaration and tentative definitions (C17 6.2.2, 6.9.2).

use super::Declared;
use crate::*;
use syntax::Storage;

impl<'a> Sema<'_, 'a> {
    pub(crate) fn add_global(&mut self, global: Global<'a>) -> GlobalId {
        self.unit.globals.push(global);
        GlobalId(self.unit.globals.len() as u32 - 1)
    }

    pub(crate) fn define_global(&mut self, id: GlobalId, definition: Definition<'a>, location: Location) {
        self.definitions += 1;
        let global = &mut self.unit[id];
        (global.definition, global.location, global.order) = (definition, location, self.definitions);
    }

    pub(crate) fn new_global(
        &self,
        Declared { name, ty, attributes, specifiers, label, .. }: Declared<'_, 'a>,
    ) -> Global<'a> {
        let is_external = specifiers.storage != Storage::Static && !specifiers.is_constexpr;
        Global {
            name: name.symbol,
            label,
            ty,
            location: name.location,
            is_external,
            is_thread_local: specifiers.is_thread_local,
            is_constexpr: specifiers.is_constexpr,
            attributes,
            ..Global::default()
        }
    }

    /// Declares a name with linkage, merging it with any earlier declaration.
    pub(super) fn declare_linked(&mut self, declared: Declared<'_, 'a>) -> GlobalId {
        let (name, mut new) = (declared.name, self.new_global(declared));
        new.attributes.visibility = new.attributes.visibility.or(self.pragmas.visibility_at(self.position));
        // Wherever the pragma stands, nothing before it may take the address for non-null.
        new.attributes.flags.extend(self.pragmas.makes_weak(name.symbol).then_some(Attribute::WEAK));
        let mut earlier = self.linked.get(name.symbol);
        // A prototype of an intrinsic adds nothing to its row.
        if earlier.is_none() && new.is_external && self.unit.types.function(new.ty).is_some() {
            earlier = self.declare_target_operation(name);
        }
        if let Some(binding) = self
            .scopes
            .find_here(Namespace::Ordinary, name.symbol)
            .filter(|it| Some(it.entity) != earlier.map(Entity::Global))
            .filter(|it| !matches!(it.entity, Entity::Global(id) if self.unit[id].is_overloaded && self.unit.types.function(new.ty).is_some()))
        {
            self.report_clash("redefinition of '{}' as a different kind of symbol", name, binding.location);
        }
        match earlier {
            Some(id) => self.check_added_attributes(id, &declared),
            None if new.is_external => self.check_against_library(&declared),
            None => {}
        }
        let id = match earlier {
            Some(id) if self.merge_global(id, new, declared) => id,
            _ => {
                self.recognize_library_function(&mut new);
                self.add_global(new)
            }
        };
        self.linked.set(name.symbol, Some(id));
        self.bind(name, Entity::Global(id));
        id
    }

    /// Says whether the declarations agree.
    fn merge_global(&mut self, id: GlobalId, new: Global<'a>, declared: Declared) -> bool {
        let (old, types) = (self.unit[id], &self.unit.types);
        let is_function = types.function(new.ty).is_some();
        let is_library = old.is_implicit && types.function(old.ty).is_some_and(|function| function.has_prototype);
        let may_become_static =
            is_library || self.language.microsoft_extensions || (old.is_inline && self.uses_gnu_inline(&old));
        let complaint = if is_function != types.function(old.ty).is_some() {
            "redefinition of '{}' as a different kind of symbol".to_owned()
        } else if !types.compatible(old.ty, new.ty) {
            if is_library {
                return false;
            }
            format!("conflicting types for '{{}}': {} and, earlier, {}", self.show(new.ty), self.show(old.ty))
        } else if old.is_external && !new.is_external && !may_become_static {
            "static declaration of '{}' follows non-static declaration".to_owned()
        } else if !old.is_external && !is_function && declared.specifiers.storage == Storage::None && !new.is_constexpr
        {
            "non-static declaration of '{}' follows static declaration".to_owned()
        } else if old.is_thread_local != new.is_thread_local {
            "declarations of '{}' disagree on whether it is thread-local".to_owned()
        } else if old.label.zip(new.label).is_some_and(|(old, new)| old != new) {
            "conflicting asm label for '{}'".to_owned()
        } else {
            let (ty, attributes) =
                (self.unit.types.composite(new.ty, old.ty), self.merge_attributes(old.attributes, new.attributes));
            let is_external = old.is_external && new.is_external;
            self.unit[id] = Global {
                ty,
                attributes,
                is_external,
                builtin: old
                    .builtin
                    .filter(|builtin| (is_external && new.label.is_none()) || matches!(builtin, Builtin::Target(_))),
                label: new.label.or(old.label),
                is_implicit: false,
                ..old
            };
            // Only now are its parameters known.
            if self.unit.types.function(old.ty).is_some_and(|function| !function.has_prototype) {
                let mut global = self.unit[id];
                self.recognize_library_function(&mut global);
                self.unit[id] = global;
            }
            return true;
        };
        self.report_clash(&complaint, declared.name, old.location);
        false
    }

    pub(crate) fn uses_gnu_inline(&self, function: &Global) -> bool {
        self.language.uses_gnu89_inline() || function.attributes.has(Attribute::GNU_INLINE)
    }

    pub(crate) fn declare_function(&mut self, declared: Declared<'_, 'a>, is_definition: bool) -> GlobalId {
        if declared.attributes.has(Attribute::OVERLOADABLE)
            && self.unit.types.function(declared.ty).is_some_and(|function| function.parameters.is_empty())
        {
            self.bare_ellipsis = None;
        }
        let earlier = self.linked.get(declared.name.symbol).filter(|&id| !self.unit[id].is_implicit);
        let earlier = earlier.map(|id| (id, (self.unit[id].ty, self.unit[id].location)));
        let id = if self.joins_overloads(&declared) {
            self.declare_overload(declared)
        } else {
            self.declare_linked(declared)
        };
        let (is_inline, is_extern) = (declared.specifiers.is_inline, declared.specifiers.storage == Storage::Extern);
        let forces_external = if self.uses_gnu_inline(&self.unit[id]) {
            (is_inline && !is_extern) || (is_definition && !is_inline)
        } else {
            !is_inline || is_extern
        };
        let (is_at_file_scope, global) = (self.scopes.depth() == 0, &mut self.unit[id]);
        global.is_inline |= is_inline;
        // The attribute may come only now, and then earlier plain declarations do not count.
        global.forces_external &= !(is_inline && declared.attributes.has(Attribute::GNU_INLINE));
        global.forces_external |= forces_external && is_at_file_scope;
        let earlier = earlier.filter(|earlier| earlier.0 == id).map(|earlier| earlier.1);
        self.check_function_declaration(id, &declared, earlier, is_definition);
        self.unit[id].is_announced |= is_at_file_scope;
        id
    }

    pub(crate) fn declare_static_variable(&mut self, declared: Declared<'_, 'a>) {
        let (name, is_extern, is_initialized) =
            (declared.name, declared.specifiers.storage == Storage::Extern, declared.initializer.is_some());
        let is_local = self.scopes.depth() > 0 && !is_extern;
        let id = if is_local {
            self.check_shadowing(name);
            let id = self.add_global(Global {
                owner: self.function.as_ref().map(|function| function.id),
                ..self.new_global(declared)
            });
            self.bind_unique(name, Entity::Global(id));
            id
        } else {
            self.declare_linked(declared)
        };
        if let Some(register) = self.global_register(&declared) {
            return self.unit[id].register = Some(register);
        }
        self.check_static_variable(id, &declared);
        let mut ty = self.unit[id].ty;
        if (is_local || is_initialized) && !self.require_object_type(ty, is_initialized, name.location) {
            return self.bind(name, Entity::Invalid);
        }
        let Some(initializer) = self.initializer_of(&declared, &mut ty, true) else {
            if !is_extern && matches!(self.unit[id].definition, Definition::None) {
                if !self.unit[id].is_external && !self.unit.types.is_complete(ty) && !self.unit.types.is_array(ty) {
                    let message = "ISO C wants the type of '{}' to be complete, since it is static";
                    self.warn_of_name(Warning::TentativeDefinitionIncompleteType, name, message);
                }
                self.define_global(id, Definition::Tentative, name.location);
            }
            return;
        };
        if matches!(self.unit[id].definition, Definition::Data(_)) {
            self.report_clash("redefinition of '{}'", name, self.unit[id].location);
        } else if is_extern {
            self.warn(Warning::ExternInitializer, name.location, "'extern' variable has an initializer");
        }
        let data = self.static_data(ty, initializer, name.location);
        self.unit[id].ty = ty;
        self.define_global(id, Definition::Data(data), name.location);
    }

    pub(crate) fn finish_unit(&mut self) {
        self.apply_symbol_pragmas();
        for id in (0..self.unit.globals.len() as u32).map(GlobalId) {
            let global = self.unit[id];
            let rare = global.attributes.rare();
            if let Some(target) = rare.alias.or(rare.resolver) {
                self.resolve_alias(id, target, rare.resolver.is_some());
            } else if matches!(global.definition, Definition::Tentative) && !self.unit.types.is_complete(global.ty) {
                if let TypeKind::Array(element, _) = self.unit.types.kind(global.ty) {
                    self.warn(
                        Warning::TentativeArray,
                        global.location,
                        "tentative array definition assumed to have one element",
                    );
                    self.unit[id].ty = self.unit.types.array_of(element, Length::Fixed(1));
                } else {
                    self.error(
                        global.location,
                        format!("tentative definition has type {} that is never completed", self.show(global.ty)),
                    );
                }
            }
            if global.attributes.has(Attribute::WEAK) && !self.unit[id].is_external {
                self.error(global.location, "weak declaration cannot have internal linkage");
            }
            self.unit[id].is_inline_only = global.is_inline && global.is_external && !global.forces_external;
        }
        self.check_unused_globals();
    }

    /// The IR's name for the symbol that an asm label spells as the object file does.
    pub(crate) fn symbol_label(&mut self, text: &str) -> Symbol {
        self.context.names.intern(self.unit.types.target.symbols.ir_name(text).as_bytes())
    }

    /// Follows a chain of aliases to the definition.
    fn resolve_alias(&mut self, id: GlobalId, mut name: Symbol, is_indirect: bool) {
        let global = self.unit[id];
        if matches!(global.definition, Definition::Function(_) | Definition::Data(_)) {
            return self
                .error(global.location, format!("definition '{}' cannot also be an alias", self.name(global.name)));
        }
        if global.attributes.has(Attribute::WEAKREF) {
            self.unit[id] = Global { label: Some(name), is_external: true, definition: Definition::None, ..global };
            return;
        }
        if self.machine.is_darwin() {
            return self.error(global.location, "aliases are not supported on Darwin");
        }
        for _ in 0..limits::NESTING {
            let is_target = |it: &Global| {
                it.label.unwrap_or(it.name) == name
                    && it.owner.is_none()
                    && (!matches!(it.definition, Definition::None) || it.attributes.rare().alias.is_some())
            };
            let by_name = self.linked.get(name).filter(|&target| is_target(&self.unit[target]));
            let Some(target) =
                by_name.or_else(|| self.unit.globals.iter().position(is_target).map(|index| GlobalId(index as u32)))
            else {
                let message =
                    format!("alias must point to a defined variable or function, but '{}' is not one", self.name(name));
                return self.error(global.location, message);
            };
            let aliased = &mut self.unit[target];
            (aliased.is_referenced, aliased.is_needed, aliased.may_be_written) = (true, true, true);
            let Some(next) = self.unit[target].attributes.rare().alias else {
                self.unit[id].definition =
                    if is_indirect { Definition::Indirect(target) } else { Definition::Alias(target) };
                return;
            };
            name = next;
        }
        self.error(
            global.location,
            format!("aliases form a cycle, or a chain that exceeds the limit of {}", limits::NESTING),
        );
    }

    fn apply_symbol_pragmas(&mut self) {
        for pragma in self.pragmas.all {
            match pragma.kind {
                PragmaKind::Weak { name, target } => {
                    let target = target
                        .and_then(|target| self.linked.get(target))
                        .filter(|&id| !matches!(self.unit[id].definition, Definition::None));
                    let id = self.linked.get(name).or_else(|| {
                        Some(self.add_global(Global {
                            name,
                            ty: self.unit[target?].ty,
                            location: pragma.location,
                            is_external: true,
                            ..Global::default()
                        }))
                    });
                    let Some(id) = id else {
                        let name = syntax::Name { symbol: name, location: pragma.location };
                        self.warn_of_name(Warning::Unnamed, name, "'{}' is made weak, but never declared");
                        continue;
                    };
                    target.into_iter().for_each(|target| self.unit[target].is_needed = true);
                    self.unit[id].attributes.flags |= Attribute::WEAK;
                    self.unit[id].definition = target.map_or(self.unit[id].definition, Definition::Alias);
                }
                PragmaKind::Rename { name, external } => {
                    if let Some(id) = self.linked.get(name) {
                        let label = self.symbol_label(&self.name(external));
                        self.unit[id].label.get_or_insert(label);
                    }
                }
                _ => {}
            }
        }
    }
}
