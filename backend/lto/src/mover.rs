//! Moves functions and variables from one module to another, renumbering the symbols and debug entries that they use.

use sancc_ir::*;
use sancc_options::{RelocationModel, Visibility};

struct Mover<'m> {
    into: &'m mut Module,
    from: &'m Module,
    /// When importing, the source's locals are known by their names with this suffix. When merging, they move along.
    local_suffix: Option<&'m str>,
    symbols: EntityVec<SymbolId, SymbolId>,
    files: EntityVec<FileId, FileId>,
    scopes: EntityVec<ScopeId, ScopeId>,
    variables: EntityVec<VariableId, VariableId>,
    types: EntityVec<DebugTypeId, DebugTypeId>,
}

/// Makes a local symbol known to the other objects of the link, under a name that none of them has.
pub fn promote(module: &mut Module, id: SymbolId, suffix: &str) {
    module.symbols.rename(id, promoted_name(&module.symbols[id].name, suffix));
    (module.symbols[id].linkage, module.symbols[id].visibility) = (Linkage::External, Visibility::Hidden);
}

pub fn promoted_name(name: &str, suffix: &str) -> String {
    // A name that starts with `.L` would be taken for an assembler's label.
    format!("{}{suffix}", name.replacen(".L", "_L", usize::from(name.starts_with(".L"))))
}

/// Gives `into` copies of some of the functions of `from`, for inlining. `from` need not hold their bodies.
pub fn import(into: &mut Module, from: &Module, functions: Vec<Function>, suffix: &str) {
    let mut mover = Mover::new(into, from, Some(suffix));
    for function in functions {
        let id = mover.symbol(function.symbol);
        // The importer may have declared the name as something else.
        if mover.into.symbols[id].function().is_some_and(|declared| !declared.is_defined) {
            mover.into.symbols[id].kind = from.symbols.declaration_like(function.symbol);
            mover.into.symbols[id].linkage = Linkage::AvailableExternally;
            mover.function(function);
        }
    }
}

/// Adds all of `from` to `into`. Overridden definitions must have been dropped from both.
pub fn merge(into: &mut Module, mut from: Module) {
    let (functions, from) = (std::mem::take(&mut from.functions), &from);
    if from.debug.is_enabled() && !into.debug.is_enabled() {
        let DebugInfo { dwarf_version, is_optimized, ref directory, .. } = from.debug;
        into.debug = DebugInfo { dwarf_version, is_optimized, directory: directory.clone(), ..DebugInfo::default() };
    }
    into.debug.level = into.debug.level.fuller(from.debug.level);
    if from.settings.relocation_model != into.settings.relocation_model {
        let is_for_library =
            [&from.settings, &into.settings].iter().any(|settings| settings.relocation_model == RelocationModel::Pic);
        into.settings.relocation_model = if is_for_library { RelocationModel::Pic } else { RelocationModel::Pie };
    }
    into.settings.layout = into.settings.layout.merged(from.settings.layout);
    into.settings.branch_protection &= from.settings.branch_protection;
    into.settings.return_protection &= from.settings.return_protection;
    into.settings.shadow_offset = into.settings.shadow_offset.or(from.settings.shadow_offset);
    into.instrumented_by.extend(
        from.instrumented_by.iter().filter(|pass| !into.instrumented_by.contains(pass)).cloned().collect::<Vec<_>>(),
    );

    let mut mover = Mover::new(into, from, None);
    let mut is_taken = from.symbols.table().side_table(false);
    for (id, _) in from.symbols.iter().filter(|(_, symbol)| symbol.is_emitted()) {
        is_taken[id] = mover.definition(id);
    }
    functions.into_iter().filter(|function| is_taken[function.symbol]).for_each(|function| mover.function(function));
    let mut moved = |list: &[Initializer]| {
        list.iter().map(|each| Initializer { function: mover.symbol(each.function), ..*each }).collect::<Vec<_>>()
    };
    let (constructors, destructors) = (moved(&from.constructors), moved(&from.destructors));
    into.constructors.extend(constructors);
    into.destructors.extend(destructors);
}

