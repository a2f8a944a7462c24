//! What the thin link knows of a module: each symbol's linkage, size, effects, calls and references.

use sancc_ir::*;
use sancc_passes::analysis::{parameter_uses, size_of_block};
use std::borrow::Cow;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Summary {
    pub source_name: SourcePath,
    /// Code moves only between modules that have been through the same instrumentation.
    pub instrumented_by: Vec<String>,
    pub symbols: EntityVec<SymbolId, SymbolSummary>,
    pub awaited_instrumentation: String,
    /// The words of the inline assembly templates, sorted. Any may be the name of a symbol.
    pub assembly_words: Vec<String>,
    /// For stack safety, and so only if instrumentation is awaited.
    pub parameter_uses: Vec<(SymbolId, Vec<ParameterUse>)>,
    /// The callers and callees between which a profile shows a hot call.
    pub hot_calls: BTreeSet<(SymbolId, SymbolId)>,
}

pub struct SymbolSummary {
    pub name: String,
    pub linkage: Linkage,
    pub is_defined: bool,
    /// It is needed whether or not anything refers to it.
    pub is_root: bool,
    /// Something outside the IR's sight depends on its name, its section or the linker's choice, so it stays as it is.
    pub is_pinned: bool,
    /// For a function that is worth having a copy of.
    pub inlinable_size: Option<u32>,
    pub effects: Attribute,
    pub calls: Vec<SymbolId>,
    /// The calls included.
    pub references: Vec<SymbolId>,
}

fn assembly_words(module: &Module) -> impl Iterator<Item = &str> {
    let statements = module.functions.iter().flat_map(|function| function.assemblies.as_slice());
    let is_separator = |character: char| !character.is_alphanumeric() && !"_.%".contains(character);
    let is_name = |word: &&str| word.starts_with(|first: char| !first.is_ascii_digit() && first != '%');
    statements.flat_map(move |statement| statement.template.split(is_separator)).filter(is_name)
}

/// The library functions that the module's copies and fills may become calls of.
pub fn bulk_functions(module: &Module) -> BTreeSet<&'static str> {
    let instructions = module.functions.iter().flat_map(|function| function.values.as_slice());
    let name = |instruction: &Instruction| match instruction.op {
        Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory() => Some(intrinsic.keyword()),
        _ => None,
    };
    instructions.filter_map(name).collect()
}

/// A summary cannot see the symbols that assembly defines, so a module that has any is compiled at once.
pub fn can_summarize(module: &Module) -> bool {
    let defines_symbol =
        |word: &str| matches!(word, ".globl" | ".global" | ".weak" | ".comm" | ".symver" | ".private_extern");
    module.assembly.is_empty() && !assembly_words(module).any(defines_symbol)
}

impl Summary {
    pub fn is_named_by_assembly(&self, symbol: &SymbolSummary) -> bool {
        self.assembly_words.binary_search(&symbol.name).is_ok()
    }

    /// Whether every symbol that it names is there. One that was read from a file may hold any numbers.
    pub fn is_sound(&self) -> bool {
        let named = self.symbols.as_slice().iter().flat_map(|symbol| symbol.calls.iter().chain(&symbol.references));
        let uses = self.parameter_uses.iter().flat_map(|(function, uses)| {
            uses.iter().flat_map(|each| &each.passed).map(|passed| &passed.callee).chain([function])
        });
        named.chain(uses).max().is_none_or(|&last| self.symbols.get(last).is_some())
    }

