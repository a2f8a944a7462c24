//! The pointers that bounds start from, and the accesses that are held to them.

use crate::runtime::{allocation, asks_for_usable_sizes, product};
use sancc_ir::{Builder, Flags, Function, Intrinsic, Op, Passing, Symbols, Type, Value};
use sancc_passes::analysis::size_of_object;
use smallvec::SmallVec;

fn global_of(function: &Function, value: Value) -> Option<sancc_ir::SymbolId> {
    match function[value].op {
        Op::Symbol(symbol) => Some(symbol),
        Op::Intrinsic(Intrinsic::ThreadLocalAddress) => global_of(function, function.operand(value, 0)),
        _ => None,
    }
}

/// Whether the value is the start of an object of known size. A program may walk a section that it has named.
pub fn is_object(function: &Function, value: Value, symbols: &Symbols) -> bool {
    let is_plain = |id| {
        let symbol: &sancc_ir::Symbol = &symbols[id];
        symbol.section.is_none() && symbol.variable().is_some_and(|variable| !variable.no_sanitize)
    };
    match function[value].op {
        Op::DynamicAlloca(_) => true,
        Op::Call(_) => allocation(function, value, symbols).is_some() && !asks_for_usable_sizes(symbols),
        _ => {
            global_of(function, value).is_none_or(is_plain)
                && size_of_object(function, value, symbols).is_some_and(|size| size > 0)
        }
    }
}

pub fn size_of(builder: &mut Builder, object: Value, symbols: &Symbols) -> Value {
    match (size_of_object(builder, object, symbols), allocation(builder, object, symbols)) {
        (Some(size), _) => builder.constant(Type::I64, size.into()),
        (_, Some((factors, _))) => product(builder, &factors),
        _ => builder.operand(object, 0),
    }
}

/// The kind of report, a zero, and what the object is.
pub fn describe(function: &Function, object: Value, symbols: &Symbols) -> String {
    if let Some((_, name)) = allocation(function, object, symbols) {
        return format!("heap-buffer-overflow\0a block from {name}");
    }
    match (global_of(function, object).map(|id| &symbols[id].name), function[object].op) {
        (Some(name), _) if name.starts_with('.') => "global-buffer-overflow\0a literal".into(),
        (Some(name), _) => format!("global-buffer-overflow\0'{name}'"),
        (_, Op::Slot(slot)) => {
            format!("stack-buffer-overflow\0'{}'", function.slots[slot].origin.as_ref().map_or("temporary", |it| &it.0))
        }
        _ => "dynamic-stack-buffer-overflow\0an array on the stack".into(),
    }
}

/// An address, how many bytes from there are touched if that is fixed, and whether they are written.
pub type Touched = (Value, Option<u64>, bool);

/// What an instruction touches by itself. Without a size, its third operand has that.
pub fn touched_by(function: &Function, value: Value) -> SmallVec<[Touched; 2]> {
    let (instruction, mut touched) = (&function[value], SmallVec::new());
    let operand = |index: usize| function.operand(value, index);
    match instruction.op {
        _ if instruction.flags.contains(Flags::NO_SANITIZE) => {}
        op @ (Op::Load(_) | Op::Store(_) | Op::AtomicUpdate(..) | Op::CompareExchange(..)) => {
            touched.push((operand(0), Some(function.accessed_type(value).size().into()), !matches!(op, Op::Load(_))))
        }
        Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory() => {
            touched.extend((intrinsic != Intrinsic::MemorySet).then(|| (operand(1), None, false)));
            touched.push((operand(0), None, true));
        }
        Op::Call(signature) => {
            for (index, parameter) in function.signatures[signature].parameters.iter().enumerate() {
                if let Passing::ByValue { size, .. } = parameter.passing {
                    touched.push((operand(index + 1), Some(size), false));
                }
            }
        }
        _ => {}
    }
    touched
}
