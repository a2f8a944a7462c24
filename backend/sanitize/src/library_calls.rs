//! Turns the library calls that no runtime intercepts into ones that it does, or into copies that get checks.

use crate::rewrite::for_each_function;
use crate::runtime::RuntimeFunction;
use rustc_hash::FxHashMap;
use sancc_ir::named_types::{I32, I64, Pointer, Void};
use sancc_ir::{
    Attribute, BinaryOp, Builder, Flags, Function, Intrinsic, Module, Op, Predicate, Signature, SymbolId, Symbols,
    Value,
};
use sancc_options::library::{Extent, LibraryFunction, Need, plain_twin};
use sancc_passes::analysis::{library_callee, library_function};
use std::sync::Arc;

fn is_external(symbols: &Symbols, name: &str) -> bool {
    symbols.find(name).is_none_or(|id| !symbols[id].linkage.is_local())
}

fn without<T: Copy>(items: &[T], positions: &[u8]) -> Vec<T> {
    items
        .iter()
        .zip(0usize..)
        .filter(|each| positions.iter().all(|&position| usize::from(position) != each.1))
        .map(|each| *each.0)
        .collect()
}

fn plain_signature(fortified: &Signature, row: &LibraryFunction) -> Signature {
    Signature {
        parameters: without(&fortified.parameters, row.fortified_arguments),
        results: fortified.results.clone(),
        abi: fortified.abi,
        variadic_from: fortified.variadic_from.map(|named| named - row.fortified_arguments.len() as u32),
    }
}

/// A call of `__NAME_chk` becomes one of `NAME`. Its limit is tested afterwards, so that the sanitizer, which says more,
/// reports first.
pub fn replace_fortified(module: &mut Module) {
    let mut twins = FxHashMap::<SymbolId, SymbolId>::default();
    for id in module.symbols.keys() {
        let symbol = &module.symbols[id];
        if let Some(plain) = plain_twin(&symbol.name).filter(|plain| is_external(&module.symbols, plain))
            && let Some(function) = symbol.function().filter(|function| !function.is_defined)
            && let Some(row) =
                library_function(&symbol.name, &function.signature).filter(|row| !row.fortified_arguments.is_empty())
        {
            let (plain, signature) = (plain.to_owned(), plain_signature(&function.signature, &row));
            twins.insert(id, module.symbols.declare_function(&plain, signature, Attribute::empty()));
        }
    }
    if twins.is_empty() {
        return;
    }
    let lengths = ["strlen", "wcslen"].map(|name| RuntimeFunction::declare(module, name, I64, &[Pointer]));
    let fail = RuntimeFunction::declare_with(module, "__chk_fail", Void, &[], Attribute::NO_RETURN);
    for_each_function(module, |function, _, symbols| {
        let twin_of = |function: &Function, call: Value| {
            let (callee, Op::Call(signature)) = (function.callee(call)?, function[call].op) else { return None };
            let (&twin, signature) = (twins.get(&callee)?, &function.signatures[signature]);
            let row = library_function(&symbols[callee].name, signature)?;
            Some((twin, plain_signature(signature, &row), row))
        };
        if function.instructions().all(|value| twin_of(function, value).is_none()) {
            return;
        }
        function.rewrite(|builder, call| {
            let Some((twin, signature, row)) = twin_of(builder, call) else { return builder.keep(call) };
            builder.resolve_operands(call);
            let (arguments, callee) = (builder[call].operands[1..].to_vec(), builder.symbol_address(twin));
            let plain = without(&arguments, row.fortified_arguments);
            let result = match Intrinsic::from_keyword(&symbols[twin].name).filter(|it| it.is_bulk_memory()) {
                Some(intrinsic) => {
                    let source = if builder[plain[1]].ty == I32 {
                        builder.resize(plain[1], sancc_ir::Type::I8, false)
                    } else {
                        plain[1]
                    };
                    builder.intrinsic(intrinsic, Void, &[plain[0], source, plain[2]]);
                    plain[0]
                }
                None => builder.call(&Arc::new(signature), callee, &plain),
            };
            if let Some((room, need)) = row.limit {
                builder.flags = Flags::NO_SANITIZE;
                test_limit(builder, &arguments, arguments[usize::from(room)], need, &lengths, &fail);
                builder.flags = Flags::empty();
            }
            if builder[call].ty == Void { builder.remove(call) } else { builder.replace(call, result) }
        });
    });
}

