//! What the C library's functions are known to do.

use sancc_ir::*;

/// The effects that the library function of this name lacks, if it is one that we know.
pub fn library_attributes(name: &str) -> Option<Attribute> {
    let reads_only = Attribute::WRITES_NO_MEMORY | Attribute::WILL_RETURN | Attribute::NO_FREE;
    Some(match name {
        "abs" | "labs" | "llabs" | "fabs" | "fabsf" | "floor" | "floorf" | "ceil" | "ceilf" | "trunc" | "round" => {
            Attribute::EFFECTS
        }
        "bcmp" | "memchr" | "memcmp" | "memrchr" | "strchr" | "strcmp" | "strcspn" | "strlen" | "strncmp" => reads_only,
        "strnlen" | "strpbrk" | "strrchr" | "strspn" | "strstr" => reads_only,
        "memcpy" | "memmove" | "memset" | "mempcpy" | "stpcpy" | "strcat" | "strcpy" | "strncat" | "strncpy" => {
            Attribute::NO_FREE
        }
        "__memcpy_chk" | "__memmove_chk" | "__memset_chk" => Attribute::NO_FREE,
        _ => return None,
    })
}

/// The name of the external function that a call names, if the call may be taken for a library call.
pub fn library_callee<'m>(function: &Function, call: Value, symbols: &'m Symbols) -> Option<&'m str> {
    let callee = &symbols[function.callee(call)?];
    let is_plain = function[call].flags.contains(Flags::NO_BUILTIN)
        || symbols.attributes(function.symbol).has(Attribute::NO_BUILTINS);
    (!callee.is_emitted() && !is_plain).then_some(&callee.name)
}

/// The contents of the constant global that `pointer` points into, and the offset within them.
pub fn constant_data<'m>(function: &Function, pointer: Value, symbols: &'m Symbols) -> Option<(&'m Data, u64)> {
    let (base, offset) = function.base_and_offset(pointer);
    let Op::Symbol(symbol) = function[base].op else { return None };
    let variable =
        symbols[symbol].variable().filter(|variable| variable.is_constant && symbols[symbol].has_exact_definition())?;
    Some((variable.data.as_ref()?, offset.try_into().ok()?))
}

/// The pieces from the one that holds `offset` on, each with the number of its bytes that lie before `offset`.
pub fn pieces_from(data: &Data, mut offset: u64) -> impl Iterator<Item = (&Piece, u64)> {
    // A table of thousands of pointers is not worth searching for each load.
    data.pieces().iter().take(4096).filter_map(move |piece| {
        let skipped = offset.min(piece.size());
        offset -= skipped;
        (skipped < piece.size()).then_some((piece, skipped))
    })
}

/// The bytes from `offset` on, up to the first address or the end.
pub fn bytes_from(data: &Data, offset: u64) -> impl Iterator<Item = u8> {
    let runs = pieces_from(data, offset).map_while(|(piece, skipped)| match piece {
        Piece::Bytes(bytes) => Some((&bytes[skipped as usize..], 0)),
        Piece::Zeros(count) => Some((&[][..], count - skipped)),
        _ => None,
    });
    runs.flat_map(|(bytes, zeros)| bytes.iter().copied().chain(std::iter::repeat_n(0, zeros as usize)))
}
