//! Code generation for x86-64, and the assembler.
//!
//! Each function goes through `prepare`, `select`, `allocate` and `emit` on its own, perhaps on another thread; the
//! results join one `sancc_mc::Object` in the module's order. `docs/code-generation.md` has the map.

mod allocate;
mod arrange;
mod assemble;
mod chains;
mod early_exits;
mod emit;
mod encode;
mod frame;
mod helpers;
mod hot_tables;
mod machine;
mod macho_facts;
mod object_facts;
mod peephole;
mod prepare;
mod second_return;
mod select;
mod tracking;
mod upper_halves;

use prepare::{Goals, Order};
use sancc_codegen::{BackEnd, Form, Options};
use sancc_ir::{Attribute, Function, Linkage, Module, Symbol};
use sancc_mc::FunctionCode;
use sancc_options::{CodeFlags, CodeModel, RelocationModel, Visibility};
use sancc_support::{Result, timing};

pub static BACK_END: BackEnd = BackEnd { compile_function, helpers: helpers::assembly, syntax: assemble::syntax };

fn compile_function(module: &Module, mut source: Function, options: &Options, form: Form) -> Result<FunctionCode> {
    let attributes = module.symbols.attributes(source.symbol);
    let goals = Goals {
        optimize: options.optimize && !attributes.has(Attribute::OPTIMIZE_NONE),
        favors_size: attributes.has(Attribute::OPTIMIZE_FOR_SIZE | Attribute::MINIMIZE_SIZE),
        features: attributes.features,
        has_jump_tables: !attributes.code.has(CodeFlags::NO_JUMP_TABLES | CodeFlags::RETPOLINE)
            && module.settings.layout.model != CodeModel::Large,
    };
    let is_measured = goals.optimize && !goals.favors_size && attributes.has(Attribute::PROFILED);
    let name = &module.symbols[source.symbol].name;
    let order = timing::step("prepare", name, || {
        let rarities = prepare::Rarities::of(&source, &module.symbols);
        if rarities.has_masks {
            prepare::masks::widen(&mut source);
        }
        if rarities.may_return_twice {
            second_return::protect_values(&mut source, &module.symbols);
        }
        prepare::legalize(&mut source, goals);
        let has_usual_checks = attributes.has(Attribute::SANITIZE_ADDRESS) && module.settings.shadow_offset.is_none();
        if goals.optimize && !goals.favors_size && has_usual_checks {
            prepare::checks::share_shadow_loads(&mut source);
        }
        let order = if goals.optimize { Order::estimated(&source, &module.symbols) } else { Order::plain(&source) };
        if let Some(frequencies) = order.frequencies.as_ref().filter(|_| !goals.favors_size) {
            hot_tables::hold_addresses(&mut source, &module.symbols, frequencies, is_measured);
        }
        order
    });
    let mut function = timing::step("select", name, || select::select(module, &source, &order, goals))?;
    function.has_measured_frequencies = is_measured;
    timing::step("allocate", name, || {
        allocate::allocate(&mut function, goals.optimize, options.codegen.passes.verify_each)
    });
    if goals.optimize {
        timing::step("peephole", name, || peephole::improve(&mut function));
    }
    if function.vector_size > 16 {
        upper_halves::drop_needless_clearing(&mut function);
    }
    if goals.optimize && !goals.favors_size && !module.settings.machine.is_darwin() {
        early_exits::delay_prologue(&mut function, attributes);
    }
    if !function.tracking.is_empty() {
        timing::step("track variables", name, || tracking::settle(&mut function, &source, &module.debug));
    }
    timing::step("emit", name, || emit::emit(module, source, function, goals, form))
}

/// Whether the symbol is sure to be defined in the executable or the library that the module goes into.
fn binds_locally(module: &Module, symbol: &Symbol) -> bool {
    symbol.is_dso_local
        || symbol.linkage.is_local()
        || symbol.visibility == Visibility::Hidden
        || (symbol.is_emitted() && module.settings.relocation_model != RelocationModel::Pic)
        // On Darwin, only a weak or common definition can give way to another.
        || (module.settings.machine.is_darwin() && symbol.is_defined() && symbol.linkage == Linkage::External)
}