fn test_limit(
    builder: &mut Builder,
    arguments: &[Value],
    room: Value,
    need: Need,
    lengths: &[RuntimeFunction; 2],
    fail: &RuntimeFunction,
) {
    // Most sizes turn out to be unknown, and all of this then goes.
    let is_known = builder.compare_with_constant(Predicate::NotEqual, room, -1);
    builder.rarely(is_known, |builder| {
        let needed = match need {
            Need::Product(factors, unit) => {
                factors.iter().fold(builder.integer(I64, unit.into()), |product, &index| {
                    let factor = arguments[usize::from(index)];
                    // A negative `int` asks for nothing.
                    let (zero, is_int) =
                        (builder.function.integer(builder.function[factor].ty, 0), builder[factor].ty == I32);
                    let factor = if is_int {
                        let is_negative = builder.compare(Predicate::SignedLess, factor, zero);
                        builder.select(is_negative, zero, factor)
                    } else {
                        factor
                    };
                    let factor = builder.resize(factor, I64, false);
                    builder.binary(BinaryOp::Multiply, product, factor)
                })
            }
            Need::String(index, unit) => {
                let length = lengths[usize::from(unit > 1)].call(builder, &[arguments[usize::from(index)]]);
                builder.binary_with_constant(BinaryOp::Add, length, 1)
            }
        };
        let overflows = builder.compare(Predicate::UnsignedGreater, needed, room);
        builder.rarely(overflows, |builder| {
            fail.call(builder, &[]);
            builder.unreachable();
        });
    });
}

/// Each call of a function that only writes what it reads, and that the runtimes leave alone, becomes what it does.
pub fn spell_out_copies(module: &mut Module) {
    let is_unseen =
        |row: &LibraryFunction| row.writes.is_some() && !row.is_intercepted && row.fortified_arguments.is_empty();
    let is_mentioned = module
        .symbols
        .iter()
        .any(|(_, symbol)| LibraryFunction::named(&symbol.name).is_some_and(|row| is_unseen(&row)));
    if !is_mentioned || !["strlen", "strnlen"].iter().all(|name| is_external(&module.symbols, name)) {
        return;
    }
    let lengths = [("strlen", &[Pointer][..]), ("strnlen", &[Pointer, I64])].map(|(name, parameters)| {
        let signature = Signature::simple(I64, parameters);
        (module.symbols.declare_function(name, signature.clone(), Attribute::empty()), Arc::new(signature))
    });
    for_each_function(module, |function, _, symbols| {
        let row_of = |function: &Function, call: Value| {
            library_callee(function, call, symbols).map(|known| known.1).filter(is_unseen)
        };
        if function.instructions().all(|value| row_of(function, value).is_none()) {
            return;
        }
        function.rewrite(|builder, call| {
            let Some(LibraryFunction { writes: Some(written), reads: &[read], copies, .. }) = row_of(builder, call)
            else {
                return builder.keep(call);
            };
            let argument = |builder: &Builder, index: u8| builder.operand(call, usize::from(index) + 1);
            let (destination, source) = (argument(builder, written.pointer), argument(builder, read.pointer));
            let measure = |builder: &mut Builder, arguments: &[Value]| {
                let (symbol, signature) = &lengths[arguments.len() - 1];
                let callee = builder.symbol_address(*symbol);
                builder.call(signature, callee, arguments)
            };
            // How many bytes are copied, and how far on the result points.
            let (size, advance) = match written.extent {
                Extent::Count(count) if copies => (argument(builder, count), argument(builder, count)),
                // `stpncpy` fills the rest with zeros.
                Extent::Count(count) => {
                    let count = argument(builder, count);
                    let length = measure(builder, &[source, count]);
                    let fill = [
                        builder.pointer_add(destination, length),
                        builder.integer(sancc_ir::Type::I8, 0),
                        builder.binary(BinaryOp::Subtract, count, length),
                    ];
                    builder.intrinsic(Intrinsic::MemorySet, Void, &fill);
                    (length, length)
                }
                _ => {
                    let length = measure(builder, &[source]);
                    (builder.binary_with_constant(BinaryOp::Add, length, 1), length)
                }
            };
            // `bcopy`, which gives nothing back, allows overlap.
            if builder[call].ty == Void {
                builder.intrinsic(Intrinsic::MemoryMove, Void, &[destination, source, size]);
                return builder.remove(call);
            }
            builder.intrinsic(Intrinsic::MemoryCopy, Void, &[destination, source, size]);
            let end = builder.pointer_add(destination, advance);
            builder.replace(call, end);
        });
    });
}
