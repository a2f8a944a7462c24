//! What a function asks of the compiler, and what is known about it.

use bitflags::bitflags;
use sancc_options::{CodeOptions, Features};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    pub flags: Attribute,
    /// The names of the passes that are to skip the function, sorted.
    pub disabled_passes: Vec<String>,
    pub features: Features,
    pub code: CodeOptions,
    /// Eight bytes to place just before the entry point.
    pub prefix: Option<u64>,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Attribute: u64 {
        const ALWAYS_INLINE = 1 << 0;
        const INLINE_HINT = 1 << 1;
        const NO_INLINE = 1 << 2;
        /// Set on every function at `-O0`, save those that are always inlined. Goes with `NO_INLINE`.
        const OPTIMIZE_NONE = 1 << 3;
        const OPTIMIZE_FOR_SIZE = 1 << 4;
        const MINIMIZE_SIZE = 1 << 5;
        const COLD = 1 << 6;
        const NAKED = 1 << 7;
        /// Calls that the function makes are not library calls, and the compiler may not add any.
        const NO_BUILTINS = 1 << 8;
        /// Every call that it makes is inlined, if it can be.
        const FLATTEN = 1 << 9;

        const NO_RETURN = 1 << 10;
        const RETURNS_TWICE = 1 << 11;
        /// `const`, together with the next two.
        const READS_NO_MEMORY = 1 << 12;
        /// `pure`, together with the next.
        const WRITES_NO_MEMORY = 1 << 13;
        /// It returns, and holds no check. A call that writes nothing may then go if its result is unused.
        const WILL_RETURN = 1 << 14;
        /// It neither frees nor poisons memory that its caller can see.
        const NO_FREE = 1 << 15;
        /// Its floating-point operations are all `Op::Strict`.
        const STRICT_FLOAT = 1 << 16;
        /// As it returns, it zeroes `SCRUBBED_STACK` bytes below its caller's frame, and the scratch registers.
        const SCRUB_STACK = 1 << 17;
        /// Its frame may be searched for pointers at any of its calls, so it must hold no dead ones.
        const SEEN_AT_EXIT = 1 << 18;
        /// An object may be at address 0.
        const NULL_POINTER_IS_VALID = 1 << 19;
        /// Once inlining is over, it gets a call of the profiler's hook. These two pass its address and its caller's.
        const HOOK_AT_ENTRY = 1 << 28;
        const HOOK_AT_EXIT = 1 << 29;
        const BARE_HOOK_AT_ENTRY = 1 << 63;

        const SANITIZE_ADDRESS = 1 << 20;
        const SANITIZE_HWADDRESS = 1 << 21;
        const SANITIZE_MEMORY = 1 << 22;
        const SANITIZE_THREAD = 1 << 23;
        const SANITIZE_BOUNDS = 1 << 24;
        const SAFE_STACK = 1 << 25;
        const NO_SANITIZE_COVERAGE = 1 << 26;
        /// Not even the bookkeeping that `no_sanitize` functions keep.
        const NO_INSTRUMENTATION = 1 << 27;

        const OPTIMIZE_FOR_FUZZING = 1 << 30;
        const NO_SIMPLIFY_CFG = 1 << 31;
        const NO_SPECULATIVE_CODE_MOTION = 1 << 32;
        const REFINE_VALUE_RANGE_WITH_ORIGINAL_VARIABLE = 1 << 33;
        const SANITIZE_OBJECT_BOUNDS = 1 << 34;

        /// The weights of its edges come from a profile, so they also tell how long its loops run.
        const PROFILED = 1 << 39;

        const FRAME_POINTER = 1 << 40;
        const NO_RED_ZONE = 1 << 41;
        const NO_TAIL_CALLS = 1 << 42;
        const STACK_PROTECTOR = 1 << 43;
        const STACK_PROTECTOR_STRONG = 1 << 44;
        const STACK_PROTECTOR_ALL = 1 << 45;
        const PROBE_STACK = 1 << 46;
        /// Its caller may have left the stack misaligned.
        const REALIGN_STACK = 1 << 47;
        /// Two fields of four bits; see `allocation_size`.
        const ALLOCATION_SIZE = 0xff << 48;
        /// It calls other libraries' functions through the offset table, not through stubs.
        const NO_PLT = 1 << 60;
        const TLS_DESCRIPTORS = 1 << 61;
        const NO_UNWIND_TABLE = 1 << 62;
    }
}

