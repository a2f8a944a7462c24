//! The table of operations. A row gives an operation's name in the text form, the types of its operands and its result,
//! its traits, and roughly how many machine instructions it takes.

use crate::target::Columns;
use crate::traits::{Traits, family, operations};
use crate::typing::Class::{self, *};
use crate::{
    Access, AssemblyId, AtomicOp, Bits, CasesId, Check, FloatPredicate, Label, Ordering, Predicate, SignatureId,
    SlotId, StrictOp, SymbolId, Type, Value, VariableId, Weights,
};
use sancc_options::operations::TargetOp;

const VOID: Class = Is(Type::Void);
const I1: Class = Is(Type::I1);
const I8: Class = Is(Type::I8);
const I64: Class = Is(Type::I64);
const POINTER: Class = Is(Type::Pointer);

operations! {
    families {
        Binary(BinaryOp),
        Cast(CastOp),
        Intrinsic(Intrinsic),
        /// Its operands are those of the plain operation.
        Strict(StrictOp),
        /// One instruction of the machine. Several results make a tuple.
        Target(TargetOp),
    }

    // Floating values sit in no block and are available everywhere. Equal ones are the same `Value`.
    Parameter(u32) = "parameter", [] -> Any, [FLOATING], 0;
    /// The bits, zero-extended, of an integer, pointer or float of at most 64 bits.
    Constant(Bits) = "constant", [] -> Any, [FLOATING], 0;
    /// An index into `Function::constants`, for a vector or a scalar of more than 64 bits.
    PooledConstant(u32) = "constant", [] -> Any, [FLOATING], 0;
    Undefined = "undef", [] -> Any, [FLOATING], 0;
    /// A global's address. That of a thread-local one is used only by `Intrinsic::ThreadLocalAddress`.
    Symbol(SymbolId) = "symbol", [] -> POINTER, [FLOATING], 0;
    /// A local's address.
    Slot(SlotId) = "alloca", [] -> POINTER, [FLOATING], 0;
    LabelAddress(Label) = "blockaddress", [] -> POINTER, [FLOATING], 0;

    /// One operand for each of the block's predecessors, in their order.
    Phi = "phi", [Listed] -> Any, [], 0;
    Compare(Predicate) = "icmp", [IntegersOrPointer, LikeFirst] -> Truths, [PURE], 1;
    FloatCompare(FloatPredicate) = "fcmp", [Floats, LikeFirst] -> Truths, [PURE], 1;
    FloatNegate = "fneg", [LikeResult] -> Floats, [PURE], 1;
    /// [condition, if true, if false].
    Select = "select", [I1, LikeResult, LikeResult] -> Any, [PURE], 1;
    /// `Select`, lane by lane.
    Blend = "select", [MaskOfResult, LikeResult, LikeResult] -> Storable, [PURE], 1;
    /// [pointer, bytes].
    PointerAdd = "getelementptr", [POINTER, I64] -> POINTER, [PURE], 1;
    ExtractLane(u8) = "extractelement", [Vector] -> LaneOfFirst, [PURE], 1;
    InsertLane(u8) = "insertelement", [LikeResult, LaneOfFirst] -> Vector, [PURE], 1;
    /// Byte N of the constant picks lane N of the result from the joined vectors, which may be of another length.
    Shuffle = "shufflevector", [LanesOfResult, LikeFirst, Picks] -> Vector, [PURE], 1;

    Load(Access) = "load", [POINTER] -> Storable, [READS], 1;
    /// [address, value].
    Store(Access) = "store", [POINTER, Storable] -> VOID, [WRITES], 1;
    /// Naturally aligned. Gives the old value.
    AtomicUpdate(AtomicOp, Ordering) = "atomicrmw", [POINTER, LikeResult] -> Atomic, [ANY_EFFECT], 1;
    /// [address, expected, new], with the orderings for success and failure. Strong; gives the old value.
    CompareExchange(Ordering, Ordering) = "cmpxchg", [POINTER, LikeResult, LikeResult] -> Atomic, [ANY_EFFECT], 1;
    /// A fence between threads, or (when `true`) only against signal handlers.
    Fence(Ordering, bool) = "fence", [] -> VOID, [ANY_EFFECT], 1;
    /// [size], with an alignment in bytes.
    DynamicAlloca(u32) = "alloca", [I64] -> POINTER, [OBSERVABLE], 1;
    /// [callee, arguments...]. The callee's attributes may rule some effects out, and each operand adds to the cost.
    Call(SignatureId) = "call", [Listed] -> Listed, [ANY_EFFECT], 4;
    /// It sits in its tuple's block.
    Extract(u32) = "extractvalue", [Is(Type::Tuple)] -> Listed, [PURE, PINNED], 0;
    /// One operand for each of `InlineAssembly::inputs`. The statement may rule the effects out.
    Assembly(AssemblyId) = "call", [Listed] -> Listed, [ANY_EFFECT], 1;
    /// [the address or the value that its kind watches].
    Check(Check) = "call", [Any] -> VOID, [OBSERVABLE], 2;
    /// The variable lives at the address for the whole of its scope. In this and the next, a constant may follow, which
    /// is to be added.
    DebugAddress(VariableId) = "#dbg_declare", [Listed] -> VOID, [DEBUG], 0;
    /// The variable has this value from here on.
    DebugValue(VariableId) = "#dbg_value", [Listed] -> VOID, [DEBUG], 0;

    // A terminator's targets are its block's successors.
    Jump = "br", [] -> VOID, [TERMINATOR], 0;
    /// Successors: if true, if false.
    Branch(Weights) = "br", [I1] -> VOID, [TERMINATOR], 1;
    /// Successors: the default, then one for each case. Each case adds to the cost.
    Switch(CasesId) = "switch", [Word] -> VOID, [TERMINATOR], 2;
    /// Successors: every block whose label the address may be. Its cases, if it has any, are only weights.
    IndirectJump(CasesId) = "indirectbr", [POINTER] -> VOID, [TERMINATOR], 1;
    /// As `Assembly`, with no register outputs. Successors: the next block, then the statement's labels.
    AssemblyGoto(AssemblyId) = "callbr", [Listed] -> Listed, [TERMINATOR, ANY_EFFECT], 1;
    /// One operand for each of the signature's results.
    Return = "ret", [Listed] -> VOID, [TERMINATOR], 0;
    Unreachable = "unreachable", [] -> VOID, [TERMINATOR], 0;

    /// Left by `Function::replace` until `Function::commit`.
    ReplacedBy(Value) = "replaced", [] -> Nothing, [], 0;
    /// Left by `Function::remove`.
    Removed = "removed", [] -> Nothing, [], 0;
}

