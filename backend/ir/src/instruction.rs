//! What an instruction computes, and the properties of each operation.

use crate::entity::keywords;
use crate::*;
use bitflags::bitflags;

pub type Operands = ShortList<Value>;

/// A constant's bits, aligned so as to add no padding to an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, packed(4))]
pub struct Bits(pub u64);

const _: () = assert!(size_of::<Instruction>() == 40, "every pass slows with the size of an instruction");

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub ty: Type,
    pub flags: Flags,
    /// `NONE` for a floating value, and for an instruction that was removed.
    pub block: Block,
    pub location: LocationId,
    pub operands: Operands,
}

/// Operands are listed in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    // Floating values: they sit in no block and are available everywhere. Equal ones are the same `Value`.
    Parameter(u32),
    /// The bits, zero-extended, of an integer, pointer or float of at most 64 bits.
    Constant(Bits),
    /// An index into `Function::wide_constants`, for a type of more than 64 bits.
    WideConstant(u32),
    Undefined,
    /// A global's address. That of a thread-local one is used only by `Intrinsic::ThreadLocalAddress`.
    Symbol(SymbolId),
    /// A local's address.
    Slot(SlotId),
    LabelAddress(Label),

    /// One operand for each of the block's predecessors, in their order.
    Phi,
    /// [left, right], both of the result's type.
    Binary(BinaryOp),
    /// [left, right]: integers, pointers or integer vectors.
    Compare(Predicate),
    /// [left, right]: floats or float vectors.
    FloatCompare(FloatPredicate),
    /// [value].
    Cast(CastOp),
    /// [value].
    FloatNegate,
    /// [i1 condition, if true, if false].
    Select,
    /// [pointer, i64 byte offset].
    PointerAdd,
    /// [vector].
    ExtractLane(u8),
    /// [vector, scalar].
    InsertLane(u8),
    /// [first, second, i128 constant]. Byte N of the constant picks lane N of the result from the joined vectors.
    Shuffle,

    /// [address].
    Load(Access),
    /// [address, value].
    Store(Access),
    /// [address, integer]. Gives the old value. Naturally aligned, of at most 64 bits.
    AtomicUpdate(AtomicOp, Ordering),
    /// [address, expected, new], with the orderings for success and failure. Strong; gives the old value.
    CompareExchange(Ordering, Ordering),
    /// A fence between threads, or (when `true`) only against signal handlers.
    Fence(Ordering, bool),
    /// [i64 size], with an alignment in bytes.
    DynamicAlloca(u32),
    /// [callee, arguments...].
    Call(SignatureId),
    /// [tuple]. It sits in its tuple's block.
    Extract(u32),
    Intrinsic(Intrinsic),
    /// One operand for each of `InlineAssembly::inputs`.
    Assembly(AssemblyId),
    /// [address], or for `CheckKind::Initialized` [value].
    Check(Check),
    /// [address]: the variable lives there for the whole of its scope.
    DebugAddress(VariableId),
    /// [value]: the variable has this value from here on.
    DebugValue(VariableId),

    // Terminators. Their targets are the block's successors.
    Jump,
    /// [i1 condition]. Successors: if true, if false.
    Branch,
    /// [integer of at most 64 bits]. Successors: the default, then one for each case.
    Switch(CasesId),
    /// [address]. Successors: every block whose label it may be.
    IndirectJump,
    /// As `Assembly`, with no register outputs. Successors: the next block, then the statement's labels.
    AssemblyGoto(AssemblyId),
    /// One operand for each of the signature's results.
    Return,
    Unreachable,

    /// Left by `Function::replace` until `Function::commit`.
    ReplacedBy(Value),
    /// Left by `Function::remove`.
    Removed,

    /// The operands are those of the plain operation.
    Strict(StrictOp),
}

/// A floating-point operation that sees the rounding mode and raises its flags. It stays where the source has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StrictOp {
    Binary(BinaryOp),
    Cast(CastOp),
    /// Of scalars. One that `signals` raises "invalid" for a quiet NaN too.
    Compare {
        predicate: FloatPredicate,
        signals: bool,
    },
    SquareRoot,
}

