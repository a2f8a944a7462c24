//! Removes the definitions that nothing outside the module can reach.

use sancc_ir::*;
use sancc_support::parallel;

crate::register_pass!("globaldce", Optional, Module(run));
crate::register_pass!("drop-copies", Optional, Module(drop_copies));

pub fn run(module: &mut Module) {
    let table = module.symbols.table();
    // What each keeps alive: what its body mentions, the rest of its group, and the variables associated with it.
    let mut kept = table.side_table(Vec::new());
    module.functions.iter().zip(module.references()).for_each(|(function, targets)| kept[function.symbol] = targets);
    let mut pending: Vec<SymbolId> =
        module.constructors.iter().chain(&module.destructors).map(|each| each.function).collect();
    let is_named_by_assembly = module.named_by_assembly();
    for (id, symbol) in table.iter() {
        let owner = symbol.variable().map(|variable| variable.associated).filter(|owner| owner.is_some());
        owner.into_iter().chain(symbol.comdat.map(|comdat| comdat.key)).for_each(|owner| kept[owner].push(id));
        if symbol.is_emitted()
            && (!symbol.linkage.is_local() || symbol.is_used || symbol.is_retained || is_named_by_assembly[id])
        {
            pending.push(id);
        }
    }
    let mut is_live = table.side_table(false);
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_live[id], true) {
            table[id].for_each_reference(|target| pending.push(target));
            pending.append(&mut kept[id]);
        }
    }
    drop_definitions(module, |id, _| !is_live[id]);
}

/// Drops the copies that were kept only to be inlined.
pub fn drop_copies(module: &mut Module) {
    drop_definitions(module, |_, symbol| symbol.linkage == Linkage::AvailableExternally);
}

/// Turns the chosen definitions into declarations.
pub fn drop_definitions(module: &mut Module, is_chosen: impl Fn(SymbolId, &Symbol) -> bool) {
    let chosen: Vec<SymbolId> = module
        .symbols
        .iter()
        .filter(|&(id, symbol)| symbol.is_defined() && is_chosen(id, symbol))
        .map(|(id, _)| id)
        .collect();
    for &id in &chosen {
        let declaration = module.symbols.declaration_like(id);
        let symbol = &mut module.symbols[id];
        (symbol.kind, symbol.linkage, symbol.comdat) = (declaration, Linkage::External, None);
        (symbol.is_used, symbol.is_retained) = (false, false);
    }
    for id in module.symbols.keys().filter(|_| !chosen.is_empty()) {
        let addresses = module.symbols[id]
            .variable_mut()
            .and_then(|variable| variable.data.as_mut())
            .into_iter()
            .flat_map(Data::addresses_mut);
        // A table may still name a label in a body that another module's has overridden.
        for address in addresses.filter(|address| chosen.binary_search(&address.symbol()).is_ok()) {
            *address = Address::Symbol(address.symbol());
        }
    }
    let symbols = &module.symbols;
    let dropped = module.functions.extract_if(.., |function| !symbols[function.symbol].is_defined());
    parallel::map(&mut Vec::from_iter(dropped), |function| *function = Function::default());
}
