//! Folds calls of library functions, and turns some into operations of the IR.
//!
//! An observed call is folded only where its arguments are constants, which proves its accesses sound.

use crate::analysis::{constant_data, library_callee};
use crate::{Changed, Context};
use sancc_ir::*;
use sancc_options::library::{Extent, LibraryEffects, LibraryFunction, plain_twin};

crate::register_pass!("libcalls", Optional, Function(run));

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    let is_candidate = |value: Value| {
        let callee = library_callee(function, value, context.symbols);
        callee.is_some_and(|(_, row)| row.effects == LibraryEffects::Ranges || function[value].ty.is_float())
    };
    let blocks: Vec<Block> = function
        .layout
        .iter()
        .copied()
        .filter(|&block| function[block].instructions.iter().any(|&value| is_candidate(value)))
        .collect();
    let mut changed = false;
    function.rewrite_blocks(&blocks, |builder, value| {
        let callee = library_callee(builder, value, context.symbols)
            .filter(|_| !builder[value].flags.contains(Flags::MUST_TAIL));
        match callee.and_then(|(name, row)| {
            super::math::replace_call(builder, value, name, context)
                .or_else(|| fold(builder, value, name, &row, context.symbols))
        }) {
            Some(result) => {
                context.remark(builder, value, || "folded a library call".into());
                builder.replace(value, result);
                changed = true;
            }
            None => builder.keep(value),
        }
    });
    Changed::instructions_if(changed)
}

/// A constant string, with its terminator.
fn string(function: &Function, pointer: Value, symbols: &Symbols) -> Option<Vec<u8>> {
    let (data, offset) = constant_data(function, pointer, symbols)?;
    let length = data.bytes_from(offset).position(|byte| byte == 0)?;
    // The zeros past the declared size are a sanitizer's redzone.
    let Op::Symbol(symbol) = function[function.base_and_offset(pointer).0].op else { return None };
    let declared_size = symbols[symbol].variable()?.declared_size;
    (declared_size == 0 || offset + (length as u64) < declared_size)
        .then(|| data.bytes_from(offset).take(length + 1).collect())
}

/// Whether a fortified function's write is known to fit the object, or the object's size is not known at all.
fn cannot_overflow(function: &Function, row: &LibraryFunction, arguments: &[Value], symbols: &Symbols) -> Option<bool> {
    let room = arguments[usize::from(row.limit?.0)];
    let needed = match row.writes?.extent {
        Extent::Count(count) if arguments[usize::from(count)] == room => return Some(true),
        Extent::Count(count) => function.constant_bits(arguments[usize::from(count)]),
        Extent::String(text) => string(function, arguments[usize::from(text)], symbols).map(|text| text.len() as u128),
        Extent::Some => None,
    };
    Some(function.constant_bits(room)? >= needed.unwrap_or(Type::I64.mask()))
}

fn fold(builder: &mut Builder, call: Value, name: &str, row: &LibraryFunction, symbols: &Symbols) -> Option<Value> {
    use sancc_ir::named_types::{I32, I64};
    builder.resolve_operands(call);
    let arguments = Operands::from_slice(&builder[call].operands[1..]);
    let (ty, observed) = (builder[call].ty, builder[call].flags & Flags::OBSERVED);
    let name = if cannot_overflow(builder, row, &arguments, symbols) == Some(true) { plain_twin(name)? } else { name };
    let constant = |index: usize| builder.constant_bits(arguments[index]);
    match name {
        "strlen" => string(builder, arguments[0], symbols).map(|text| builder.constant(I64, text.len() as u128 - 1)),
        "strcmp" => {
            let order = string(builder, arguments[0], symbols)?.cmp(&string(builder, arguments[1], symbols)?);
            Some(builder.integer(I32, order as i64))
        }
        "strcpy" => {
            let copy =
                builder.copy_memory(arguments[0], arguments[1], string(builder, arguments[1], symbols)?.len() as u64);
            builder.flagged(copy, observed);
            Some(arguments[0])
        }
        "memcmp" | "bcmp" | "strncmp" if constant(2) == Some(0) => Some(builder.integer(I32, 0)),
        "memcmp" | "bcmp" if observed.is_empty() => {
            let ty = Type::integer(constant(2).filter(|&size| size <= 8)? as u32 * 8)?;
            Some(compare_memory(builder, ty, [arguments[0], arguments[1]]))
        }
        "memcpy" | "memmove" | "memset" => {
            let source = if name == "memset" { builder.resize(arguments[1], Type::I8, false) } else { arguments[1] };
            let operation =
                builder.intrinsic(Intrinsic::from_keyword(name)?, Type::Void, &[arguments[0], source, arguments[2]]);
            builder.flagged(operation, observed);
            Some(arguments[0])
        }
        "abs" | "labs" | "llabs" => {
            let zero = builder.integer(ty, 0);
            let (is_negative, negated) = (
                builder.compare(Predicate::SignedLess, arguments[0], zero),
                builder.binary(BinaryOp::Subtract, zero, arguments[0]),
            );
            Some(builder.select(is_negative, negated, arguments[0]))
        }
        "fabs" | "fabsf" => Some(builder.intrinsic(Intrinsic::FloatAbsolute, ty, &arguments)),
        _ => None,
    }
}

/// Bytes compare as big-endian numbers do.
fn compare_memory(builder: &mut Builder, ty: Type, addresses: [Value; 2]) -> Value {
    let [left, right] = addresses.map(|address| {
        let loaded = builder.load(ty, address, Access::aligned(1));
        if ty == Type::I8 { loaded } else { builder.intrinsic(Intrinsic::ByteSwap, ty, &[loaded]) }
    });
    let [above, below] = [Predicate::UnsignedGreater, Predicate::UnsignedLess].map(|predicate| {
        let holds = builder.compare(predicate, left, right);
        builder.resize(holds, Type::I32, false)
    });
    builder.binary(BinaryOp::Subtract, above, below)
}
