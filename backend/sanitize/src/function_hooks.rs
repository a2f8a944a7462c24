//! `-finstrument-functions-after-inlining` and `-finstrument-function-entry-bare`. Lowering makes the calls of
//! `-finstrument-functions` itself.

use crate::rewrite::{for_each_function_without, rewrite_with_prologue};
use crate::runtime::RuntimeFunction;
use sancc_ir::{Attribute, Builder, Intrinsic, Module, Op, Type};

const HOOKS: Attribute = Attribute::HOOK_AT_ENTRY.union(Attribute::HOOK_AT_EXIT).union(Attribute::BARE_HOOK_AT_ENTRY);

pub fn are_wanted(module: &Module) -> bool {
    module.functions.iter().any(|function| module.symbols.attributes(function.symbol).has(HOOKS))
}

pub fn run(module: &mut Module) {
    let [enter, exit, bare] = [("enter", 2), ("exit", 2), ("enter_bare", 0)].map(|(name, count)| {
        RuntimeFunction::declare(
            module,
            &format!("__cyg_profile_func_{name}"),
            Type::Void,
            &[Type::Pointer; 2][..count],
        )
    });
    let report = |builder: &mut Builder, hook: &RuntimeFunction| {
        let (own, depth) = (builder.symbol, builder.integer(Type::I32, 0));
        let arguments =
            [builder.symbol_address(own), builder.intrinsic(Intrinsic::ReturnAddress, Type::Pointer, &[depth])];
        hook.call(builder, &arguments);
    };
    for_each_function_without(Attribute::NAKED, module, |function, attributes, _| {
        if !attributes.has(HOOKS) {
            return;
        }
        let start = |builder: &mut Builder| {
            if attributes.has(Attribute::HOOK_AT_ENTRY) {
                report(builder, &enter);
            } else if attributes.has(Attribute::BARE_HOOK_AT_ENTRY) {
                bare.call(builder, &[]);
            }
        };
        rewrite_with_prologue(function, &function.layout.clone(), start, |builder, value, ()| {
            if builder[value].op == Op::Return && attributes.has(Attribute::HOOK_AT_EXIT) {
                report(builder, &exit);
            }
            builder.keep(value);
        });
    });
}
