//! The choices and flags that have the same names on the wire. One that a list here lacks is a compile error.

use crate::wire;
use sancc_ir as ir;
use sancc_options as options;
use sancc_support::{Error, Result};

macro_rules! same_variants {
    ($($home:ident::$name:ident { $($variant:ident),* $(,)? })*) => {$(
        impl From<$home::$name> for wire::$name {
            #[inline]
            fn from(choice: $home::$name) -> Self {
                match choice {
                    $($home::$name::$variant => Self::$variant,)*
                }
            }
        }

        impl From<wire::$name> for $home::$name {
            #[inline]
            fn from(choice: wire::$name) -> Self {
                match choice {
                    $(wire::$name::$variant => Self::$variant,)*
                }
            }
        }
    )*};
}

/// The flags after `except` are stored in some other way.
macro_rules! same_flags {
    ($($name:ident { $($flag:ident),* $(,)? } except $($other:ident),*;)*) => {$(
        const _: () = assert!(
            ir::$name::all().bits() == 0 $(| ir::$name::$flag.bits())* $(| ir::$name::$other.bits())*,
            "a flag of the IR has no stored form"
        );

        impl From<ir::$name> for wire::$name {
            #[inline]
            fn from(flags: ir::$name) -> Self {
                let mut stored = Self::empty();
                if !flags.is_empty() {
                    $(stored.set(Self::$flag, flags.contains(ir::$name::$flag));)*
                }
                stored
            }
        }

        impl TryFrom<wire::$name> for ir::$name {
            type Error = Error;

            #[inline]
            fn try_from(stored: wire::$name) -> Result<Self> {
                let mut flags = Self::empty();
                if stored.is_empty() {
                    return Ok(flags);
                }
                if stored.bits() & !(0 $(| wire::$name::$flag.bits())*) != 0 {
                    return Err(crate::unknown("a flag"));
                }
                $(flags.set(Self::$flag, stored.contains(wire::$name::$flag));)*
                Ok(flags)
            }
        }
    )*};
}

const LIBERTIES: [(options::Liberties, wire::Flags); 7] = [
    (options::Liberties::ASSOCIATION, wire::Flags::ASSOCIATION),
    (options::Liberties::NANS, wire::Flags::NANS),
    (options::Liberties::INFINITIES, wire::Flags::INFINITIES),
    (options::Liberties::SIGNED_ZEROS, wire::Flags::SIGNED_ZEROS),
    (options::Liberties::DIVISION, wire::Flags::DIVISION),
    (options::Liberties::CONTRACTION, wire::Flags::CONTRACTION),
    (options::Liberties::ACCURACY, wire::Flags::ACCURACY),
];

/// An instruction's flags and its liberties share one word.
#[inline]
pub fn store_flags(flags: ir::Flags, liberties: options::Liberties) -> wire::Flags {
    if liberties.is_empty() {
        return flags.into();
    }
    LIBERTIES.iter().filter(|entry| liberties.contains(entry.0)).fold(flags.into(), |all, entry| all | entry.1)
}

#[inline]
pub fn load_flags(mut stored: wire::Flags) -> Result<(ir::Flags, options::Liberties)> {
    let mut liberties = options::Liberties::empty();
    if !stored.is_empty() {
        for (liberty, flag) in LIBERTIES {
            liberties.set(liberty, stored.contains(flag));
            stored.remove(flag);
        }
    }
    Ok((stored.try_into()?, liberties))
}

