//! Removes the stores to an allocated block that nothing reads. The allocation stays, since the program may see it fail.

use crate::analysis::{Effects, library_callee, underlying_object};
use crate::{Changed, Context};
use rustc_hash::FxHashMap;
use sancc_ir::{Function, Op, Type, Value};

crate::register_pass!("unread-blocks", Optional, Function(run));

fn run(function: &mut Function, context: &mut Context) -> Changed {
    // Such a store may be the bug, or hold the last pointer to another block.
    if context.surroundings.is_instrumented {
        return Changed::Nothing;
    }
    let name_of = |call: Value| library_callee(function, call, context.symbols).map(|callee| callee.0);
    let is_allocation = |&value: &Value| {
        matches!((function[value].op, function[value].ty), (Op::Call(_), Type::Pointer))
            && matches!(name_of(value), Some("malloc" | "calloc" | "aligned_alloc"))
    };
    let mut stores_to: FxHashMap<Value, Vec<Value>> =
        function.instructions().filter(is_allocation).map(|block| (block, Vec::new())).collect();
    for value in function.instructions() {
        if stores_to.is_empty() {
            return Changed::Nothing;
        }
        let instruction = &function[value];
        let pointers = instruction.operands.iter().enumerate().filter(|entry| function[*entry.1].ty == Type::Pointer);
        for (index, &pointer) in pointers {
            let block = underlying_object(function, pointer);
            let Some(stores) = stores_to.get_mut(&block) else { continue };
            let is_plain_write = match instruction.op {
                Op::Store(_) => instruction.is_plain_access(),
                Op::Intrinsic(intrinsic) => {
                    intrinsic.is_bulk_memory() && !Effects::of(function, value, context.symbols).is_observable
                }
                _ => false,
            };
            match instruction.op {
                _ if is_plain_write && index == 0 => stores.push(value),
                Op::PointerAdd | Op::Compare(_) => {}
                Op::Phi if underlying_object(function, value) == block => {}
                Op::Call(_) if name_of(value) == Some("free") => {}
                op if op.is_debug() => {}
                _ => _ = stores_to.remove(&block),
            }
        }
    }
    let mut dead: Vec<Value> = stores_to.into_values().flatten().collect();
    dead.sort_unstable();
    for &store in &dead {
        context.remark(function, store, || "removed a store to a block that nothing reads".into());
        function.remove(store);
    }
    Changed::instructions_if(!dead.is_empty())
}
