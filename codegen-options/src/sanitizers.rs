//! The sanitizers and coverage modes, and the names that flags and attributes know them by.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Sanitizers: u64 {
        const ADDRESS = 1 << 0;
        const KERNEL_ADDRESS = 1 << 1;
        const HWADDRESS = 1 << 2;
        const KERNEL_HWADDRESS = 1 << 3;
        const MEMORY = 1 << 4;
        const THREAD = 1 << 5;
        const LEAK = 1 << 6;
        const SAFE_STACK = 1 << 7;
        const LOCAL_BOUNDS = 1 << 8;
        const FUZZER = 1 << 9;
        const FUZZER_NO_LINK = 1 << 10;

        const ALIGNMENT = 1 << 16;
        const ARRAY_BOUNDS = 1 << 17;
        const BOOL = 1 << 18;
        const BUILTIN = 1 << 19;
        const ENUM = 1 << 20;
        const FLOAT_CAST_OVERFLOW = 1 << 21;
        const FUNCTION = 1 << 22;
        const INTEGER_DIVIDE_BY_ZERO = 1 << 23;
        const NONNULL_ATTRIBUTE = 1 << 24;
        const NULL = 1 << 25;
        const OBJECT_SIZE = 1 << 26;
        const POINTER_OVERFLOW = 1 << 27;
        const RETURN = 1 << 28;
        const RETURNS_NONNULL_ATTRIBUTE = 1 << 29;
        const SHIFT_BASE = 1 << 30;
        const SHIFT_EXPONENT = 1 << 31;
        const SIGNED_INTEGER_OVERFLOW = 1 << 32;
        const UNREACHABLE = 1 << 33;
        const VLA_BOUND = 1 << 34;
        const VPTR = 1 << 35;

        const FLOAT_DIVIDE_BY_ZERO = 1 << 40;
        const UNSIGNED_INTEGER_OVERFLOW = 1 << 41;
        const UNSIGNED_SHIFT_BASE = 1 << 42;
        const IMPLICIT_UNSIGNED_INTEGER_TRUNCATION = 1 << 43;
        const IMPLICIT_SIGNED_INTEGER_TRUNCATION = 1 << 44;
        const IMPLICIT_INTEGER_SIGN_CHANGE = 1 << 45;

        // Groups.
        const UNDEFINED = (1 << 36) - (1 << 16);
        const SHIFT = Self::SHIFT_BASE.bits() | Self::SHIFT_EXPONENT.bits();
        const BOUNDS = Self::ARRAY_BOUNDS.bits() | Self::LOCAL_BOUNDS.bits();
        const IMPLICIT_INTEGER_TRUNCATION =
            Self::IMPLICIT_UNSIGNED_INTEGER_TRUNCATION.bits() | Self::IMPLICIT_SIGNED_INTEGER_TRUNCATION.bits();
        const IMPLICIT_INTEGER_ARITHMETIC_VALUE_CHANGE =
            Self::IMPLICIT_SIGNED_INTEGER_TRUNCATION.bits() | Self::IMPLICIT_INTEGER_SIGN_CHANGE.bits();
        const IMPLICIT_CONVERSION =
            Self::IMPLICIT_INTEGER_TRUNCATION.bits() | Self::IMPLICIT_INTEGER_SIGN_CHANGE.bits();
        const INTEGER = Self::IMPLICIT_CONVERSION.bits()
            | Self::INTEGER_DIVIDE_BY_ZERO.bits()
            | Self::SHIFT.bits()
            | Self::SIGNED_INTEGER_OVERFLOW.bits()
            | Self::UNSIGNED_INTEGER_OVERFLOW.bits()
            | Self::UNSIGNED_SHIFT_BASE.bits();
    }
}

/// The constants above are the user's names in capitals.
fn flag_named<F: bitflags::Flags>(name: &str) -> Option<F> {
    if name.contains(|character: char| character.is_ascii_uppercase() || character == '_') {
        return None;
    }
    F::from_name(&name.to_ascii_uppercase().replace('-', "_"))
}

impl Sanitizers {
    /// The checks that lowering emits, and that report through the UBSan runtime.
    pub const LANGUAGE_CHECKS: Self = Self::UNDEFINED.union(Self::INTEGER).union(Self::FLOAT_DIVIDE_BY_ZERO);

    /// Looks up a sanitizer or a group, as `-fsanitize=` and `no_sanitize` spell it.
    pub fn named(name: &str) -> Option<Self> {
        if name == "all" { Some(Self::all()) } else { flag_named(name) }
    }

    /// The user's name for the first sanitizer of the set.
    pub fn first_name(self) -> String {
        self.iter_names().next().map_or_else(String::new, |(name, _)| name.to_ascii_lowercase().replace('_', "-"))
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Coverage: u32 {
        const FUNC = 1 << 0;
        const BB = 1 << 1;
        const EDGE = 1 << 2;
        const TRACE_PC = 1 << 3;
        const TRACE_PC_GUARD = 1 << 4;
        const INLINE_8BIT_COUNTERS = 1 << 5;
        const INLINE_BOOL_FLAG = 1 << 6;
        const PC_TABLE = 1 << 7;
        const TRACE_CMP = 1 << 8;
        const TRACE_DIV = 1 << 9;
        const TRACE_GEP = 1 << 10;
        const INDIRECT_CALLS = 1 << 11;
        const STACK_DEPTH = 1 << 12;
        const NO_PRUNE = 1 << 13;
    }
}

impl Coverage {
    pub fn named(name: &str) -> Option<Self> {
        flag_named(name)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SanitizerOptions {
    pub enabled: Sanitizers,
    /// The checks after whose report the program goes on.
    pub recover: Sanitizers,
    /// The checks that trap in place of calling a runtime.
    pub trap: Sanitizers,
    pub coverage: Coverage,
    pub no_use_after_scope: bool,
    pub no_use_after_return: bool,
    /// Where shadow memory starts, if not where the address sanitizer's runtime puts it.
    pub shadow_offset: Option<u64>,
    /// 0, 1 or 2, as in `-fsanitize-memory-track-origins=`.
    pub track_origins: u8,
    pub hwaddress_aliasing: bool,
}
