//! A translation unit: its symbols, and the bodies of its functions.
//!
//! Bodies are kept apart from symbols so that passes can change many at once while all read the symbol table.

use crate::entity::keywords;
use crate::*;
use rustc_hash::{FxHashMap, FxHashSet};
use sancc_options::{CodeFlags, CodeOptions, Layout, Machine, RelocationModel, Visibility};
use sancc_support::Place;
use sancc_support::parallel;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub source_name: SourcePath,
    pub settings: Settings,
    pub symbols: Symbols,
    /// In the order in which they are emitted.
    pub functions: Vec<Function>,
    pub constructors: Vec<Initializer>,
    pub destructors: Vec<Initializer>,
    /// Top-level assembly.
    pub assembly: String,
    /// For messages: where each statement of `assembly` comes from, by the line there that it starts at. Not stored.
    pub assembly_places: Vec<(u32, Place)>,
    pub debug: DebugInfo,
    /// The instrumenting passes that the module has been through, so that none runs twice.
    pub instrumented_by: Vec<String>,
    /// The instrumentation that must still run before code is made, as `SanitizerOptions::awaited_text` spells it.
    pub awaited_instrumentation: String,
    /// From the thin link: for functions that other modules define, how far they reach from each argument.
    pub foreign_reaches: Vec<(SymbolId, Vec<Reach>)>,
}

/// The choices that code generation needs for the module as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub machine: Machine,
    pub relocation_model: RelocationModel,
    pub layout: Layout,
    pub function_sections: bool,
    pub data_sections: bool,
    pub branch_protection: bool,
    pub return_protection: bool,
    /// Where `CheckKind::Address` finds shadow memory, if not at `DEFAULT_SHADOW_OFFSET`.
    pub shadow_offset: Option<u64>,
}

/// A call of it keeps its arguments alive while the optimizer runs. Only Darwin has it, and no object may name it.
pub const ARC_USE_MARKER: &str = "llvm.objc.clang.arc.use";

/// Where the profile runtime finds the counters of source-based coverage.
pub const REGION_COUNTERS_SECTION: &str = "__llvm_prf_cnts";

pub const DEFAULT_SHADOW_OFFSET: u64 = 0x7fff_8000;

impl Settings {
    pub fn new(options: &sancc_options::CodeGenOptions) -> Self {
        Self {
            machine: options.target.machine,
            relocation_model: options.relocation_model,
            layout: options.layout,
            function_sections: options.function_sections,
            data_sections: options.data_sections,
            branch_protection: options.hardening.branch_protection,
            return_protection: options.hardening.return_protection,
            shadow_offset: options.sanitizers.shadow_offset,
        }
    }
}

/// An entry of `.init_array` or `.fini_array`. It joins its function's comdat, if that has one.
#[derive(Clone, Copy, Debug)]
pub struct Initializer {
    /// 65535 when the source gives none.
    pub priority: u16,
    pub function: SymbolId,
}

/// A declaration that nothing refers to is neither printed nor emitted.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// Changed only through `Symbols::rename`.
    pub name: String,
    pub kind: SymbolKind,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// Whether the definition is known to end up in the same executable or library, and cannot be interposed.
    pub is_dso_local: bool,
    /// `__attribute__((used))`: kept though nothing refers to it.
    pub is_used: bool,
    /// `__attribute__((retain))`: the linker keeps it too.
    pub is_retained: bool,
    /// In bytes. For a function, 1 leaves the choice to code generation.
    pub alignment: u32,
    pub section: Option<String>,
    pub comdat: Option<Comdat>,
}

/// A section group, which the linker keeps or drops as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comdat {
    /// The symbol that names the group.
    pub key: SymbolId,
    /// Whether the linker keeps only one group of this name.
    pub deduplicate: bool,
}

#[derive(Clone, Debug)]
pub enum SymbolKind {
    Function(FunctionSymbol),
    Variable(Variable),
    /// Another name for a definition in this module.
    Alias(SymbolId),
    /// An `ifunc`, with its resolver.
    Indirect(SymbolId),
    /// A name for an address so many bytes past a variable of this module, as a tagged address is. Only the
    /// object's writer reads the offset.
    OffsetAlias(SymbolId, i64),
}

