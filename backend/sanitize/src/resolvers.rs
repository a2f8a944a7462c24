//! An `ifunc`'s resolver runs while the program is loaded, before any sanitizer's runtime has started.

use sancc_ir::*;
use std::collections::HashMap;

/// Leaves resolvers without instrumentation. They get their own copies of the functions of this file that they call.
pub fn exempt(module: &mut Module) {
    let resolver = |(_, symbol): (SymbolId, &Symbol)| match symbol.kind {
        SymbolKind::Indirect(resolver) => Some(resolver),
        _ => None,
    };
    let mut pending: Vec<SymbolId> = module.symbols.iter().filter_map(resolver).collect();
    let mut exempt_versions: HashMap<SymbolId, SymbolId> = pending.iter().map(|&id| (id, id)).collect();
    while let Some(id) = pending.pop() {
        let (Some(position), Some(symbol)) = (position_of(module, id), module.symbols[id].function_mut()) else {
            continue;
        };
        symbol.attributes.flags -= Attribute::SANITIZERS | Attribute::SAFE_STACK;
        symbol.attributes.flags |= Attribute::NO_INSTRUMENTATION;
        let function = &module.functions[position];
        let calls: Vec<(Value, SymbolId)> =
            function.instructions().filter_map(|value| Some((value, function.callee(value)?))).collect();
        for (call, callee) in calls {
            // Another definition may win over a weak one, and tables of labels lead into the original.
            let can_be_copied = |&body: &usize| {
                module.symbols[callee].linkage != Linkage::Weak && module.functions[body].labels.is_empty()
            };
            let Some(body) = position_of(module, callee).filter(can_be_copied) else { continue };
            let version = *exempt_versions.entry(callee).or_insert_with(|| {
                let copy = add_copy(module, body);
                pending.push(copy);
                copy
            });
            exempt_versions.insert(version, version);
            let function = &mut module.functions[position];
            function[call].operands[0] = function.symbol_address(version);
        }
    }
}

fn position_of(module: &Module, id: SymbolId) -> Option<usize> {
    module.functions.iter().position(|function| function.symbol == id)
}

fn add_copy(module: &mut Module, position: usize) -> SymbolId {
    let mut body = module.functions[position].clone();
    let original = module.symbols[body.symbol].clone();
    let copy = module.symbols.add(Symbol {
        name: format!("{}.early", original.name),
        linkage: Linkage::Internal,
        visibility: Default::default(),
        is_dso_local: true,
        comdat: None,
        ..original
    });
    body.symbol = copy;
    // The debug information describes the original.
    body.scope = ScopeId::NONE;
    body.rewrite(|builder, value| {
        builder[value].location = LocationId::NONE;
        if builder[value].op.is_debug() { builder.remove(value) } else { builder.keep(value) }
    });
    module.define(body);
    copy
}
