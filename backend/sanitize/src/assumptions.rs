//! Takes back what lowering let the optimizer assume of a function with no undefined behavior.
//!
//! Under a sanitizer, such behavior is the bug. It must lead to the same addresses and values as without optimization.

use sancc_ir::{AliasTag, BinaryOp, Builder, Flags, Function, FunctionSymbol, Module, Op, Value};
use std::sync::Arc;

pub fn withdraw_restrict(function: &mut Function) {
    if function.signature.parameters.iter().any(|parameter| parameter.no_alias) {
        Arc::make_mut(&mut function.signature).parameters.iter_mut().for_each(|parameter| parameter.no_alias = false);
    }
}

/// A program that goes on after a report may have branched on an unset value, which is no less unset for that.
pub fn withdraw_branch_facts(module: &mut Module) {
    for function in &module.functions {
        if let Some(FunctionSymbol { attributes, .. }) = module.symbols[function.symbol].function_mut() {
            attributes.disabled_passes.extend(["gvn", "jump-threading"].map(String::from));
            attributes.disabled_passes.sort_unstable();
            attributes.disabled_passes.dedup();
        }
    }
}

/// The builder is just before the instruction.
pub fn withdraw(builder: &mut Builder, value: Value) {
    let (ty, instruction) = (builder[value].ty, &mut builder[value]);
    instruction.flags -= Flags::PROMISES;
    match &mut instruction.op {
        Op::Load(access) | Op::Store(access) => access.tag = AliasTag::ANY,
        // Its trap is a report.
        Op::Binary(op) if op.is_division() => instruction.flags |= Flags::OBSERVED,
        // The processor takes the count modulo the width, and the selector knows that it does.
        Op::Binary(op) if op.is_shift() && matches!(ty.bits(), 32 | 64) => {
            let count = instruction.operands[1];
            if builder.constant_bits(count).is_none_or(|count| count >= ty.bits().into()) {
                builder[value].operands[1] =
                    builder.binary_with_constant(BinaryOp::And, count, i64::from(ty.bits()) - 1);
            }
        }
        _ => {}
    }
}
