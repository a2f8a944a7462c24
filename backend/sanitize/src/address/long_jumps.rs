//! Has each return from `setjmp` call the runtime that retires abandoned fake frames.

use crate::rewrite::for_each_function;
use crate::runtime::RuntimeFunction;
use sancc_ir::{Attribute, Module, SymbolId, Type};

const SWEEP: &str = "__sancc_sweep_fake_frames";

/// Says whether the module now needs that runtime. A dump may have it already.
pub fn hook(module: &mut Module) -> bool {
    let known = ["setjmp", "_setjmp", "__sigsetjmp"].into_iter().filter_map(|name| module.symbols.find(name));
    let setters: Vec<SymbolId> = known.filter(|&id| !module.symbols[id].is_defined()).collect();
    let is_usual = module.settings.shadow_offset.is_none() && module.instrumented_by.is_empty();
    if setters.is_empty() || !is_usual || module.symbols.find(SWEEP).is_some() {
        return false;
    }
    let sweep = RuntimeFunction::declare(module, SWEEP, Type::Void, &[Type::I32]);
    let is_hooked = for_each_function(module, |function, attributes, symbols| {
        let mut is_hooked = false;
        if attributes.has(Attribute::SANITIZE_ADDRESS) && function.calls_returns_twice(symbols) {
            function.rewrite(|builder, value| {
                builder.keep(value);
                if builder[value].ty == Type::I32 && builder.callee(value).is_some_and(|id| setters.contains(&id)) {
                    sweep.call(builder, &[value]);
                    is_hooked = true;
                }
            });
        }
        is_hooked
    });
    is_hooked.contains(&true)
}