impl<'m> Mover<'m> {
    fn new(into: &'m mut Module, from: &'m Module, local_suffix: Option<&'m str>) -> Self {
        Self {
            into,
            from,
            local_suffix,
            symbols: from.symbols.table().side_table(SymbolId::NONE),
            files: from.debug.files.side_table(FileId::NONE),
            scopes: from.debug.scopes.side_table(ScopeId::NONE),
            variables: from.debug.variables.side_table(VariableId::NONE),
            types: from.debug.types.side_table(DebugTypeId::NONE),
        }
    }

    /// The destination's symbol for one of the source's, declared now if need be.
    fn symbol(&mut self, id: SymbolId) -> SymbolId {
        if self.symbols[id].is_some() {
            return self.symbols[id];
        }
        let source = &self.from.symbols[id];
        let linkage = if source.is_weak_declaration() { Linkage::Weak } else { Linkage::External };
        let mut declaration = Symbol::new(source.name.clone(), linkage, self.from.symbols.declaration_like(id));
        (declaration.visibility, declaration.is_dso_local, declaration.alignment) =
            (source.visibility, source.is_dso_local, source.alignment);
        match self.local_suffix {
            Some(suffix) if source.linkage.is_local() => {
                (declaration.name, declaration.visibility) = (promoted_name(&source.name, suffix), Visibility::Hidden)
            }
            None if source.linkage.is_local() => {
                self.symbols[id] = self.into.symbols.add(Symbol { linkage: source.linkage, ..declaration });
                return self.symbols[id];
            }
            // What is local to an executable's code is not so to a library's.
            _ => declaration.is_dso_local &= self.from.settings.relocation_model == self.into.settings.relocation_model,
        }
        self.symbols[id] = match self.into.symbols.find(&declaration.name) {
            Some(namesake) if self.into.symbols[namesake].linkage.is_local() => {
                self.into.symbols.rename(namesake, format!("{}.local", declaration.name));
                self.into.symbols.add(declaration)
            }
            Some(known) => {
                let known_symbol = &mut self.into.symbols[known];
                known_symbol.visibility = known_symbol.visibility.stricter(declaration.visibility);
                if known_symbol.is_weak_declaration() {
                    known_symbol.linkage = linkage;
                }
                known
            }
            None => self.into.symbols.add(declaration),
        };
        self.symbols[id]
    }

    /// Moves a definition, less its body. Says whether it is the one that counts.
    fn definition(&mut self, id: SymbolId) -> bool {
        let (mut symbol, target) = (self.from.symbols[id].clone(), self.symbol(id));
        let known = &mut self.into.symbols[target];
        let strength = |symbol: &Symbol| match symbol.linkage {
            _ if !symbol.is_emitted() => (0, 0),
            Linkage::Weak => (1, 0),
            Linkage::Common => (2, symbol.variable().map_or(0, Variable::size)),
            _ => (3, 0),
        };
        if known.linkage == Linkage::Common {
            symbol.alignment = symbol.alignment.max(known.alignment);
            known.alignment = symbol.alignment;
        }
        if strength(known) >= strength(&symbol) {
            return false;
        }
        (symbol.name, symbol.visibility) = (known.name.clone(), known.visibility);
        if known.function().is_some_and(|function| function.is_defined) {
            self.into.functions.retain(|function| function.symbol != target);
        }
        symbol.comdat = symbol.comdat.map(|comdat| Comdat { key: self.symbol(comdat.key), ..comdat });
        match &mut symbol.kind {
            SymbolKind::Function(_) => {}
            SymbolKind::Alias(aliased) | SymbolKind::Indirect(aliased) | SymbolKind::OffsetAlias(aliased, _) => {
                *aliased = self.symbol(*aliased)
            }
            SymbolKind::Variable(variable) => {
                let addresses = variable.data.iter_mut().flat_map(Data::addresses_mut).map(Address::symbol_mut);
                addresses
                    .chain(Some(&mut variable.associated).filter(|owner| owner.is_some()))
                    .for_each(|used| *used = self.symbol(*used));
                variable.debug = self.variable(variable.debug);
            }
        }
        self.into.symbols[target] = symbol;
        true
    }

