//! Checks what the runtime leaves unchecked in the C library: the functions that it does not intercept, and the one byte
//! that it hands out for an allocation of none.

use super::shadow_of;
use crate::library_spans::{Moment, Spans};
use crate::rewrite::for_each_function;
use crate::runtime::{RuntimeFunction, allocation, asks_for_usable_sizes, product};
use sancc_ir::{Access, Attribute, Block, Builder, Flags, Function, Module, Predicate, Type, Value};

const HEAP_REDZONE: u8 = 0xfa;

pub fn run(module: &mut Module, recovers: bool, shadow_offset: u64) {
    let spans = Spans::new(module, |row| !row.is_intercepted);
    let checks = ["load", "store"].map(|verb| {
        let name = format!("__asan_{verb}N{}", if recovers { "_noabort" } else { "" });
        RuntimeFunction::declare(module, &name, Type::Void, &[Type::Pointer, Type::I64])
    });
    let guards_empty_blocks = !asks_for_usable_sizes(&module.symbols);
    for_each_function(module, |function, attributes, symbols| {
        let sizes_if_doubtful = |function: &Function, call: Value| {
            let (sizes, _) = allocation(function, call, symbols).filter(|_| guards_empty_blocks)?;
            sizes.iter().any(|&size| function.constant_bits(size).is_none_or(|bytes| bytes == 0)).then_some(sizes)
        };
        let has_work = |&block: &Block| {
            let is_work =
                |&call: &Value| spans.row(function, call).is_some() || sizes_if_doubtful(function, call).is_some();
            attributes.has(Attribute::SANITIZE_ADDRESS) && function[block].instructions.iter().any(is_work)
        };
        let blocks: Vec<Block> = function.layout.iter().copied().filter(has_work).collect();
        function.rewrite_blocks(&blocks, |builder, call| {
            let check = |builder: &mut Builder, moment: Moment| {
                spans.for_each(
                    builder,
                    (call, moment),
                    symbols,
                    |_, _| true,
                    |builder, span| {
                        checks[usize::from(span.role.writes())].call(builder, &[span.address, span.size]);
                    },
                )
            };
            check(builder, Moment::Before);
            builder.keep(call);
            check(builder, Moment::After);
            if let Some(sizes) = sizes_if_doubtful(builder, call) {
                guard_if_empty(builder, call, &sizes, shadow_offset);
            }
        });
    });
    spans.finish(module);
}

fn guard_if_empty(builder: &mut Builder, block: Value, sizes: &[Value], shadow_offset: u64) {
    builder.flags = Flags::NO_SANITIZE;
    let size = product(builder, sizes);
    let is_empty = builder.compare_with_constant(Predicate::Equal, size, 0);
    builder.rarely(is_empty, |builder| {
        let is_given = builder.compare_with_constant(Predicate::NotEqual, block, 0);
        builder.rarely(is_given, |builder| {
            let address = builder.reinterpret(block, Type::I64);
            let (shadow, redzone) =
                (shadow_of(builder, address, shadow_offset), builder.constant(Type::I8, HEAP_REDZONE.into()));
            let store = builder.store(shadow, redzone, Access::aligned(1));
            builder.flagged(store, Flags::VOLATILE);
        });
    });
    builder.flags = Flags::empty();
}