    pub fn new(module: &Module) -> Self {
        let rules = &module.settings.machine.record().symbols;
        let words: BTreeSet<Cow<str>> = assembly_words(module).map(|word| rules.ir_name(word)).collect();
        let describe = |(id, symbol): (SymbolId, &Symbol)| {
            let mut references = Vec::new();
            symbol.for_each_reference(|target| references.push(target));
            let is_root =
                symbol.is_used || symbol.is_retained || symbol.section.is_some() || words.contains(&*symbol.name);
            let is_weak_thread_local = symbol.linkage == Linkage::Weak
                && symbol.variable().is_some_and(|variable| variable.thread_local.is_some());
            SymbolSummary {
                name: symbol.name.clone(),
                linkage: symbol.linkage,
                is_defined: symbol.is_emitted(),
                is_root,
                is_pinned: is_root
                    || is_weak_thread_local
                    || symbol.linkage == Linkage::Common
                    || symbol.comdat.is_some(),
                inlinable_size: None,
                effects: module.symbols.attributes(id).flags & (Attribute::EFFECTS | Attribute::NO_RETURN),
                calls: Vec::new(),
                references,
            }
        };
        let mut symbols: EntityVec<SymbolId, SymbolSummary> = module.symbols.iter().map(describe).collect();
        let mut hot_calls = BTreeSet::new();
        for function in &module.functions {
            let own = &mut symbols[function.symbol];
            function.for_each_reference(|target| own.references.push(target));
            own.calls = function.instructions().filter_map(|value| function.callee(value)).collect();
            let attributes = module.symbols.attributes(function.symbol);
            if attributes.has(Attribute::PROFILED) {
                let hot = function.instructions().filter(|&value| function[value].flags.contains(Flags::HOT_CALL));
                hot_calls.extend(hot.filter_map(|value| Some((function.symbol, function.callee(value)?))));
            }
            let has_labels = function
                .values
                .iter()
                .any(|(_, instruction)| matches!(instruction.op, Op::LabelAddress(_) | Op::IndirectJump(_)));
            // Assembly may name a local symbol, or define a label that must stand only once.
            let can_move = |assembly: &InlineAssembly| {
                let names_own = |word: &Cow<str>| {
                    module.symbols.find(word).is_some() && assembly.template.contains(&*rules.linked_name(word))
                };
                assembly.template.is_empty() || (assembly.is_pure() && !words.iter().any(names_own))
            };
            let has_assembly = !function.assemblies.as_slice().iter().all(can_move);
            let size = || {
                if attributes.has(Attribute::ALWAYS_INLINE) {
                    0
                } else {
                    function.layout.iter().map(|&block| size_of_block(function, block)).sum()
                }
            };
            own.inlinable_size =
                (!attributes.has(Attribute::NO_INLINE | Attribute::NAKED) && !has_labels && !has_assembly).then(size);
        }
        for initializer in module.constructors.iter().chain(&module.destructors) {
            let symbol = &mut symbols[initializer.function];
            symbol.is_root = true;
            // The list names it, and so needs whichever definition prevails.
            if symbol.linkage == Linkage::Weak {
                symbol.is_pinned = true;
                symbol.references.push(initializer.function);
            }
        }
        for (id, symbol) in module.symbols.iter() {
            match &symbol.kind {
                // An alias means this module's definition, even if another's prevails under that name.
                SymbolKind::Alias(target) | SymbolKind::Indirect(target) => {
                    symbols[*target].is_pinned |= symbols[*target].linkage == Linkage::Weak
                }
                SymbolKind::Variable(variable) if variable.associated.is_some() => {
                    symbols[id].is_root = false;
                    symbols[variable.associated].references.push(id);
                }
                _ => {}
            }
        }
        for symbol in symbols.as_mut_slice() {
            for list in [&mut symbol.calls, &mut symbol.references] {
                list.sort_unstable();
                list.dedup();
            }
        }
        let bodies = module.functions.iter().filter(|_| !module.awaited_instrumentation.is_empty());
        let uses = bodies.map(|function| (function.symbol, parameter_uses(function, &module.symbols)));
        Self {
            source_name: module.source_name.clone(),
            instrumented_by: module.instrumented_by.clone(),
            symbols,
            awaited_instrumentation: module.awaited_instrumentation.clone(),
            assembly_words: words.into_iter().map(String::from).collect(),
            parameter_uses: uses.filter(|(_, uses)| !uses.is_empty()).collect(),
            hot_calls,
        }
    }
}
