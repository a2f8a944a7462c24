//! Which calls are of the C library's functions, and the constant data that they may be handed.

use sancc_ir::*;
use sancc_options::library::{LibraryEffects, LibraryFunction, Precision};

/// The row for a function of this name, if the signature is the one that the library's has.
pub fn library_function(name: &str, signature: &Signature) -> Option<LibraryFunction> {
    let row = LibraryFunction::named(name)?;
    let type_of = |letter: &u8| match (letter, row.precision) {
        (b'v', _) => Type::Void,
        (b'i' | b'u', _) => Type::I32,
        (b'l' | b'L' | b'x', _) => Type::I64,
        (b'T', Precision::Float) => Type::F32,
        (b'T', Precision::Double) | (b'd', _) => Type::F64,
        (b'T', Precision::LongDouble) => Type::F80,
        // No parameter has this type: how a complex number travels is the calling convention's business.
        (b'C', _) => Type::Tuple,
        _ => Type::Pointer,
    };
    let count = if row.is_variadic() { row.parameters().len() } else { usize::MAX };
    let named = || signature.parameters.iter().take(count);
    let agrees = signature.abi == sancc_options::Abi::Usual
        && signature.result_type() == type_of(&row.result())
        && named().all(|parameter| parameter.passing == Passing::Direct)
        && named().map(|parameter| parameter.ty).eq(row.parameters().iter().map(type_of));
    agrees.then_some(row)
}

/// The effects that a library function lacks.
pub fn library_attributes(row: &LibraryFunction) -> Attribute {
    match row.effects {
        LibraryEffects::Ranges if row.writes.is_some() => Attribute::NO_FREE,
        LibraryEffects::Ranges if row.touches_memory() => Attribute::EFFECTS - Attribute::READS_NO_MEMORY,
        LibraryEffects::Ranges => Attribute::EFFECTS,
        _ => Attribute::empty(),
    }
}

/// Whether the callee's name may mean something other than the library's function.
#[inline]
pub fn forbids_builtin(function: &Function, call: Value, symbols: &Symbols) -> bool {
    function[call].flags.contains(Flags::NO_BUILTIN) || symbols.attributes(function.symbol).has(Attribute::NO_BUILTINS)
}

/// The name and the row of the function that a call names, if the call may be taken for a library call.
pub fn library_callee<'m>(
    function: &Function,
    call: Value,
    symbols: &'m Symbols,
) -> Option<(&'m str, LibraryFunction)> {
    let (callee, Op::Call(signature)) = (&symbols[function.callee(call)?], function[call].op) else { return None };
    if callee.is_emitted() || forbids_builtin(function, call, symbols) {
        return None;
    }
    Some((&callee.name, library_function(&callee.name, &function.signatures[signature])?))
}

/// The contents of the constant global that `pointer` points into, and the offset within them.
pub fn constant_data<'m>(function: &Function, pointer: Value, symbols: &'m Symbols) -> Option<(&'m Data, u64)> {
    let (base, offset) = function.base_and_offset(pointer);
    let Op::Symbol(symbol) = function[base].op else { return None };
    let variable =
        symbols[symbol].variable().filter(|variable| variable.is_constant && symbols[symbol].has_exact_definition())?;
    Some((variable.data.as_ref()?, offset.try_into().ok()?))
}
