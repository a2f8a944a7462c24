//! The sanitizers and coverage modes, and the names that flags and attributes know them by.

use bitflags::bitflags;
use sancc_support::{Result, error};

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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
        const POINTER_COMPARE = 1 << 11;
        const POINTER_SUBTRACT = 1 << 12;
        const OBJECT_BOUNDS = 1 << 13;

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
        const NULLABILITY_ARG = 1 << 46;
        const NULLABILITY_ASSIGN = 1 << 47;
        const NULLABILITY_RETURN = 1 << 48;

        // Groups.
        const UNDEFINED = (1 << 36) - (1 << 16);
        const THOROUGH =
            Self::ADDRESS.bits() | Self::MEMORY.bits() | Self::UNDEFINED.bits() | Self::OBJECT_BOUNDS.bits();
        const NULLABILITY =
            Self::NULLABILITY_ARG.bits() | Self::NULLABILITY_ASSIGN.bits() | Self::NULLABILITY_RETURN.bits();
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

fn user_name(constant: &str) -> String {
    constant.to_ascii_lowercase().replace('_', "-")
}

impl Sanitizers {
    /// Each of these owns the address space, or the allocator, in its own way, and has a pass of its own.
    pub const EXCLUSIVE: Self = Self::ADDRESS
        .union(Self::KERNEL_ADDRESS)
        .union(Self::HWADDRESS)
        .union(Self::KERNEL_HWADDRESS)
        .union(Self::MEMORY)
        .union(Self::THREAD)
        .union(Self::SAFE_STACK);

    /// The only two of those that go together. The first's runtime then hosts a small one of sancc's for the second.
    pub const ADDRESS_AND_MEMORY: Self = Self::ADDRESS.union(Self::MEMORY);

    /// The checks that lowering emits, and that report through the UBSan runtime.
    pub const LANGUAGE_CHECKS: Self =
        Self::UNDEFINED.union(Self::INTEGER).union(Self::FLOAT_DIVIDE_BY_ZERO).union(Self::NULLABILITY);

    /// Looks up a sanitizer or a group, as `-fsanitize=` and `no_sanitize` spell it.
    pub fn named(name: &str) -> Option<Self> {
        if name == "all" { Some(Self::all()) } else { flag_named(name) }
    }

    /// Every sanitizer and group.
    pub fn names() -> impl Iterator<Item = (String, Self)> {
        <Self as bitflags::Flags>::FLAGS.iter().map(|flag| (user_name(flag.name()), *flag.value()))
    }

    /// The user's name for the first sanitizer of the set.
    pub fn first_name(self) -> String {
        self.iter_names().next().map_or_else(String::new, |(name, _)| user_name(name))
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
        const TRACE_LOADS = 1 << 14;
        const TRACE_STORES = 1 << 15;
        const CONTROL_FLOW = 1 << 16;
        /// A guard holds a place in AFL++'s map, and comparisons of memory go to its log. Only `-ffuzzer=` sets it.
        const AFL = 1 << 17;
    }
}

impl Coverage {
    pub fn named(name: &str) -> Option<Self> {
        flag_named(name)
    }
}

/// When, under LTO, the instrumentation that follows optimization runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LtoPhase {
    #[default]
    Prelink,
    Postlink,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SanitizerOptions {
    pub enabled: Sanitizers,
    /// The checks after whose report the program goes on.
    pub recover: Sanitizers,
    /// The checks that trap in place of calling a runtime.
    pub trap: Sanitizers,
    pub coverage: Coverage,
    /// Under `-fwrapv`, `signed-integer-overflow` watches only divisions, unless it was asked for by name.
    pub allows_signed_wrap: bool,
    /// `-fsanitize-minimal-runtime`.
    pub minimal_runtime: bool,
    /// `-fsanitize-undefined-strip-path-components=`.
    pub stripped_path_components: i32,
    /// `-asan-globals=0` and `-asan-stack=0`.
    pub no_global_redzones: bool,
    pub no_stack_redzones: bool,
    /// `-fno-sanitize-address-use-odr-indicator`.
    pub no_odr_indicators: bool,
    pub no_use_after_scope: bool,
    pub no_use_after_return: bool,
    /// Where shadow memory starts, if not where the address sanitizer's runtime puts it.
    pub shadow_offset: Option<u64>,
    /// 0, 1 or 2, as in `-fsanitize-memory-track-origins=`.
    pub track_origins: u8,
    /// `-fno-sanitize-memory-param-retval`: an unset argument is reported where it is used, not where it is passed.
    pub allows_unset_arguments: bool,
    pub hwaddress_aliasing: bool,
    pub lto_phase: LtoPhase,
}

impl SanitizerOptions {
    /// The options that matter after optimization, as words that a stored module can carry to the link.
    /// It is empty if there is nothing to do there.
    pub fn awaited_text(&self) -> String {
        let enabled = self.enabled & Sanitizers::EXCLUSIVE;
        let sanitizers =
            |key: &str, set: Sanitizers| Vec::from_iter(set.iter().map(|each| format!("{key}={}", each.first_name())));
        let mut words = [sanitizers("sanitize", enabled), sanitizers("recover", self.recover & enabled)].concat();
        words.extend(self.coverage.iter_names().map(|(name, _)| format!("coverage={}", user_name(name))));
        let switches = [
            (self.no_use_after_scope, "no-use-after-scope"),
            (self.no_use_after_return, "no-use-after-return"),
            (self.no_global_redzones, "no-global-redzones"),
            (self.no_stack_redzones, "no-stack-redzones"),
            (self.no_odr_indicators, "no-odr-indicators"),
            (self.hwaddress_aliasing, "aliasing"),
            (self.track_origins == 1, "origins=1"),
            (self.track_origins == 2, "origins=2"),
        ];
        words.extend(switches.into_iter().filter(|each| each.0 && !enabled.is_empty()).map(|each| each.1.into()));
        words.join(" ")
    }

    pub fn from_awaited_text(text: &str) -> Result<Self> {
        let mut options = Self::default();
        for word in text.split_whitespace() {
            let unknown = || error!("the module awaits instrumentation with '{word}', which is from a newer sancc");
            match word.split_once('=').unwrap_or((word, "")) {
                ("sanitize", name) => options.enabled |= Sanitizers::named(name).ok_or_else(unknown)?,
                ("recover", name) => options.recover |= Sanitizers::named(name).ok_or_else(unknown)?,
                ("coverage", name) => options.coverage |= Coverage::named(name).ok_or_else(unknown)?,
                ("origins", level) => options.track_origins = level.parse().map_err(|_| unknown())?,
                ("no-use-after-scope", "") => options.no_use_after_scope = true,
                ("no-use-after-return", "") => options.no_use_after_return = true,
                ("no-global-redzones", "") => options.no_global_redzones = true,
                ("no-stack-redzones", "") => options.no_stack_redzones = true,
                ("no-odr-indicators", "") => options.no_odr_indicators = true,
                ("aliasing", "") => options.hwaddress_aliasing = true,
                _ => return Err(unknown()),
            }
        }
        Ok(options)
    }
}
