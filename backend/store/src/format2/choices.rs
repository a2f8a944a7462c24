//! Format 2's plain choices and flags, which keep their names in format 3.

use super::frozen;
use crate::wire;
use sancc_support::Result;
use serde::Deserialize;

macro_rules! frozen_choices {
    ($($name:ident { $($variant:ident),* $(,)? })*) => {
        frozen! { $(#[derive(Clone, Copy)] $name { $($variant,)* })* }

        $(impl From<$name> for wire::$name {
            fn from(choice: $name) -> Self {
                match choice {
                    $($name::$variant => Self::$variant,)*
                }
            }
        })*
    };
}

/// The flags after `except` have no namesake.
macro_rules! frozen_flags {
    ($($name:ident: $bits:ty { $($flag:ident = $bit:literal),* $(,)? } $(except $($other:ident = $other_bit:literal),*)?;)*) => {$(
        bitflags::bitflags! {
            #[derive(Clone, Copy, Debug, Deserialize)]
            pub struct $name: $bits {
                $(const $flag = 1 << $bit;)*
                $($(const $other = 1 << $other_bit;)*)?
            }
        }

        impl $name {
            pub fn migrate(self) -> Result<wire::$name> {
                Self::from_bits(self.bits()).ok_or_else(|| crate::unknown("a flag"))?;
                let mut flags = wire::$name::empty();
                $(flags.set(wire::$name::$flag, self.contains(Self::$flag));)*
                Ok(flags)
            }
        }
    )*};
}

frozen_choices! {
    BinaryOp {
        Add, Subtract, Multiply, UnsignedDivide, SignedDivide, UnsignedRemainder, SignedRemainder, ShiftLeft,
        LogicalShiftRight, ArithmeticShiftRight, And, Or, Xor, FloatAdd, FloatSubtract, FloatMultiply, FloatDivide,
    }
    Predicate {
        Equal, NotEqual, UnsignedLess, UnsignedLessOrEqual, UnsignedGreater, UnsignedGreaterOrEqual, SignedLess,
        SignedLessOrEqual, SignedGreater, SignedGreaterOrEqual,
    }
    FloatPredicate {
        Equal, Greater, GreaterOrEqual, Less, LessOrEqual, LessOrGreater, Ordered, Unordered, UnorderedOrEqual,
        UnorderedOrGreater, UnorderedOrGreaterOrEqual, UnorderedOrLess, UnorderedOrLessOrEqual, NotEqual,
    }
    CastOp {
        Truncate, ZeroExtend, SignExtend, FloatTruncate, FloatExtend, FloatToUnsigned, FloatToSigned, UnsignedToFloat,
        SignedToFloat, PointerToInteger, IntegerToPointer, Bitcast,
    }
    AtomicOp {
        Exchange, Add, Subtract, And, Nand, Or, Xor, SignedMaximum, SignedMinimum, UnsignedMaximum, UnsignedMinimum,
    }
    Ordering { NotAtomic, Relaxed, Acquire, Release, AcquireRelease, SequentiallyConsistent }
    AliasClass { Any, Bool, Short, Int, Long, Int128, Pointer, Float, Double, LongDouble }
    CheckKind { Address, Tag, Thread, Bounds, Initialized }
    Intrinsic {
        CountLeadingZeros, CountTrailingZeros, CountOnes, ByteSwap, BitReverse, RotateLeft, RotateRight, FloatAbsolute,
        SquareRoot, CopySign, SignedAddOverflows, UnsignedAddOverflows, SignedSubtractOverflows,
        UnsignedSubtractOverflows, SignedMultiplyOverflows, UnsignedMultiplyOverflows, ThreadLocalAddress,
        ThreadPointer, Expect, IsConstant, ObjectSize, MemoryCopy, MemoryMove, MemorySet, LifetimeStart, LifetimeEnd,
        VariadicStart, StackSave, StackRestore, FrameAddress, ReturnAddress, Prefetch, Trap, DebugTrap, CheckTrap,
    }
    Linkage { External, Internal, Private, Weak, Common, AvailableExternally }
    TlsModel { GeneralDynamic, LocalDynamic, InitialExec, LocalExec }
    Encoding { Boolean, Signed, Unsigned, SignedChar, UnsignedChar, Float, ComplexFloat }
    Derivation { Pointer, Const, Volatile, Restrict, Atomic }
    Visibility { Default, Protected, Hidden }
    RelocationModel { Static, Pie, Pic }
    DebugLevel { None, LineTables, Full }
    OptimizationLevel { O0, O1, O2, O3, Os, Oz, Og }
    LtoMode { None, Thin, Full }
}

frozen_flags! {
    Flags: u16 {
        NO_SIGNED_WRAP = 0, NO_UNSIGNED_WRAP = 1, EXACT = 2, IN_BOUNDS = 3, VOLATILE = 4, OBSERVED = 5, NO_SANITIZE = 6,
        TAIL = 7, NO_BUILTIN = 10,
    } except LIKELY = 8, UNLIKELY = 9;
    Attribute: u64 {
        ALWAYS_INLINE = 0, INLINE_HINT = 1, NO_INLINE = 2, OPTIMIZE_NONE = 3, OPTIMIZE_FOR_SIZE = 4, MINIMIZE_SIZE = 5,
        COLD = 6, NAKED = 7, NO_BUILTINS = 8, NO_RETURN = 10, RETURNS_TWICE = 11, READS_NO_MEMORY = 12,
        WRITES_NO_MEMORY = 13, WILL_RETURN = 14, NO_FREE = 15, SANITIZE_ADDRESS = 20, SANITIZE_HWADDRESS = 21,
        SANITIZE_MEMORY = 22, SANITIZE_THREAD = 23, SANITIZE_BOUNDS = 24, SAFE_STACK = 25, NO_SANITIZE_COVERAGE = 26,
        NO_INSTRUMENTATION = 27, OPTIMIZE_FOR_FUZZING = 30, NO_SIMPLIFY_CFG = 31, NO_SPECULATIVE_CODE_MOTION = 32,
        REFINE_VALUE_RANGE_WITH_ORIGINAL_VARIABLE = 33, FRAME_POINTER = 40, NO_RED_ZONE = 41, NO_TAIL_CALLS = 42,
        STACK_PROTECTOR = 43, STACK_PROTECTOR_STRONG = 44, STACK_PROTECTOR_ALL = 45, PROBE_STACK = 46,
    };
}

/// In the order of their bits.
pub const FEATURES: [&str; 15] = [
    "sse3", "ssse3", "sse4.1", "sse4.2", "popcnt", "lzcnt", "bmi", "bmi2", "aes", "pclmul", "cx16", "adx", "sha",
    "rdrnd", "rdseed",
];