    fn function(&mut self, mut function: Function) {
        function.renumber_symbols(|id| self.symbol(id));
        let level = self.into.debug.level;
        for value in function.values.keys() {
            match &mut function[value].op {
                Op::DebugAddress(variable) | Op::DebugValue(variable) if level == sancc_options::DebugLevel::Full => {
                    *variable = self.variable(*variable)
                }
                op if op.is_debug() => function.remove(value),
                _ => {}
            }
        }
        function.commit();
        if self.into.debug.is_enabled() {
            function.scope = self.scope(function.scope);
            function
                .locations
                .as_mut_slice()
                .iter_mut()
                .for_each(|location| location.scope = self.scope(location.scope));
        } else {
            (function.scope, function.locations) = Default::default();
            function.values.as_mut_slice().iter_mut().for_each(|instruction| instruction.location = LocationId::NONE);
        }
        self.into.define(function);
    }

    fn file(&mut self, id: FileId) -> FileId {
        if id.is_some() && self.files[id].is_none() {
            let (path, directory) = (&self.from.debug.files[id], &self.from.debug.directory);
            let path = if *directory == self.into.debug.directory { path.clone() } else { path.within(directory) };
            let known = self.into.debug.files.iter().find(|(_, known)| **known == path).map(|(known, _)| known);
            self.files[id] = known.unwrap_or_else(|| self.into.debug.files.push(path));
        }
        self.files.get(id).copied().unwrap_or_default()
    }

    fn scope(&mut self, id: ScopeId) -> ScopeId {
        if id.is_some() && self.scopes[id].is_none() {
            let mut scope = self.from.debug.scopes[id].clone();
            (scope.parent, scope.file) = (self.scope(scope.parent), self.file(scope.file));
            if let ScopeKind::Function { ty, .. } = &mut scope.kind {
                *ty = self.ty(*ty);
            }
            self.scopes[id] = self.into.debug.scopes.push(scope);
        }
        self.scopes.get(id).copied().unwrap_or_default()
    }

    fn variable(&mut self, id: VariableId) -> VariableId {
        if id.is_some() && self.variables[id].is_none() {
            let original = self.from.debug.variables[id].clone();
            let moved = DebugVariable {
                scope: self.scope(original.scope),
                file: self.file(original.file),
                ty: self.ty(original.ty),
                ..original
            };
            self.variables[id] = self.into.debug.variables.push(moved);
        }
        self.variables.get(id).copied().unwrap_or_default()
    }

    fn ty(&mut self, id: DebugTypeId) -> DebugTypeId {
        if id.is_some() && self.types[id].is_none() {
            // The number is given out first, since a struct may lead back to itself.
            let moved =
                self.into.debug.types.push(DebugType::Derived { kind: Derivation::Const, base: DebugTypeId::NONE });
            self.types[id] = moved;
            let mut ty = self.from.debug.types[id].clone();
            match &mut ty {
                DebugType::Basic { .. } => {}
                DebugType::Derived { base, .. } | DebugType::Array { element: base, .. } => *base = self.ty(*base),
                DebugType::Typedef { file, base, .. } | DebugType::Enum { file, base, .. } => {
                    (*file, *base) = (self.file(*file), self.ty(*base))
                }
                DebugType::VariableArray { element, length } => {
                    (*element, *length) = (self.ty(*element), self.variable(*length))
                }
                DebugType::Record { file, members, .. } => {
                    *file = self.file(*file);
                    members.iter_mut().for_each(|member| member.ty = self.ty(member.ty));
                }
                DebugType::Function { result, parameters, .. } => {
                    parameters.iter_mut().chain([result]).for_each(|each| *each = self.ty(*each))
                }
            }
            self.into.debug.types[moved] = ty;
        }
        self.types.get(id).copied().unwrap_or_default()
    }
}
