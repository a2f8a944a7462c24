//! Checks what the runtime leaves unchecked in the C library: the functions that it does not intercept, and the one byte
//! that it hands out for an allocation of none. It also keeps the runtime from a string of which nothing is printed.

use super::shadow_of;
use crate::formats::{Shown, printed_strings};
use crate::library_spans::{Moment, Spans, agrees, argument, format_of};
use crate::rewrite::for_each_function;
use crate::runtime::{RuntimeFunction, allocation, asks_for_usable_sizes, product};
use rustc_hash::FxHashMap;
use sancc_ir::{Access, Attribute, Block, Builder, Flags, Function, Module, Predicate, Symbol, SymbolId, Type, Value};
use sancc_options::library::Format;
use sancc_options::library::ranges::ranges_of;
use sancc_passes::analysis::forbids_builtin;

const HEAP_REDZONE: u8 = 0xfa;

pub fn run(module: &mut Module, recovers: bool, shadow_offset: u64) {
    let spans = Spans::new(module, |row| !row.is_intercepted);
    let checks = ["load", "store"].map(|verb| {
        let name = format!("__asan_{verb}N{}", if recovers { "_noabort" } else { "" });
        RuntimeFunction::declare(module, &name, Type::Void, &[Type::Pointer, Type::I64])
    });
    let guards_empty_blocks = !asks_for_usable_sizes(&module.symbols);
    let printers = FxHashMap::from_iter(module.symbols.iter().filter_map(format_position));
    for_each_function(module, |function, attributes, symbols| {
        // The position of the format, its length, and the strings of which it prints nothing.
        let unprinted = |function: &Function, call: Value| {
            let &position =
                printers.get(&function.callee(call)?).filter(|_| !forbids_builtin(function, call, symbols))?;
            function[call].operands.get(usize::from(position) + 1)?;
            let format = format_of(function, call, position, symbols)?;
            let strings = printed_strings(&format, Shown::Nothing);
            (!strings.is_empty()).then_some((position, format.len(), strings))
        };
        let sizes_if_doubtful = |function: &Function, call: Value| {
            let (sizes, _) = allocation(function, call, symbols).filter(|_| guards_empty_blocks)?;
            sizes.iter().any(|&size| function.constant_bits(size).is_none_or(|bytes| bytes == 0)).then_some(sizes)
        };
        let has_work = |&block: &Block| {
            let is_work = |&call: &Value| {
                spans.row(function, call).is_some()
                    || sizes_if_doubtful(function, call).is_some()
                    || unprinted(function, call).is_some()
            };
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
            if let Some((position, length, strings)) = unprinted(builder, call) {
                empty_strings(builder, call, position, length, &strings);
            }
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

/// If the symbol is of the `printf` family, and the runtimes intercept it.
fn format_position((id, symbol): (SymbolId, &Symbol)) -> Option<(SymbolId, u8)> {
    let signature = &symbol.function().filter(|_| !symbol.is_emitted())?.signature;
    let row = ranges_of(&symbol.name)?;
    let Some(Format::Print(position)) = row.format else { return None };
    (row.is_intercepted && signature.variadic_from.is_some() && agrees(row.prototype, signature))
        .then_some((id, position))
}

/// The runtimes take a precision of 0 for none, and look for the end of a string that need not have one. They get the
/// format's own end in its place.
fn empty_strings(builder: &mut Builder, call: Value, position: u8, format_length: usize, strings: &[u8]) {
    let format = argument(builder, call, position);
    let end = builder.offset(format, format_length as i64);
    for index in strings.iter().map(|&string| usize::from(position) + usize::from(string) + 2) {
        if builder[call].operands.get(index).is_some_and(|&string| builder[string].ty == Type::Pointer) {
            builder[call].operands[index] = end;
        }
    }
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
