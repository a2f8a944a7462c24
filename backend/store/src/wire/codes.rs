//! The codes of the plain choices, and the bits of the flags. Each means what its namesake in the IR does.

use super::coded;
use bitflags::bitflags;
use serde::{Deserialize, Serialize};

coded! {
    #[derive(Copy)]
    BinaryOp {
        0 => Add, 1 => Subtract, 2 => Multiply, 3 => UnsignedDivide, 4 => SignedDivide, 5 => UnsignedRemainder,
        6 => SignedRemainder, 7 => ShiftLeft, 8 => LogicalShiftRight, 9 => ArithmeticShiftRight, 10 => And, 11 => Or,
        12 => Xor, 13 => FloatAdd, 14 => FloatSubtract, 15 => FloatMultiply, 16 => FloatDivide,
    }

    #[derive(Copy)]
    Predicate {
        0 => Equal, 1 => NotEqual, 2 => UnsignedLess, 3 => UnsignedLessOrEqual, 4 => UnsignedGreater,
        5 => UnsignedGreaterOrEqual, 6 => SignedLess, 7 => SignedLessOrEqual, 8 => SignedGreater,
        9 => SignedGreaterOrEqual,
    }

    #[derive(Copy)]
    FloatPredicate {
        0 => Equal, 1 => Greater, 2 => GreaterOrEqual, 3 => Less, 4 => LessOrEqual, 5 => LessOrGreater, 6 => Ordered,
        7 => Unordered, 8 => UnorderedOrEqual, 9 => UnorderedOrGreater, 10 => UnorderedOrGreaterOrEqual,
        11 => UnorderedOrLess, 12 => UnorderedOrLessOrEqual, 13 => NotEqual,
    }

    #[derive(Copy)]
    CastOp {
        0 => Truncate, 1 => ZeroExtend, 2 => SignExtend, 3 => FloatTruncate, 4 => FloatExtend, 5 => FloatToUnsigned,
        6 => FloatToSigned, 7 => UnsignedToFloat, 8 => SignedToFloat, 9 => PointerToInteger, 10 => IntegerToPointer,
        11 => Bitcast,
    }

    #[derive(Copy)]
    AtomicOp {
        0 => Exchange, 1 => Add, 2 => Subtract, 3 => And, 4 => Nand, 5 => Or, 6 => Xor, 7 => SignedMaximum,
        8 => SignedMinimum, 9 => UnsignedMaximum, 10 => UnsignedMinimum,
    }

    #[derive(Copy)]
    Ordering {
        0 => NotAtomic, 1 => Relaxed, 2 => Acquire, 3 => Release, 4 => AcquireRelease, 5 => SequentiallyConsistent,
    }

    #[derive(Copy)]
    AliasClass {
        0 => Any, 1 => Bool, 2 => Short, 3 => Int, 4 => Long, 5 => Int128, 6 => Pointer, 7 => Float, 8 => Double,
        9 => LongDouble,
    }

    #[derive(Copy)]
    CheckKind { 0 => Address, 1 => Tag, 2 => Thread, 3 => Bounds, 4 => Initialized, 5 => Mapped }

    #[derive(Copy)]
    Abi { 0 => Usual, 1 => Microsoft, 2 => PreserveMost, 3 => PreserveAll, 4 => PreserveNone }

    #[derive(Copy)]
    Intrinsic {
        0 => CountLeadingZeros, 1 => CountTrailingZeros, 2 => CountOnes, 3 => ByteSwap, 4 => BitReverse,
        5 => RotateLeft, 6 => RotateRight, 7 => FloatAbsolute, 8 => SquareRoot, 9 => CopySign, 10 => SignedAddOverflows,
        11 => UnsignedAddOverflows, 12 => SignedSubtractOverflows, 13 => UnsignedSubtractOverflows,
        14 => SignedMultiplyOverflows, 15 => UnsignedMultiplyOverflows, 16 => ThreadLocalAddress, 17 => ThreadPointer,
        18 => Expect, 19 => IsConstant, 20 => ObjectSize, 21 => MemoryCopy, 22 => MemoryMove, 23 => MemorySet,
        24 => LifetimeStart, 25 => LifetimeEnd, 26 => VariadicStart, 27 => StackSave, 28 => StackRestore,
        29 => FrameAddress, 30 => ReturnAddress, 31 => Prefetch, 32 => Trap, 33 => DebugTrap, 34 => CheckTrap,
        35 => Tainted, 36 => CleanupList, 37 => Relocated, 38 => LoopHints, 39 => MayBePoisoned,
        40 => Unset, 41 => NarrowBounds, 42 => WidenBounds, 43 => CheckBounds, 44 => ReportIf, 45 => AbortIf,
        46 => ReportBadPointer, 47 => AbortOnBadPointer,
    }

    #[derive(Copy)]
    Linkage { 0 => External, 1 => Internal, 2 => Private, 3 => Weak, 4 => Common, 5 => AvailableExternally }

    #[derive(Copy)]
    TlsModel { 0 => GeneralDynamic, 1 => LocalDynamic, 2 => InitialExec, 3 => LocalExec }

    #[derive(Copy)]
    Encoding {
        0 => Boolean, 1 => Signed, 2 => Unsigned, 3 => SignedChar, 4 => UnsignedChar, 5 => Float, 6 => ComplexFloat,
    }

    #[derive(Copy)]
    Derivation { 0 => Pointer, 1 => Const, 2 => Volatile, 3 => Restrict, 4 => Atomic }

    #[derive(Copy)]
    Visibility { 0 => Default, 1 => Protected, 2 => Hidden }

    #[derive(Copy)]
    RelocationModel { 0 => Static, 1 => Pie, 2 => Pic }

    #[derive(Copy)]
    DebugLevel { 0 => None, 1 => LineTables, 2 => Full }

    #[derive(Copy)]
    OptimizationLevel { 0 => O0, 1 => O1, 2 => O2, 3 => O3, 4 => Os, 5 => Oz, 6 => Og }

    #[derive(Copy)]
    LtoMode { 0 => None, 1 => Thin, 2 => Full }
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Flags: u32 {
        const NO_SIGNED_WRAP = 1 << 0;
        const NO_UNSIGNED_WRAP = 1 << 1;
        const EXACT = 1 << 2;
        const IN_BOUNDS = 1 << 3;
        const VOLATILE = 1 << 4;
        const OBSERVED = 1 << 5;
        const NO_SANITIZE = 1 << 6;
        const TAIL = 1 << 7;
        const NO_BUILTIN = 1 << 8;
        const MUST_TAIL = 1 << 9;
        const HOT_CALL = 1 << 20;
        const COLD_CALL = 1 << 21;
        // The liberties of a floating-point operation.
        const ASSOCIATION = 1 << 22;
        const NANS = 1 << 23;
        const INFINITIES = 1 << 24;
        const SIGNED_ZEROS = 1 << 25;
        const DIVISION = 1 << 26;
        const CONTRACTION = 1 << 27;
        const ACCURACY = 1 << 28;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Attribute: u64 {
        const ALWAYS_INLINE = 1 << 0;
        const INLINE_HINT = 1 << 1;
        const NO_INLINE = 1 << 2;
        const OPTIMIZE_NONE = 1 << 3;
        const OPTIMIZE_FOR_SIZE = 1 << 4;
        const MINIMIZE_SIZE = 1 << 5;
        const COLD = 1 << 6;
        const NAKED = 1 << 7;
        const NO_BUILTINS = 1 << 8;
        const FLATTEN = 1 << 9;
        const NO_RETURN = 1 << 10;
        const RETURNS_TWICE = 1 << 11;
        const READS_NO_MEMORY = 1 << 12;
        const WRITES_NO_MEMORY = 1 << 13;
        const WILL_RETURN = 1 << 14;
        const NO_FREE = 1 << 15;
        const STRICT_FLOAT = 1 << 16;
        const SCRUB_STACK = 1 << 17;
        const SANITIZE_ADDRESS = 1 << 18;
        const SANITIZE_HWADDRESS = 1 << 19;
        const SANITIZE_MEMORY = 1 << 20;
        const SANITIZE_THREAD = 1 << 21;
        const SANITIZE_BOUNDS = 1 << 22;
        const SAFE_STACK = 1 << 23;
        const NO_SANITIZE_COVERAGE = 1 << 24;
        const NO_INSTRUMENTATION = 1 << 25;
        const OPTIMIZE_FOR_FUZZING = 1 << 26;
        const NO_SIMPLIFY_CFG = 1 << 27;
        const NO_SPECULATIVE_CODE_MOTION = 1 << 28;
        const REFINE_VALUE_RANGE_WITH_ORIGINAL_VARIABLE = 1 << 29;
        const NULL_POINTER_IS_VALID = 1 << 60;
        const HOOK_AT_ENTRY = 1 << 61;
        const HOOK_AT_EXIT = 1 << 62;
        const BARE_HOOK_AT_ENTRY = 1 << 59;
        const FRAME_POINTER = 1 << 30;
        const NO_RED_ZONE = 1 << 31;
        const NO_TAIL_CALLS = 1 << 32;
        const STACK_PROTECTOR = 1 << 33;
        const STACK_PROTECTOR_STRONG = 1 << 34;
        const STACK_PROTECTOR_ALL = 1 << 35;
        const PROBE_STACK = 1 << 36;
        const REALIGN_STACK = 1 << 37;
        const NO_PLT = 1 << 38;
        const TLS_DESCRIPTORS = 1 << 39;
        const NO_UNWIND_TABLE = 1 << 40;
        const SEEN_AT_EXIT = 1 << 41;
        const PROFILED = 1 << 50;
        const SANITIZE_OBJECT_BOUNDS = 1 << 42;
    }
}
