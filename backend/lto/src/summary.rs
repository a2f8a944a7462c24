//! What the thin link knows of a module: each symbol's linkage, size, effects, calls and references.

use sancc_ir::*;
use sancc_passes::analysis::size_of_block;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub source_name: String,
    /// Code moves only between modules that have been through the same instrumentation.
    pub instrumented_by: Vec<String>,
    pub symbols: EntityVec<SymbolId, SymbolSummary>,
}

#[derive(Serialize, Deserialize)]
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

impl Summary {
    pub fn new(module: &Module) -> Self {
        let describe = |(id, symbol): (SymbolId, &Symbol)| {
            let mut references = Vec::new();
            symbol.for_each_reference(|target| references.push(target));
            let is_root = symbol.is_used || symbol.is_retained || symbol.section.is_some();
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
        for function in &module.functions {
            let own = &mut symbols[function.symbol];
            function.for_each_reference(|target| own.references.push(target));
            own.calls = function.instructions().filter_map(|value| function.callee(value)).collect();
            let attributes = module.symbols.attributes(function.symbol);
            let has_labels = function
                .values
                .iter()
                .any(|(_, instruction)| matches!(instruction.op, Op::LabelAddress(_) | Op::IndirectJump));
            // Assembly may name a local symbol, or define a label that must stand only once.
            let has_assembly =
                function.assemblies.iter().any(|(_, assembly)| !assembly.is_pure() && !assembly.template.is_empty());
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
            symbols[initializer.function].is_root = true;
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
        Self { source_name: module.source_name.clone(), instrumented_by: module.instrumented_by.clone(), symbols }
    }
}