impl StrictOp {
    /// The strict form of a floating-point operation, as C's operators have it.
    pub fn of(op: Op) -> Option<Self> {
        use {CastOp::*, FloatPredicate::*};
        Some(match op {
            Op::Binary(op) if op.is_float() => Self::Binary(op),
            Op::Cast(
                op @ (FloatTruncate | FloatExtend | FloatToUnsigned | FloatToSigned | UnsignedToFloat | SignedToFloat),
            ) => Self::Cast(op),
            Op::FloatCompare(predicate) => {
                Self::Compare { predicate, signals: matches!(predicate, Less | LessOrEqual | Greater | GreaterOrEqual) }
            }
            Op::Intrinsic(Intrinsic::SquareRoot) => Self::SquareRoot,
            _ => return None,
        })
    }

    pub fn plain(self) -> Op {
        match self {
            Self::Binary(op) => Op::Binary(op),
            Self::Cast(op) => Op::Cast(op),
            Self::Compare { predicate, .. } => Op::FloatCompare(predicate),
            Self::SquareRoot => Op::Intrinsic(Intrinsic::SquareRoot),
        }
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NO_SIGNED_WRAP = 1 << 0;
        const NO_UNSIGNED_WRAP = 1 << 1;
        /// A division or right shift that drops no nonzero bits.
        const EXACT = 1 << 2;
        /// A `PointerAdd` that stays within its object.
        const IN_BOUNDS = 1 << 3;
        const VOLATILE = 1 << 4;
        /// A runtime watches this call, copy or division: it may not be removed, merged or folded without proof.
        const OBSERVED = 1 << 5;
        /// Part of some instrumentation, which other instrumentation leaves alone.
        const NO_SANITIZE = 1 << 6;
        /// A call that cannot touch the caller's frame, and so may be a jump if a return follows.
        const TAIL = 1 << 7;
        /// On a `Branch`: its condition is nearly always true, or nearly always false.
        const LIKELY = 1 << 8;
        const UNLIKELY = 1 << 9;
        /// A call that is not to be taken for the library function of its name.
        const NO_BUILTIN = 1 << 10;
        /// A call that must be a jump. The return of its result follows it, and its signature is its caller's.
        const MUST_TAIL = 1 << 11;

        /// The promises about operands, which hold only where the source put the operation.
        const PROMISES = 0b1111;
    }
}

keywords! {
    BinaryOp {
        Add = "add",
        Subtract = "sub",
        Multiply = "mul",
        UnsignedDivide = "udiv",
        SignedDivide = "sdiv",
        UnsignedRemainder = "urem",
        SignedRemainder = "srem",
        ShiftLeft = "shl",
        LogicalShiftRight = "lshr",
        ArithmeticShiftRight = "ashr",
        And = "and",
        Or = "or",
        Xor = "xor",
        FloatAdd = "fadd",
        FloatSubtract = "fsub",
        FloatMultiply = "fmul",
        FloatDivide = "fdiv",
    }
}

impl BinaryOp {
    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Multiply | And | Or | Xor | FloatAdd | FloatMultiply)
    }

    pub fn is_float(self) -> bool {
        self >= Self::FloatAdd
    }

    pub fn is_division(self) -> bool {
        (Self::UnsignedDivide..=Self::SignedRemainder).contains(&self)
    }

    pub fn is_shift(self) -> bool {
        (Self::ShiftLeft..=Self::ArithmeticShiftRight).contains(&self)
    }
}

keywords! {
    Predicate {
        Equal = "eq",
        NotEqual = "ne",
        UnsignedLess = "ult",
        UnsignedLessOrEqual = "ule",
        UnsignedGreater = "ugt",
        UnsignedGreaterOrEqual = "uge",
        SignedLess = "slt",
        SignedLessOrEqual = "sle",
        SignedGreater = "sgt",
        SignedGreaterOrEqual = "sge",
    }
}

impl Predicate {
    /// The predicate that holds exactly when this one does not.
    pub fn inverse(self) -> Self {
        Self::ALL[[1, 0, 5, 4, 3, 2, 9, 8, 7, 6][self as usize]]
    }

    /// The predicate that says the same of exchanged operands.
    pub fn swapped(self) -> Self {
        Self::ALL[[0, 1, 4, 5, 2, 3, 8, 9, 6, 7][self as usize]]
    }

    pub fn to_unsigned(self) -> Self {
        if self.is_signed() { Self::ALL[self as usize - 4] } else { self }
    }

    pub fn is_signed(self) -> bool {
        self >= Self::SignedLess
    }