same_variants! {
    options::Abi { Usual, Microsoft, PreserveMost, PreserveAll, PreserveNone }
    ir::BinaryOp {
        Add, Subtract, Multiply, UnsignedDivide, SignedDivide, UnsignedRemainder, SignedRemainder, ShiftLeft,
        LogicalShiftRight, ArithmeticShiftRight, And, Or, Xor, FloatAdd, FloatSubtract, FloatMultiply, FloatDivide,
    }
    ir::Predicate {
        Equal, NotEqual, UnsignedLess, UnsignedLessOrEqual, UnsignedGreater, UnsignedGreaterOrEqual, SignedLess,
        SignedLessOrEqual, SignedGreater, SignedGreaterOrEqual,
    }
    ir::FloatPredicate {
        Equal, Greater, GreaterOrEqual, Less, LessOrEqual, LessOrGreater, Ordered, Unordered, UnorderedOrEqual,
        UnorderedOrGreater, UnorderedOrGreaterOrEqual, UnorderedOrLess, UnorderedOrLessOrEqual, NotEqual,
    }
    ir::CastOp {
        Truncate, ZeroExtend, SignExtend, FloatTruncate, FloatExtend, FloatToUnsigned, FloatToSigned, UnsignedToFloat,
        SignedToFloat, PointerToInteger, IntegerToPointer, Bitcast,
    }
    ir::AtomicOp {
        Exchange, Add, Subtract, And, Nand, Or, Xor, SignedMaximum, SignedMinimum, UnsignedMaximum, UnsignedMinimum,
    }
    ir::Lane { Void, I1, I8, I16, I32, I64, I128, Pointer, F32, F64, F80, F128, Tuple }
    ir::Ordering { NotAtomic, Relaxed, Acquire, Release, AcquireRelease, SequentiallyConsistent }
    ir::AliasClass { Any, Bool, Short, Int, Long, Int128, Pointer, Float, Double, LongDouble }
    ir::CheckKind { Address, Tag, Thread, Bounds, Initialized, Mapped }
    ir::Intrinsic {
        CountLeadingZeros, CountTrailingZeros, CountOnes, ByteSwap, BitReverse, RotateLeft, RotateRight, FloatAbsolute,
        SquareRoot, CopySign, SignedAddOverflows, UnsignedAddOverflows, SignedSubtractOverflows,
        UnsignedSubtractOverflows, SignedMultiplyOverflows, UnsignedMultiplyOverflows, ThreadLocalAddress,
        ThreadPointer, Expect, IsConstant, ObjectSize, MemoryCopy, MemoryMove, MemorySet, LifetimeStart, LifetimeEnd,
        VariadicStart, StackSave, StackRestore, CleanupList, FrameAddress, ReturnAddress, Prefetch, Trap, DebugTrap, CheckTrap,
        Tainted, Relocated, LoopHints, MayBePoisoned, Unset, NarrowBounds, WidenBounds, CheckBounds,
        ReportIf, AbortIf, ReportBadPointer, AbortOnBadPointer,
    }
    ir::Linkage { External, Internal, Private, Weak, Common, AvailableExternally }
    ir::TlsModel { GeneralDynamic, LocalDynamic, InitialExec, LocalExec }
    ir::Encoding { Boolean, Signed, Unsigned, SignedChar, UnsignedChar, Float, ComplexFloat }
    ir::Derivation { Pointer, Const, Volatile, Restrict, Atomic }
    options::Visibility { Default, Protected, Hidden }
    options::RelocationModel { Static, Pie, Pic }
    options::DebugLevel { None, LineTables, Full }
    options::OptimizationLevel { O0, O1, O2, O3, Os, Oz, Og }
    options::LtoMode { None, Thin, Full }
}

same_flags! {
    Flags {
        NO_SIGNED_WRAP, NO_UNSIGNED_WRAP, EXACT, IN_BOUNDS, VOLATILE, OBSERVED, NO_SANITIZE, TAIL, NO_BUILTIN,
        HOT_CALL, COLD_CALL,
        MUST_TAIL,
    } except TO_ALIGNMENT_LOG2, FROM_ALIGNMENT_LOG2;
    Attribute {
        ALWAYS_INLINE, INLINE_HINT, NO_INLINE, OPTIMIZE_NONE, OPTIMIZE_FOR_SIZE, MINIMIZE_SIZE, COLD, NAKED,
        NO_BUILTINS, FLATTEN, NO_RETURN, RETURNS_TWICE, READS_NO_MEMORY, WRITES_NO_MEMORY, WILL_RETURN, NO_FREE,
        NULL_POINTER_IS_VALID, HOOK_AT_ENTRY, HOOK_AT_EXIT, BARE_HOOK_AT_ENTRY,
        STRICT_FLOAT, SCRUB_STACK, SANITIZE_ADDRESS, SANITIZE_HWADDRESS, SANITIZE_MEMORY, SANITIZE_THREAD,
        SANITIZE_BOUNDS, SAFE_STACK, NO_SANITIZE_COVERAGE, NO_INSTRUMENTATION, OPTIMIZE_FOR_FUZZING, NO_SIMPLIFY_CFG,
        PROFILED, SANITIZE_OBJECT_BOUNDS,
        NO_SPECULATIVE_CODE_MOTION, REFINE_VALUE_RANGE_WITH_ORIGINAL_VARIABLE, FRAME_POINTER, NO_RED_ZONE,
        NO_TAIL_CALLS, STACK_PROTECTOR, STACK_PROTECTOR_STRONG, STACK_PROTECTOR_ALL, PROBE_STACK, REALIGN_STACK, NO_PLT,
        TLS_DESCRIPTORS, NO_UNWIND_TABLE, SEEN_AT_EXIT,
    } except ALLOCATION_SIZE;
}