family! {
    BinaryOp {
        Add = "add", [LikeResult, LikeResult] -> Numbers, [PURE, COMMUTES], 1;
        Subtract = "sub", [LikeResult, LikeResult] -> Numbers, [PURE], 1;
        Multiply = "mul", [LikeResult, LikeResult] -> Numbers, [PURE, COMMUTES], 1;
        UnsignedDivide = "udiv", [LikeResult, LikeResult] -> Numbers, [PURE, MAY_TRAP, DIVISION], 1;
        SignedDivide = "sdiv", [LikeResult, LikeResult] -> Numbers, [PURE, MAY_TRAP, DIVISION], 1;
        UnsignedRemainder = "urem", [LikeResult, LikeResult] -> Numbers, [PURE, MAY_TRAP, DIVISION], 1;
        SignedRemainder = "srem", [LikeResult, LikeResult] -> Numbers, [PURE, MAY_TRAP, DIVISION], 1;
        ShiftLeft = "shl", [LikeResult, LikeResult] -> Numbers, [PURE, SHIFT], 1;
        LogicalShiftRight = "lshr", [LikeResult, LikeResult] -> Numbers, [PURE, SHIFT], 1;
        ArithmeticShiftRight = "ashr", [LikeResult, LikeResult] -> Numbers, [PURE, SHIFT], 1;
        And = "and", [LikeResult, LikeResult] -> Integers, [PURE, COMMUTES], 1;
        Or = "or", [LikeResult, LikeResult] -> Integers, [PURE, COMMUTES], 1;
        Xor = "xor", [LikeResult, LikeResult] -> Integers, [PURE, COMMUTES], 1;
        FloatAdd = "fadd", [LikeResult, LikeResult] -> Floats, [PURE, ROUNDS, COMMUTES], 1;
        FloatSubtract = "fsub", [LikeResult, LikeResult] -> Floats, [PURE, ROUNDS], 1;
        FloatMultiply = "fmul", [LikeResult, LikeResult] -> Floats, [PURE, ROUNDS, COMMUTES], 1;
        FloatDivide = "fdiv", [LikeResult, LikeResult] -> Floats, [PURE, ROUNDS], 1;
    }
}