    pub fn is_equality(self) -> bool {
        self <= Self::NotEqual
    }

    pub fn evaluate(self, ty: Type, left: u128, right: u128) -> bool {
        let order = if self.is_signed() { ty.signed(left).cmp(&ty.signed(right)) } else { left.cmp(&right) };
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::UnsignedLess | Self::SignedLess => order.is_lt(),
            Self::UnsignedLessOrEqual | Self::SignedLessOrEqual => order.is_le(),
            Self::UnsignedGreater | Self::SignedGreater => order.is_gt(),
            Self::UnsignedGreaterOrEqual | Self::SignedGreaterOrEqual => order.is_ge(),
        }
    }
}

keywords! {
    /// One more than a predicate's position is the set of outcomes it accepts: 1 equal, 2 greater, 4 less, 8 unordered.
    FloatPredicate {
        Equal = "oeq",
        Greater = "ogt",
        GreaterOrEqual = "oge",
        Less = "olt",
        LessOrEqual = "ole",
        LessOrGreater = "one",
        Ordered = "ord",
        Unordered = "uno",
        UnorderedOrEqual = "ueq",
        UnorderedOrGreater = "ugt",
        UnorderedOrGreaterOrEqual = "uge",
        UnorderedOrLess = "ult",
        UnorderedOrLessOrEqual = "ule",
        NotEqual = "une",
    }
}

impl FloatPredicate {
    pub fn inverse(self) -> Self {
        Self::ALL[13 - self as usize]
    }

    pub fn swapped(self) -> Self {
        let outcomes = self as usize + 1;
        Self::ALL[(outcomes & 9 | (outcomes & 2) << 1 | (outcomes & 4) >> 1) - 1]
    }

    pub fn accepts(self, order: Option<std::cmp::Ordering>) -> bool {
        let outcome = order.map_or(8, |order| [4, 1, 2][(order as isize + 1) as usize]);
        (self as usize + 1) & outcome != 0
    }
}

keywords! {
    CastOp {
        Truncate = "trunc",
        ZeroExtend = "zext",
        SignExtend = "sext",
        FloatTruncate = "fptrunc",
        FloatExtend = "fpext",
        FloatToUnsigned = "fptoui",
        FloatToSigned = "fptosi",
        UnsignedToFloat = "uitofp",
        SignedToFloat = "sitofp",
        /// To `i64` only.
        PointerToInteger = "ptrtoint",
        /// From `i64` only.
        IntegerToPointer = "inttoptr",
        /// Between types of one size, neither a pointer. The only cast of vectors.
        Bitcast = "bitcast",
    }
}

keywords! {
    AtomicOp {
        Exchange = "xchg",
        Add = "add",
        Subtract = "sub",
        And = "and",
        Nand = "nand",
        Or = "or",
        Xor = "xor",
        SignedMaximum = "max",
        SignedMinimum = "min",
        UnsignedMaximum = "umax",
        UnsignedMinimum = "umin",
    }
}

keywords! {
    Ordering {
        NotAtomic = "",
        Relaxed = "monotonic",
        Acquire = "acquire",
        Release = "release",
        AcquireRelease = "acq_rel",
        SequentiallyConsistent = "seq_cst",
    }
}

keywords! {
    /// The kinds of object that C's aliasing rules tell apart. Signedness makes no difference.
    AliasClass {
        Any = "omnipotent char",
        Bool = "_Bool",
        Short = "short",
        Int = "int",
        Long = "long",
        Int128 = "__int128",
        Pointer = "any pointer",
        Float = "float",
        Double = "double",
        LongDouble = "long double",
    }
}

/// What the source's types say about the object that an access touches. Packed, to keep an instruction small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, packed)]
pub struct AliasTag {
    pub class: AliasClass,
    /// For `p->member`, a nonzero hash of the innermost struct's tag and the member's offset; else zero.
    pub member: u32,
}

impl AliasTag {
    pub const ANY: Self = Self { class: AliasClass::Any, member: 0 };

    pub fn may_alias(self, other: Self) -> bool {
        if self.member != 0 && other.member != 0 {
            return self.member == other.member;
        }
        self.class == other.class || self.class == AliasClass::Any || other.class == AliasClass::Any
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub alignment_log2: u8,
    pub ordering: Ordering,
    pub tag: AliasTag,
}

impl Access {
    pub fn aligned(bytes: u32) -> Self {
        Self { alignment_log2: bytes.trailing_zeros() as u8, ordering: Ordering::NotAtomic, tag: AliasTag::ANY }
    }