#[derive(Clone, Debug)]
pub struct FunctionSymbol {
    pub signature: Arc<Signature>,
    pub attributes: Attributes,
    /// Whether `Module::functions` holds a body. `Module::define` sets it.
    pub is_defined: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Variable {
    /// `None` for a declaration.
    pub data: Option<Data>,
    /// The size of a declared variable, or 0 if unknown. A definition's data may be longer, by a flexible
    /// array or a redzone.
    pub declared_size: u64,
    pub is_constant: bool,
    /// Its address means nothing, as with a string literal: it may share storage with an equal constant.
    pub is_mergeable: bool,
    pub thread_local: Option<TlsModel>,
    /// It gets no redzone: the source said so, or it belongs to some instrumentation.
    pub no_sanitize: bool,
    /// The linker keeps this variable's section only along with that symbol's (`SHF_LINK_ORDER`).
    pub associated: SymbolId,
    pub debug: VariableId,
    /// It is no object, and only stands for this as the operand of `Intrinsic::Relocated`.
    pub relocation: Option<Box<Relocation>>,
}

keywords! {
    Linkage {
        External = "external",
        Internal = "internal",
        /// Internal, and left out of the object's symbol table.
        Private = "private",
        /// A definition that another may override, or a declaration that may stay null.
        Weak = "weak",
        Common = "common",
        /// A copy of a definition that is emitted elsewhere, kept for inlining and folding.
        AvailableExternally = "available_externally",
    }
}

keywords! {
    /// The most general model allowed. Code generation picks a faster one where it can.
    TlsModel {
        GeneralDynamic = "",
        LocalDynamic = "localdynamic",
        InitialExec = "initialexec",
        LocalExec = "localexec",
    }
}

impl TlsModel {
    pub fn or_faster(self, other: Self) -> Self {
        let fastest_first = [Self::LocalExec, Self::InitialExec, Self::LocalDynamic];
        fastest_first.into_iter().find(|model| [self, other].contains(model)).unwrap_or(self)
    }
}

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }
}

impl Variable {
    /// Where a definition goes that names no section. Without `is_static`, addresses are set when the program is loaded.
    pub fn usual_section(&self, is_static: bool) -> Option<&'static str> {
        let data = self.data.as_ref()?;
        Some(match (self.thread_local, self.is_constant) {
            (Some(_), _) if data.is_all_zero() => ".tbss",
            (Some(_), _) => ".tdata",
            (None, true) if !is_static && data.addresses().next().is_some() => ".data.rel.ro",
            (None, true) => ".rodata",
            (None, false) if data.is_all_zero() => ".bss",
            (None, false) => ".data",
        })
    }

    pub fn size(&self) -> u64 {
        self.data.as_ref().map_or(self.declared_size, Data::size)
    }
}

impl Symbol {
    pub fn new(name: impl Into<String>, linkage: Linkage, kind: SymbolKind) -> Self {
        Self {
            name: name.into(),
            kind,
            linkage,
            visibility: Visibility::Default,
            is_dso_local: linkage.is_local(),
            is_used: false,
            is_retained: false,
            alignment: 1,
            section: None,
            comdat: None,
        }
    }

    pub fn new_function(
        name: impl Into<String>,
        linkage: Linkage,
        signature: Signature,
        attributes: Attributes,
    ) -> Self {
        let function = FunctionSymbol { signature: Arc::new(signature), attributes, is_defined: false };
        Self::new(name, linkage, SymbolKind::Function(function))
    }

    pub fn new_variable(name: impl Into<String>, linkage: Linkage, alignment: u32, variable: Variable) -> Self {
        Self { alignment, ..Self::new(name, linkage, SymbolKind::Variable(variable)) }
    }