/// An instruction that does nothing. It tells a caller that the function keeps track of unset values.
pub const TRACKING_MARK: [u8; 4] = [0x0f, 0x1f, 0x40, 0x53];

/// Several times what the frames from `exit` to the search for leaks take.
pub const SCRUBBED_STACK: i32 = 16384;

impl Attribute {
    /// For a function whose result points to as many bytes as the product of one or two arguments, counted from 0.
    pub fn with_allocation_size(positions: &[usize]) -> Option<Self> {
        let fields = positions
            .iter()
            .rev()
            .try_fold(0, |fields, &position| (position < 15).then_some(fields << 4 | (position as u64 + 1)));
        fields.filter(|&fields| fields <= 0xff).map(|fields| Self::from_bits_retain(fields << 48))
    }

    pub fn allocation_size(self) -> impl Iterator<Item = u8> {
        [48, 52]
            .into_iter()
            .filter_map(move |shift| (self.bits() >> shift & 15).checked_sub(1))
            .map(|index| index as u8)
    }

    pub const EFFECTS: Self =
        Self::READS_NO_MEMORY.union(Self::WRITES_NO_MEMORY).union(Self::WILL_RETURN).union(Self::NO_FREE);

    /// Functions that differ in these are not inlined into each other.
    pub const SANITIZERS: Self = Self::SANITIZE_ADDRESS
        .union(Self::SANITIZE_HWADDRESS)
        .union(Self::SANITIZE_MEMORY)
        .union(Self::SANITIZE_THREAD)
        .union(Self::SANITIZE_BOUNDS)
        .union(Self::SANITIZE_OBJECT_BOUNDS)
        .union(Self::SAFE_STACK)
        .union(Self::NO_SANITIZE_COVERAGE)
        .union(Self::NO_INSTRUMENTATION);

    /// A report may come from such a function, and should show its accesses and its frame.
    pub const MAY_REPORT: Self = Self::SANITIZERS.difference(Self::NO_SANITIZE_COVERAGE);
    /// A frame that has redzones or tags means something to these.
    pub const GUARDS_FRAME: Self = Self::SANITIZE_ADDRESS.union(Self::SANITIZE_HWADDRESS);
    /// These look at the ranges that copies and fills touch.
    pub const WATCHES_COPIES: Self = Self::GUARDS_FRAME.union(Self::SANITIZE_THREAD);
    /// To these an undefined value means "uninitialized".
    pub const WATCHES_VALUES: Self = Self::SANITIZE_MEMORY;

    /// A function that has both starts with `TRACKING_MARK`, and its unset values keep their variables' names.
    pub const ADDRESS_AND_MEMORY: Self = Self::SANITIZE_ADDRESS.union(Self::SANITIZE_MEMORY);

    /// A function's code keeps these wherever it is inlined.
    pub const PROTECTIONS: Self = Self::OPTIMIZE_FOR_FUZZING
        .union(Self::NO_SIMPLIFY_CFG)
        .union(Self::NO_SPECULATIVE_CODE_MOTION)
        .union(Self::REFINE_VALUE_RANGE_WITH_ORIGINAL_VARIABLE)
        .union(Self::NO_BUILTINS)
        .union(Self::NULL_POINTER_IS_VALID)
        .union(Self::STACK_PROTECTOR)
        .union(Self::STACK_PROTECTOR_STRONG)
        .union(Self::STACK_PROTECTOR_ALL)
        .union(Self::PROBE_STACK);
}

impl Attributes {
    #[inline]
    pub fn has(&self, any_of: Attribute) -> bool {
        self.flags.intersects(any_of)
    }

    pub fn disables(&self, pass: &str) -> bool {
        self.disabled_passes.iter().any(|name| name == pass)
    }
}

impl From<Attribute> for Attributes {
    fn from(flags: Attribute) -> Self {
        Self { flags, ..Self::default() }
    }
}
