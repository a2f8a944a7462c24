//! A function's body, and the tables by which its record describes all that the body refers to.

use super::{
    AliasClass, AtomicOp, Attributes, BinaryOp, ByteBuf, Bytes, CastOp, CheckKind, Flags, FloatPredicate, Intrinsic,
    Ordering, Predicate, coded,
};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// A scalar has a count of 1. A mask is a vector of `I1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Type {
    pub lane: Lane,
    pub count: u8,
}

coded! {
    #[derive(Copy)]
    Lane {
        0 => Void, 1 => I1, 2 => I8, 3 => I16, 4 => I32, 5 => I64, 6 => I128, 7 => Pointer, 8 => F32, 9 => F64,
        10 => F80, 11 => F128, 12 => Tuple,
    }

    #[derive(Copy)]
    Op {
        0 => Parameter(position: u32),
        1 => Constant(bits: u64),
        2 => PooledConstant(constant: u32),
        3 => Undefined,
        4 => Symbol(symbol: u32),
        5 => Slot(slot: u32),
        6 => LabelAddress(label: u32),

        10 => Phi,
        11 => Binary(op: BinaryOp),
        /// Of vectors, it gives a mask.
        12 => Compare(predicate: Predicate),
        /// Of vectors, as `Compare`.
        13 => FloatCompare(predicate: FloatPredicate),
        14 => Cast(op: CastOp),
        15 => FloatNegate,
        16 => Select,
        17 => PointerAdd,
        18 => ExtractLane(lane: u8),
        19 => InsertLane(lane: u8),
        /// Byte N of the third operand, a constant vector, picks lane N from the first two joined.
        20 => Shuffle,
        21 => StrictBinary(op: BinaryOp),
        22 => StrictCast(op: CastOp),
        23 => StrictCompare { predicate: FloatPredicate, signals: bool },
        24 => StrictSquareRoot,
        25 => Blend,

        40 => Load(access: Access),
        41 => Store(access: Access),
        42 => AtomicUpdate(op: AtomicOp, ordering: Ordering),
        43 => CompareExchange(success: Ordering, failure: Ordering),
        44 => Fence(ordering: Ordering, is_for_signals: bool),
        45 => DynamicAlloca(alignment: u32),
        46 => Call(signature: u32),
        47 => Extract(position: u32),
        48 => Intrinsic(intrinsic: Intrinsic),
        49 => Assembly(assembly: u32),
        50 => Check(check: Check),
        51 => DebugAddress(variable: u32),
        52 => DebugValue(variable: u32),
        /// One of `Body::target_operations`.
        53 => Target(name: u32),

        70 => Jump,
        71 => Branch,
        72 => Switch(cases: u32),
        73 => IndirectJump,
        74 => AssemblyGoto(assembly: u32),
        75 => Return,
        76 => Unreachable,
    }

    #[derive(Copy)]
    Passing {
        0 => Direct,
        1 => SignExtended,
        2 => ZeroExtended,
        3 => ByValue { size: u64, alignment: u32 },
        4 => StructReturn { size: u64, alignment: u32 },
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    pub alignment_log2: u8,
    pub ordering: Ordering,
    pub alias_class: AliasClass,
    pub alias_member: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub kind: CheckKind,
    pub is_write: bool,
    pub recovers: bool,
    pub alignment_log2: u8,
    pub size: u32,
}

pub type Numbers = SmallVec<[u32; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instruction {
    pub op: Op,
    pub ty: Type,
    pub flags: Flags,
    pub location: Option<u32>,
    pub operands: Numbers,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    /// How many of the body's values are its instructions.
    pub length: u32,
    pub successors: Numbers,
    /// How often each successor is taken, beside the others. Empty if nothing is known.
    pub weights: Numbers,
    pub predecessors: Numbers,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub results: SmallVec<[Parameter; 2]>,
    pub variadic_from: Option<u32>,
    pub abi: super::Abi,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    pub ty: Type,
    pub passing: Passing,
    pub no_alias: bool,
    pub no_undefined: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot<'a> {
    pub size: u64,
    pub alignment: u32,
    pub holds_array: bool,
    /// A name and a line. In a record, the line counts from that of the first slot that has one.
    #[serde(borrow)]
    pub origin: Option<(&'a str, u32)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assembly<'a> {
    pub template: &'a str,
    pub outputs: Vec<AssemblyOutput<'a>>,
    pub inputs: Vec<&'a str>,
    pub clobbers: Vec<&'a str>,
    pub is_volatile: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AssemblyOutput<'a> {
    pub constraint: &'a str,
    pub ty: Type,
    pub early_clobber: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// In a record, it counts from the first line of its scope's function, modulo 2^32.
    pub line: Option<u32>,
    pub column: u32,
    pub scope: u32,
    pub inlined_at: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: ByteBuf,
    pub line: u32,
    pub column: u32,
}

/// Where the source has a function and each of its assembly statements. Only messages use them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Places {
    pub function: Option<Place>,
    pub assemblies: Vec<Option<Place>>,
}

/// In a record, it numbers symbols, scopes and variables as its `References` do. Out of one, as its module does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Body<'a> {
    pub symbol: u32,
    pub signature: Signature,
    /// The parameters, then each block's instructions in turn, then what sits in no block.
    pub values: Vec<Instruction>,
    /// The entry comes first.
    pub blocks: Vec<Block>,
    #[serde(borrow)]
    pub slots: Vec<Slot<'a>>,
    pub labels: Vec<Option<u32>>,
    pub signatures: Vec<Signature>,
    pub cases: Vec<Vec<u64>>,
    pub assemblies: Vec<Assembly<'a>>,
    /// Little-endian, of any width. The bytes that one lacks are zero.
    pub constants: Vec<ByteBuf>,
    /// Names from the target's table of operations.
    pub target_operations: Vec<&'a str>,
    pub locations: Vec<Location>,
    pub scope: Option<u32>,
}

/// What a record's body refers to, in the order of first use, and in terms that hold in any module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct References<'a> {
    /// The function's own.
    #[serde(borrow)]
    pub attributes: Option<Attributes<'a>>,
    pub symbols: Vec<SymbolReference<'a>>,
    pub files: Vec<&'a Bytes>,
    pub scopes: Vec<ScopeReference<'a>>,
    pub variables: Vec<VariableReference<'a>>,
}

coded! {
    SymbolReference<'a> {
        0 => Named(name: &'a str),
        /// A private variable, such as a string literal, whose name is only a serial number.
        1 => Unnamed(contents_digest: u64),
    }

    /// A type is known by a digest, since most types lead to most others of their module.
    ScopeReferenceKind<'a> {
        0 => Function { name: &'a str, type_digest: u64, is_local: bool },
        1 => Block { column: u32 },
        2 => File,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScopeReference<'a> {
    #[serde(borrow)]
    pub kind: ScopeReferenceKind<'a>,
    pub parent: Option<u32>,
    pub file: u32,
    /// Counted as a location's.
    pub line: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VariableReference<'a> {
    pub name: &'a str,
    pub scope: Option<u32>,
    pub file: Option<u32>,
    /// Counted as a location's.
    pub line: Option<u32>,
    pub type_digest: u64,
    pub parameter: u32,
}
