//! Pads each global with a redzone, and registers them all with the runtime.

use crate::runtime::{RuntimeFunction, add_global, add_initializer, add_string, can_pad, section_bounds};
use sancc_ir::*;
use sancc_options::{RelocationModel, Visibility};
use std::collections::BTreeSet;

const MINIMUM_REDZONE: u64 = 32;
const MAXIMUM_REDZONE: u64 = 1 << 18;
const DESCRIPTOR_SECTION: &str = "asan_globals";

pub fn protect(module: &mut Module, is_kernel: bool, has_indicators: bool) {
    // The kernel's script gathers tables from sections of any name.
    if !is_kernel {
        add_guards(module);
    }
    let is_protected = |symbol: &Symbol| can_pad(symbol) && !(is_kernel && symbol.section.is_some());
    let protected: Vec<SymbolId> =
        module.symbols.iter().filter(|(_, symbol)| is_protected(symbol)).map(|(id, _)| id).collect();
    let source_name = add_string(module, module.source_name.to_vec());
    let descriptors: Vec<Data> =
        protected.iter().map(|&id| pad_and_describe(module, id, source_name, has_indicators)).collect();

    // With a section for each global, a descriptor goes when the linker drops its global.
    let (suffix, arguments) = if module.settings.data_sections && !is_kernel {
        ("elf_globals", place_in_section(module, &protected, descriptors).map(Op::Symbol).to_vec())
    } else {
        let table = Data::from(Vec::from_iter(descriptors.into_iter().flat_map(Data::into_pieces)));
        (
            "globals",
            vec![
                Op::Symbol(add_global(module, ".asan.globals", Linkage::Private, 8, table, false)),
                Op::Constant(Bits(protected.len() as u64)),
            ],
        )
    };
    let types: Vec<Type> =
        arguments.iter().map(|op| if let Op::Symbol(_) = op { Type::Pointer } else { Type::I64 }).collect();
    let [register, unregister] = ["register", "unregister"]
        .map(|verb| RuntimeFunction::declare(module, &format!("__asan_{verb}_{suffix}"), Type::Void, &types));
    let call = |function: &RuntimeFunction, builder: &mut Builder| {
        let arguments: Vec<Value> =
            arguments.iter().zip(&types).map(|(&op, &ty)| builder.floating_value(op, ty)).collect();
        function.call(builder, &arguments);
    };
    let start = ["__asan_init", "__asan_version_mismatch_check_v8"]
        .map(|name| RuntimeFunction::declare(module, name, Type::Void, &[]));
    let constructor = add_initializer(module, "asan.module_ctor", 1, false, |builder| {
        for function in start.iter().filter(|_| !is_kernel) {
            function.call(builder, &[]);
        }
        if !protected.is_empty() {
            call(&register, builder);
        }
    });
    module.constructors.push(constructor);
    if !protected.is_empty() {
        let destructor = add_initializer(module, "asan.module_dtor", 1, false, |builder| call(&unregister, builder));
        module.destructors.push(destructor);
    }
}

/// A global's left redzone is the right one of the global before it. So each section starts with a byte that no one uses.
fn add_guards(module: &mut Module) {
    let is_static = module.settings.relocation_model == RelocationModel::Static;
    let section_of = |symbol: &Symbol| {
        let variable = symbol.variable().filter(|_| can_pad(symbol) && symbol.section.is_none())?;
        Some((variable.usual_section(is_static)?, variable.is_constant))
    };
    let sections: BTreeSet<(&str, bool)> = module.symbols.iter().filter_map(|(_, symbol)| section_of(symbol)).collect();
    for (section, is_constant) in sections {
        let is_constant = is_constant && section == ".rodata";
        let variable = Variable { data: Some(Data::zeros(1)), is_constant, ..Variable::default() };
        let guard = Symbol::new_variable(".asan.guard", Linkage::Private, 1, variable);
        module.symbols.add(Symbol { section: Some(section.into()), ..guard });
    }
}

fn pad_and_describe(module: &mut Module, id: SymbolId, source_name: SymbolId, has_indicators: bool) -> Data {
    let symbol = &mut module.symbols[id];
    symbol.alignment = symbol.alignment.max(MINIMUM_REDZONE as u32);
    let (name, linkage, visibility) = (symbol.name.clone(), symbol.linkage, symbol.visibility);
    let variable = symbol.variable_mut().expect("only variables are protected");
    let (size, is_literal) = (variable.size(), std::mem::take(&mut variable.is_mergeable));
    variable.declared_size = size;
    let redzone = (size / 4).clamp(MINIMUM_REDZONE, MAXIMUM_REDZONE);
    let padded =
        if size <= MINIMUM_REDZONE / 2 { MINIMUM_REDZONE } else { (size + redzone).next_multiple_of(MINIMUM_REDZONE) };
    variable.data.get_or_insert_default().push_zeros(padded - size);

    let mut descriptor = Data::default();
    // Through a private name, so that it is this file's copy that is poisoned even if another is interposed.
    let own_copy = if linkage.is_local() || !has_indicators {
        id
    } else {
        module.symbols.add(Symbol::new(".asan.alias", Linkage::Private, SymbolKind::Alias(id)))
    };
    descriptor.push_address(own_copy, 0);
    descriptor.push_bytes(&[size.to_le_bytes(), padded.to_le_bytes()].concat());
    descriptor.push_address(add_string(module, if is_literal { "<string literal>" } else { &name }), 0);
    descriptor.push_address(source_name, 0);
    descriptor.push_zeros(16);
    if linkage.is_local() {
        descriptor.push_bytes(&[0xff; 8]);
    } else if !has_indicators {
        // The runtime then finds a second definition by the redzone that the first has poisoned.
        descriptor.push_zeros(8);
    } else {
        // Two definitions of one name share this byte, which is how the runtime finds them.
        let indicator = add_global(module, &format!("__odr_asan_gen_{name}"), linkage, 1, Data::zeros(1), false);
        module.symbols[indicator].visibility = visibility;
        descriptor.push_address(indicator, 0);
    }
    descriptor
}

/// Gives the flag that makes registration happen once, and the section's bounds.
fn place_in_section(module: &mut Module, protected: &[SymbolId], descriptors: Vec<Data>) -> [SymbolId; 3] {
    for (&id, data) in protected.iter().zip(descriptors) {
        let variable = Variable { data: Some(data), no_sanitize: true, associated: id, ..Variable::default() };
        let descriptor = Symbol::new_variable(".asan.global", Linkage::Private, 8, variable);
        module.symbols.add(Symbol { section: Some(DESCRIPTOR_SECTION.into()), ..descriptor });
    }
    let flag = add_global(module, "___asan_globals_registered", Linkage::Common, 8, Data::zeros(8), false);
    module.symbols[flag].visibility = Visibility::Hidden;
    let [start, stop] = section_bounds(module, DESCRIPTOR_SECTION);
    [flag, start, stop]
}