    #[inline]
    pub fn function(&self) -> Option<&FunctionSymbol> {
        if let SymbolKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    pub fn function_mut(&mut self) -> Option<&mut FunctionSymbol> {
        if let SymbolKind::Function(function) = &mut self.kind { Some(function) } else { None }
    }

    #[inline]
    pub fn variable(&self) -> Option<&Variable> {
        if let SymbolKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    pub fn variable_mut(&mut self) -> Option<&mut Variable> {
        if let SymbolKind::Variable(variable) = &mut self.kind { Some(variable) } else { None }
    }

    /// Whether the module has its body or contents, if only as an `AvailableExternally` copy.
    pub fn is_defined(&self) -> bool {
        match &self.kind {
            SymbolKind::Function(function) => function.is_defined,
            SymbolKind::Variable(variable) => variable.data.is_some(),
            SymbolKind::Alias(_) | SymbolKind::Indirect(_) | SymbolKind::OffsetAlias(..) => true,
        }
    }

    /// Whether the object file gets a definition.
    pub fn is_emitted(&self) -> bool {
        self.is_defined() && self.linkage != Linkage::AvailableExternally
    }

    /// Whether the definition in this module tells how the program's will behave. As in clang, it does even where
    /// a shared library's symbol could be interposed, unless `-fsemantic-interposition` was given.
    pub fn has_exact_definition(&self) -> bool {
        let is_interposable = |function: &FunctionSymbol| function.attributes.code.has(CodeFlags::INTERPOSABLE);
        self.is_defined()
            && !matches!(self.linkage, Linkage::Weak | Linkage::Common)
            && (self.is_dso_local || self.linkage.is_local() || !self.function().is_some_and(is_interposable))
    }

    /// Whether the address may be null.
    pub fn is_weak_declaration(&self) -> bool {
        self.linkage == Linkage::Weak && !self.is_defined()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Symbols {
    table: EntityVec<SymbolId, Symbol>,
    by_name: FxHashMap<String, SymbolId>,
}

impl From<EntityVec<SymbolId, Symbol>> for Symbols {
    fn from(table: EntityVec<SymbolId, Symbol>) -> Self {
        let by_name = table.iter().map(|(id, symbol)| (symbol.name.clone(), id)).collect();
        Self { table, by_name }
    }
}

impl Symbols {
    /// Adds a symbol. If its name is taken it gets a numbered one, which suits only a local symbol.
    pub fn add(&mut self, mut symbol: Symbol) -> SymbolId {
        symbol.name = self.unused_name(symbol.name);
        self.by_name.insert(symbol.name.clone(), self.table.next_key());
        self.table.push(symbol)
    }

    /// For a copy of another table, in which no name will be looked up.
    pub fn add_unlisted(&mut self, symbol: Symbol) {
        self.table.push(symbol);
    }

    fn unused_name(&self, name: String) -> String {
        if !self.by_name.contains_key(&name) {
            return name;
        }
        let mut candidates = (self.table.len()..).map(|number| format!("{name}.{number}"));
        candidates.find(|candidate| !self.by_name.contains_key(candidate)).expect("the names are endless")
    }

    /// As with `add`, a name that is taken gets a number.
    pub fn rename(&mut self, id: SymbolId, name: String) {
        self.by_name.remove(&self.table[id].name);
        self.table[id].name = self.unused_name(name);
        self.by_name.insert(self.table[id].name.clone(), id);
    }

    /// Puts another symbol in the place of one that nothing refers to.
    pub fn replace(&mut self, id: SymbolId, mut symbol: Symbol) {
        let name = std::mem::replace(&mut symbol.name, self.table[id].name.clone());
        self.table[id] = symbol;
        self.rename(id, name);
    }

    pub fn find(&self, name: &str) -> Option<SymbolId> {
        self.by_name.get(name).copied()
    }

    /// The external function of this name, declared now if the module does not know it.
    pub fn declare_function(&mut self, name: &str, signature: Signature, attributes: Attribute) -> SymbolId {
        self.find(name)
            .unwrap_or_else(|| self.add(Symbol::new_function(name, Linkage::External, signature, attributes.into())))
    }

    /// What a declaration of the symbol would be. An alias is declared as what it stands for.
    pub fn declaration_like(&self, id: SymbolId) -> SymbolKind {
        match &self.table[id].kind {
            SymbolKind::Function(function) => {
                SymbolKind::Function(FunctionSymbol { is_defined: false, ..function.clone() })
            }
            SymbolKind::Variable(variable) => SymbolKind::Variable(Variable {
                declared_size: variable.size(),
                is_constant: variable.is_constant,
                thread_local: variable.thread_local,
                ..Variable::default()
            }),
            SymbolKind::Alias(target) | SymbolKind::OffsetAlias(target, _) => self.declaration_like(*target),
            SymbolKind::Indirect(_) => SymbolKind::Function(FunctionSymbol {
                signature: Arc::default(),
                attributes: Attributes::default(),
                is_defined: false,
            }),
        }
    }

    /// A function's attributes. Any other kind of symbol has none.
    #[inline]
    pub fn attributes(&self, id: SymbolId) -> &Attributes {
        static NONE: Attributes = Attributes {
            flags: Attribute::empty(),
            disabled_passes: Vec::new(),
            features: sancc_options::Features::empty(),
            code: CodeOptions::NONE,
            prefix: None,
        };
        self.table[id].function().map_or(&NONE, |function| &function.attributes)
    }

    pub fn table(&self) -> &EntityVec<SymbolId, Symbol> {
        &self.table
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = SymbolId> + use<> {
        self.table.keys()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (SymbolId, &Symbol)> {
        self.table.iter()
    }
}

impl Index<SymbolId> for Symbols {
    type Output = Symbol;

    #[inline]
    fn index(&self, id: SymbolId) -> &Symbol {
        &self.table[id]
    }
}

impl IndexMut<SymbolId> for Symbols {
    #[inline]
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.table[id]
    }
}

impl Module {
    /// Adds a body, and gives its symbol the body's signature.
    pub fn define(&mut self, function: Function) {
        let symbol = self.symbols[function.symbol].function_mut().expect("a body belongs to a function symbol");
        symbol.is_defined = true;
        symbol.signature = function.signature.clone();
        self.functions.push(function);
    }

    pub fn has_region_counters(&self) -> bool {
        self.symbols.iter().any(|(_, symbol)| symbol.section.as_deref() == Some(REGION_COUNTERS_SECTION))
    }

    /// For each function, its uses of symbols, other than by debug records.
    pub fn references(&self) -> Vec<Vec<SymbolId>> {
        parallel::inspect(&self.functions, |function| {
            let mut targets = Vec::new();
            function.for_each_reference(|target| targets.push(target));
            targets
        })
    }

    /// Which symbols the top-level assembly may name: those all of whose words occur in it.
    pub fn named_by_assembly(&self) -> EntityVec<SymbolId, bool> {
        fn words(text: &str) -> impl Iterator<Item = &str> {
            text.split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
                .filter(|word| !word.is_empty())
        }
        let present: FxHashSet<&str> = words(&self.assembly).collect();
        let rules = &self.settings.machine.record().symbols;
        let is_named = |name: &str| {
            !self.assembly.is_empty() && words(&rules.linked_name(name)).all(|word| present.contains(word))
        };
        self.symbols.iter().map(|(_, symbol)| is_named(&symbol.name)).collect()
    }

    /// Which symbols the module defines or refers to.
    pub fn mentioned_symbols(&self) -> EntityVec<SymbolId, bool> {
        let mut mentioned: EntityVec<SymbolId, bool> =
            self.symbols.iter().map(|(_, symbol)| symbol.is_defined()).collect();
        for (_, symbol) in self.symbols.iter() {
            symbol.for_each_reference(|target| mentioned[target] = true);
        }
        for function in &self.functions {
            function.for_each_reference(|target| mentioned[target] = true);
        }
        for initializer in self.constructors.iter().chain(&self.destructors) {
            mentioned[initializer.function] = true;
        }
        mentioned
    }
}

impl Symbol {
    /// Visits the symbols that this one refers to, apart from those in a function's body.
    pub fn for_each_reference(&self, mut visit: impl FnMut(SymbolId)) {
        match &self.kind {
            SymbolKind::Function(_) => {}
            SymbolKind::Variable(variable) => {
                variable.data.iter().flat_map(Data::addresses).for_each(|address| visit(address.symbol()));
                if variable.associated.is_some() {
                    visit(variable.associated);
                }
            }
            SymbolKind::Alias(target) | SymbolKind::Indirect(target) | SymbolKind::OffsetAlias(target, _) => {
                visit(*target)
            }
        }
        if let Some(comdat) = self.comdat {
            visit(comdat.key);
        }
    }
}