    pub fn natural(ty: Type) -> Self {
        Self::aligned(ty.natural_alignment())
    }

    pub fn alignment(self) -> u32 {
        1 << self.alignment_log2
    }
}

keywords! {
    /// Only `Address` reaches code generation; passes turn the others into ordinary code.
    CheckKind {
        Address = "address",
        Tag = "tag",
        Thread = "thread",
        Bounds = "bounds",
        Initialized = "initialized",
        /// It tests nothing, but keeps the fault of an access that the optimizer removes.
        Mapped = "mapped",
    }
}

impl CheckKind {
    /// What a function that wants such checks is marked with, or with one of.
    pub fn attribute(self) -> Attribute {
        match self {
            Self::Address => Attribute::SANITIZE_ADDRESS,
            Self::Tag => Attribute::SANITIZE_HWADDRESS,
            Self::Thread => Attribute::SANITIZE_THREAD,
            Self::Bounds => Attribute::SANITIZE_BOUNDS,
            Self::Initialized => Attribute::SANITIZE_MEMORY,
            Self::Mapped => Attribute::SANITIZE_MEMORY.union(Attribute::SANITIZE_THREAD),
        }
    }
}

/// A sanitizer's check of an access that follows it. It is observable, and writes no memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Check {
    pub kind: CheckKind,
    pub is_write: bool,
    /// Whether the program goes on after a report.
    pub recovers: bool,
    pub alignment_log2: u8,
    pub size: u32,
}

impl Check {
    /// Whether the runtimes have a function for this very size, and the access is aligned as that assumes.
    #[inline]
    pub fn is_regular(self) -> bool {
        matches!(self.size, 1 | 2 | 4 | 8 | 16) && 1 << self.alignment_log2.min(3) >= self.size.min(8)
    }
}

impl Op {
    /// What it computes, whether or not it is strict.
    #[inline]
    pub fn plain(self) -> Self {
        if let Self::Strict(strict) = self { strict.plain() } else { self }
    }

    #[inline]
    pub fn is_floating(self) -> bool {
        use Op::*;
        matches!(self, Parameter(_) | Constant(_) | WideConstant(_) | Undefined | Symbol(_) | Slot(_) | LabelAddress(_))
    }

    #[inline]
    pub fn is_terminator(self) -> bool {
        use Op::*;
        matches!(self, Jump | Branch | Switch(_) | IndirectJump | AssemblyGoto(_) | Return | Unreachable)
    }

    /// Debug records never affect the code: their operands do not count as uses.
    #[inline]
    pub fn is_debug(self) -> bool {
        matches!(self, Op::DebugAddress(_) | Op::DebugValue(_))
    }

    #[inline]
    pub fn is_lifetime_marker(self) -> bool {
        matches!(self, Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
    }

    /// Whether the result depends on the operands alone and nothing else happens, though a division may trap.
    #[inline]
    pub fn is_pure(self) -> bool {
        use Op::*;
        match self {
            Binary(_) | Compare(_) | FloatCompare(_) | Cast(_) | FloatNegate | Select | PointerAdd => true,
            ExtractLane(_) | InsertLane(_) | Shuffle | Extract(_) => true,
            Intrinsic(intrinsic) => intrinsic.is_pure(),
            _ => false,
        }
    }
}

impl Instruction {
    pub fn new(op: Op, ty: Type, operands: &[Value]) -> Self {
        let operands = Operands::from_slice(operands);
        Self { op, ty, flags: Flags::empty(), block: Block::NONE, location: LocationId::NONE, operands }
    }

    /// Whether this is a division whose trap a sanitizer would report.
    #[inline]
    pub fn is_observed_division(&self) -> bool {
        self.flags.contains(Flags::OBSERVED) && matches!(self.op, Op::Binary(op) if op.is_division())
    }

    /// Whether this is a load or a store that is neither volatile nor atomic.
    #[inline]
    pub fn is_plain_access(&self) -> bool {
        matches!(self.op, Op::Load(access) | Op::Store(access) if access.ordering == Ordering::NotAtomic)
            && !self.flags.contains(Flags::VOLATILE)
    }
}