family! {
    CastOp {
        Truncate = "trunc", [Integer] -> Narrower, [PURE], 0;
        ZeroExtend = "zext", [Integer] -> Wider, [PURE], 1;
        SignExtend = "sext", [IntegerOrMask] -> Wider, [PURE], 1;
        FloatTruncate = "fptrunc", [Float] -> Narrower, [PURE, ROUNDS], 1;
        FloatExtend = "fpext", [Float] -> Wider, [PURE, ROUNDS], 1;
        FloatToUnsigned = "fptoui", [Float] -> Integer, [PURE, ROUNDS], 1;
        FloatToSigned = "fptosi", [Float] -> Integer, [PURE, ROUNDS], 1;
        UnsignedToFloat = "uitofp", [Integer] -> Float, [PURE, ROUNDS], 1;
        SignedToFloat = "sitofp", [Integer] -> Float, [PURE, ROUNDS], 1;
        PointerToInteger = "ptrtoint", [POINTER] -> I64, [PURE], 0;
        IntegerToPointer = "inttoptr", [I64] -> POINTER, [PURE], 0;
        Bitcast = "bitcast", [Any] -> SameBits, [PURE], 1;
    }
}

family! {
    /// What the text form spells as calls of `llvm.*` functions.
    Intrinsic {
        /// Undefined for zero.
        CountLeadingZeros = "ctlz", [LikeResult] -> Integer, [PURE], 1;
        /// Undefined for zero.
        CountTrailingZeros = "cttz", [LikeResult] -> Integer, [PURE], 1;
        CountOnes = "ctpop", [LikeResult] -> Integer, [PURE], 1;
        ByteSwap = "bswap", [LikeResult] -> SeveralBytes, [PURE], 1;
        BitReverse = "bitreverse", [LikeResult] -> Integer, [PURE], 1;
        /// [bits, count]. The count is taken modulo the width.
        RotateLeft = "fshl", [LikeResult, LikeResult] -> Integer, [PURE], 1;
        RotateRight = "fshr", [LikeResult, LikeResult] -> Integer, [PURE], 1;
        FloatAbsolute = "fabs", [LikeResult] -> Floats, [PURE], 1;
        /// Not of `fp128`. It does not set `errno`.
        SquareRoot = "sqrt", [LikeResult] -> Floats, [PURE, ROUNDS], 1;
        /// [magnitude, sign].
        CopySign = "copysign", [LikeResult, LikeResult] -> Floats, [PURE], 1;
        /// Each of these says only whether the operation overflows.
        SignedAddOverflows = "sadd.with.overflow", [Integer, LikeFirst] -> I1, [PURE, OVERFLOW_TEST], 1;
        UnsignedAddOverflows = "uadd.with.overflow", [Integer, LikeFirst] -> I1, [PURE, OVERFLOW_TEST], 1;
        SignedSubtractOverflows = "ssub.with.overflow", [Integer, LikeFirst] -> I1, [PURE, OVERFLOW_TEST], 1;
        UnsignedSubtractOverflows = "usub.with.overflow", [Integer, LikeFirst] -> I1, [PURE, OVERFLOW_TEST], 1;
        SignedMultiplyOverflows = "smul.with.overflow", [Integer, LikeFirst] -> I1, [PURE, OVERFLOW_TEST], 1;
        UnsignedMultiplyOverflows = "umul.with.overflow", [Integer, LikeFirst] -> I1, [PURE, OVERFLOW_TEST], 1;
        /// [thread-local symbol].
        ThreadLocalAddress = "threadlocal.address", [POINTER] -> POINTER, [PURE], 1;
        ThreadPointer = "thread.pointer", [] -> POINTER, [PURE], 1;
        /// [the symbol of a `Relocation`]. The loader spoils the instruction if the kernel lacks what it names, so it
        /// must stay behind its guard.
        Relocated = "relocated", [POINTER] -> I64, [PURE, MAY_TRAP], 0;
        /// [number, the constant that it probably equals]. Gives the first.
        Expect = "expect", [LikeResult, LikeResult] -> Integer, [PURE], 0;
        /// True if optimization makes the value a constant.
        IsConstant = "is.constant", [Any] -> I1, [PURE], 0;
        /// [pointer, minimum, dynamic]. Gives the bytes left in the object; if unknown, 0 for a minimum and else -1.
        ObjectSize = "objectsize", [POINTER, Fixed(Type::I1), Fixed(Type::I1)] -> I64, [PURE], 0;
        /// [result, left, right]. Gives the first, which the memory sanitizer takes to be as unset as the other two.
        Tainted = "tainted", [LikeResult, Any, Any] -> Any, [PURE], 0;
        /// [a slot that is gone]. An undefined value, which the memory sanitizer can trace to that variable.
        Unset = "unset", [POINTER] -> Any, [PURE], 0;
        /// [pointer, size, description, bytes to the end of its record]. Gives the first, as an array member decays to it.
        NarrowBounds = "narrow.bounds", [POINTER, I64, POINTER, I64] -> POINTER, [PURE], 0;
        /// Gives its operand, as a cast to a pointer to a struct does.
        WidenBounds = "widen.bounds", [POINTER] -> POINTER, [PURE], 0;
        /// [address, size, its offset in its object, the object's size and its description, mode].
        CheckBounds = "check.bounds", [POINTER, I64, I64, I64, POINTER, Fixed(Type::I32)] -> VOID, [OBSERVABLE], 3;
        /// [condition, handler, arguments...]. Calls the handler if the condition holds.
        ReportIf = "report.if", [Listed] -> VOID, [READS, WRITES, OBSERVABLE, REPORT], 7;
        /// The same, with a handler that does not return.
        AbortIf = "abort.if", [Listed] -> VOID, [READS, OBSERVABLE, REPORT], 7;
        /// [pointer, handler, `Demands`, perhaps data]. If it fails them, calls the handler, with the data and the pointer.
        ReportBadPointer = "report.bad.pointer", [Listed] -> VOID, [READS, WRITES, OBSERVABLE, REPORT], 12;
        AbortOnBadPointer = "abort.on.bad.pointer", [Listed] -> VOID, [READS, OBSERVABLE, REPORT], 12;

        /// [`LoopHints` as a number]. They are for the innermost loop around it. It has no effect, but is not dead.
        LoopHints = "loop.hints", [Fixed(Type::I64)] -> VOID, [], 0;
        /// [address, size]. Zero only if no address check within these bytes would fail. It faults on no address.
        MayBePoisoned = "may.be.poisoned", [POINTER, I64] -> I64, [READS], 4;

        /// [destination, source, size]. The ranges are disjoint or equal.
        MemoryCopy = "memcpy", [POINTER, POINTER, I64] -> VOID, [READS, WRITES, BULK_MEMORY], 4;
        MemoryMove = "memmove", [POINTER, POINTER, I64] -> VOID, [READS, WRITES, BULK_MEMORY], 4;
        /// [destination, byte, size].
        MemorySet = "memset", [POINTER, I8, I64] -> VOID, [WRITES, BULK_MEMORY], 4;
        /// From here the slot is in scope, with undefined contents.
        LifetimeStart = "lifetime.start", [POINTER] -> VOID, [WRITES, LIFETIME], 0;
        LifetimeEnd = "lifetime.end", [POINTER] -> VOID, [WRITES, FREES, LIFETIME], 0;
        /// [address of a `va_list`].
        VariadicStart = "va_start", [POINTER] -> VOID, [ANY_EFFECT], 1;
        StackSave = "stacksave", [] -> POINTER, [], 1;
        /// [what `StackSave` gave].
        StackRestore = "stackrestore", [POINTER] -> VOID, [ANY_EFFECT], 1;
        /// The address of the frame's pointer to its innermost cleanup, which is null on entry.
        CleanupList = "cleanups", [] -> POINTER, [], 1;
        /// [depth].
        FrameAddress = "frameaddress", [Fixed(Type::I32)] -> POINTER, [], 1;
        /// [depth].
        ReturnAddress = "returnaddress", [Fixed(Type::I32)] -> POINTER, [], 1;
        /// [address, for writing, locality].
        Prefetch = "prefetch", [POINTER, Fixed(Type::I32), Fixed(Type::I32)] -> VOID, [OBSERVABLE], 1;
        /// `Unreachable` follows it.
        Trap = "trap", [] -> VOID, [ANY_EFFECT], 1;
        DebugTrap = "debugtrap", [] -> VOID, [ANY_EFFECT], 1;
        /// [the check's number]. `Unreachable` follows it.
        CheckTrap = "ubsantrap", [Fixed(Type::I8)] -> VOID, [ANY_EFFECT], 1;
    }
}
