//! Operations that the text form spells as calls of `llvm.*` functions.

use crate::entity::keywords;

keywords! {
    /// Operands are listed in brackets.
    Intrinsic {
        /// [integer]. Undefined for zero.
        CountLeadingZeros = "ctlz",
        /// [integer]. Undefined for zero.
        CountTrailingZeros = "cttz",
        CountOnes = "ctpop",
        ByteSwap = "bswap",
        BitReverse = "bitreverse",
        /// [integer, count of the same type]. The count is taken modulo the width.
        RotateLeft = "fshl",
        RotateRight = "fshr",
        FloatAbsolute = "fabs",
        /// Of `float`, `double`, `x86_fp80` or a float vector. It does not set `errno`.
        SquareRoot = "sqrt",
        /// [magnitude, sign].
        CopySign = "copysign",
        /// [left, right]. Each of these gives only the `i1` that says whether the operation overflows.
        SignedAddOverflows = "sadd.with.overflow",
        UnsignedAddOverflows = "uadd.with.overflow",
        SignedSubtractOverflows = "ssub.with.overflow",
        UnsignedSubtractOverflows = "usub.with.overflow",
        SignedMultiplyOverflows = "smul.with.overflow",
        UnsignedMultiplyOverflows = "umul.with.overflow",
        /// [thread-local symbol].
        ThreadLocalAddress = "threadlocal.address",
        ThreadPointer = "thread.pointer",
        /// [integer, the constant that it probably equals]. Gives the first.
        Expect = "expect",
        /// [value]. Gives an `i1`: true if optimization makes the value a constant.
        IsConstant = "is.constant",
        /// [pointer, i1 constant "minimum", i1 constant "dynamic"]. Gives the `i64` count of bytes left in the object;
        /// if that is unknown, 0 for a minimum and else -1.
        ObjectSize = "objectsize",

        /// [destination, source, i64 size]. The ranges are disjoint or equal.
        MemoryCopy = "memcpy",
        MemoryMove = "memmove",
        /// [destination, i8, i64 size].
        MemorySet = "memset",
        /// [slot]. From here the slot is in scope, with undefined contents.
        LifetimeStart = "lifetime.start",
        LifetimeEnd = "lifetime.end",
        /// [address of a `va_list`].
        VariadicStart = "va_start",
        StackSave = "stacksave",
        /// [what `StackSave` gave].
        StackRestore = "stackrestore",
        /// [i32 constant depth].
        FrameAddress = "frameaddress",
        /// [i32 constant depth].
        ReturnAddress = "returnaddress",
        /// [address, i32 constant "for writing", i32 constant locality].
        Prefetch = "prefetch",
        /// `Unreachable` follows it.
        Trap = "trap",
        DebugTrap = "debugtrap",
        /// [i8 constant check number]. `Unreachable` follows it.
        CheckTrap = "ubsantrap",
        /// [result, left, right]. Gives the first, which the memory sanitizer takes to be as unset as the other two.
        Tainted = "tainted",
    }
}

impl Intrinsic {
    pub fn is_pure(self) -> bool {
        self <= Self::ObjectSize || self == Self::Tainted
    }

    pub fn is_overflow_test(self) -> bool {
        (Self::SignedAddOverflows..=Self::UnsignedMultiplyOverflows).contains(&self)
    }

    /// Whether this copies or fills a range of memory.
    pub fn is_bulk_memory(self) -> bool {
        (Self::MemoryCopy..=Self::MemorySet).contains(&self)
    }
}
