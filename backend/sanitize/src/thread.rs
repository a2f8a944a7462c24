//! ThreadSanitizer: each check becomes a call, atomic operations are handed to the runtime, and every function
//! reports its entry and exit. A `no_sanitize` function keeps the last two, or its synchronization would go unseen.

use crate::rewrite::{for_each_function, rewrite_with_prologue};
use crate::runtime::{AccessFunctions, BulkFunctions, RuntimeFunction, redirect_long_jumps, start_runtime_first};
use sancc_ir::named_types::{I8, I16, I32, I64, Pointer, Void};
use sancc_ir::*;

/// The updates that the runtime has, with its names for them.
const UPDATES: [(AtomicOp, &str); 7] = [
    (AtomicOp::Exchange, "exchange"),
    (AtomicOp::Add, "fetch_add"),
    (AtomicOp::Subtract, "fetch_sub"),
    (AtomicOp::And, "fetch_and"),
    (AtomicOp::Nand, "fetch_nand"),
    (AtomicOp::Or, "fetch_or"),
    (AtomicOp::Xor, "fetch_xor"),
];

struct Atomics {
    load: RuntimeFunction,
    store: RuntimeFunction,
    updates: [RuntimeFunction; 7],
    compare_exchange: RuntimeFunction,
}

pub fn run(module: &mut Module) {
    let accesses = AccessFunctions::declare(module, |is_write, size| {
        format!(
            "__tsan_{}{}",
            if is_write { "write" } else { "read" },
            size.map_or("_range".into(), |size| size.to_string())
        )
    });
    // The runtime goes through a range byte by byte, which may push the racing access out of its short history.
    let unaligned = ["read", "write"].map(|kind| {
        [2, 4, 8]
            .map(|size| RuntimeFunction::declare(module, &format!("__tsan_unaligned_{kind}{size}"), Void, &[Pointer]))
    });
    // Every runtime intercepts the plain names, and GCC's has no others.
    let bulk = BulkFunctions::declare(module, "");
    let atomics = [I8, I16, I32, I64].map(|ty| {
        let mut declare = |name: &str, result: Type, parameters: &[Type]| {
            RuntimeFunction::declare(module, &format!("__tsan_atomic{}_{name}", ty.bits()), result, parameters)
        };
        Atomics {
            load: declare("load", ty, &[Pointer, I32]),
            store: declare("store", Void, &[Pointer, ty, I32]),
            updates: UPDATES.map(|(_, name)| declare(name, ty, &[Pointer, ty, I32])),
            compare_exchange: declare("compare_exchange_val", ty, &[Pointer, ty, ty, I32, I32]),
        }
    });
    let fences = ["thread", "signal"]
        .map(|kind| RuntimeFunction::declare(module, &format!("__tsan_atomic_{kind}_fence"), Void, &[I32]));
    let entry = RuntimeFunction::declare(module, "__tsan_func_entry", Void, &[Pointer]);
    let exit = RuntimeFunction::declare(module, "__tsan_func_exit", Void, &[]);

    redirect_long_jumps(module);
    for_each_function(module, |function, _, symbols| {
        let can_be_on_a_stack = function
            .instructions()
            .any(|value| sancc_passes::analysis::Effects::of(function, value, symbols).is_observable);
        if !can_be_on_a_stack {
            return;
        }
        let may_be_unwound = symbols.attributes(function.symbol).code.has(sancc_options::CodeFlags::UNWINDS)
            && function.instructions().any(|value| matches!(function[value].op, Op::Call(_)));
        let enter = |builder: &mut Builder| {
            let depth = builder.integer(I32, 0);
            let caller = builder.intrinsic(Intrinsic::ReturnAddress, Pointer, &[depth]);
            entry.call(builder, &[caller]);
            may_be_unwound.then(|| {
                let exit = exit.address(builder);
                builder.push_cleanup(exit, caller)
            })
        };
        rewrite_with_prologue(function, &function.layout.clone(), enter, |builder, value, record| {
            match builder[value].op {
                _ if builder[value].flags.contains(Flags::NO_SANITIZE) && builder[value].op != Op::Return => {
                    builder.keep(value)
                }
                Op::Check(check @ Check { kind: CheckKind::Thread, size: 2 | 4 | 8, .. }) if !check.is_regular() => {
                    let address = builder[value].operands[0];
                    unaligned[usize::from(check.is_write)][check.size.ilog2() as usize - 1].call(builder, &[address]);
                    builder.remove(value);
                }
                Op::Check(check) if check.kind == CheckKind::Thread => accesses.replace(builder, value, check),
                Op::Fence(ordering, is_signal) => {
                    let order = order(builder, ordering);
                    fences[usize::from(is_signal)].call(builder, &[order]);
                    builder.remove(value);
                }
                Op::Return => {
                    record.iter().for_each(|&record| builder.pop_cleanup(record));
                    exit.call(builder, &[]);
                    builder.keep(value);
                }
                _ => match call_for_atomic(builder, value, &atomics) {
                    Some(_) if builder[value].ty == Void => builder.remove(value),
                    Some(result) => {
                        let ty = builder[value].ty;
                        let result = builder.reinterpret(result, ty);
                        builder.replace(value, result);
                    }
                    None => bulk.replace_if_observed(builder, value),
                },
            }
        });
    });
    start_runtime_first(module, "tsan");
}

/// As C11 numbers them.
fn order(builder: &mut Builder, ordering: Ordering) -> Value {
    let number = match ordering {
        Ordering::NotAtomic | Ordering::Relaxed => 0,
        Ordering::Acquire => 2,
        Ordering::Release => 3,
        Ordering::AcquireRelease => 4,
        Ordering::SequentiallyConsistent => 5,
    };
    builder.integer(I32, number)
}

fn call_for_atomic(builder: &mut Builder, value: Value, atomics: &[Atomics; 4]) -> Option<Value> {
    let functions = || atomics.get(builder.accessed_type(value).size().checked_ilog2()? as usize);
    let (function, orderings) = match builder[value].op {
        Op::Load(access) if access.ordering != Ordering::NotAtomic => (&functions()?.load, vec![access.ordering]),
        Op::Store(access) if access.ordering != Ordering::NotAtomic => (&functions()?.store, vec![access.ordering]),
        Op::AtomicUpdate(op, ordering) => {
            (&functions()?.updates[UPDATES.iter().position(|update| update.0 == op)?], vec![ordering])
        }
        Op::CompareExchange(success, failure) => (&functions()?.compare_exchange, vec![success, failure]),
        _ => return None,
    };
    let (mut arguments, integer) =
        (builder[value].operands.clone(), Type::integer(builder.accessed_type(value).bits())?);
    for argument in &mut arguments[1..] {
        *argument = builder.reinterpret(*argument, integer);
    }
    arguments.extend(orderings.into_iter().map(|ordering| order(builder, ordering)));
    Some(function.call(builder, &arguments))
}
