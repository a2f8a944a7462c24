//! Format 2's structures. Every number that stands for something is module-wide, and `u32::MAX` stands for none.

use super::choices::{
    AliasClass, AtomicOp, Attribute, BinaryOp, CastOp, CheckKind, DebugLevel, Derivation, Encoding, Flags,
    FloatPredicate, Intrinsic, Linkage, LtoMode, OptimizationLevel, Ordering, Predicate, RelocationModel, TlsModel,
    Visibility,
};
use super::frozen;
use serde::Deserialize;
use serde_bytes::{ByteBuf, Bytes};

frozen! {
    #[derive(Clone, Copy)]
    Type {
        Void, I1, I8, I16, I32, I64, I128, Pointer, F32, F64, F80, F128, I8x16, I16x8, I32x4, I64x2, F32x4, F64x2, Tuple,
    }

    Op {
        Parameter(u32), Constant(u64), WideConstant(u32), Undefined, Symbol(u32), Slot(u32), LabelAddress(u32),
        Phi, Binary(BinaryOp), Compare(Predicate), FloatCompare(FloatPredicate), Cast(CastOp), FloatNegate, Select,
        PointerAdd, ExtractLane(u8), InsertLane(u8), Shuffle,
        Load(Access), Store(Access), AtomicUpdate(AtomicOp, Ordering), CompareExchange(Ordering, Ordering),
        Fence(Ordering, bool), DynamicAlloca(u32), Call(u32), Extract(u32), Intrinsic(Intrinsic), Assembly(u32),
        Check(Check), DebugAddress(u32), DebugValue(u32),
        Jump, Branch, Switch(u32), IndirectJump, AssemblyGoto(u32), Return, Unreachable,
    }

    Passing {
        Direct,
        SignExtended,
        ZeroExtended,
        ByValue { size: u64, alignment: u32 },
        StructReturn { size: u64, alignment: u32 },
    }

    Machine { X86_64Linux, Bpf }

    SymbolKind<'a> {
        Function { signature: Signature, #[serde(borrow)] attributes: Attributes<'a>, is_defined: bool },
        Variable(Variable<'a>),
        Alias(u32),
        Indirect(u32),
        OffsetAlias(u32, i64),
    }

    Piece<'a> {
        Bytes(#[serde(borrow)] &'a Bytes),
        Zeros(u64),
        Address { target: Address, addend: i64 },
        Difference { plus: Address, minus: Address, addend: i64, size: u8 },
    }

    Address { Symbol(u32), Label(u32, u32) }

    ScopeKind<'a> { Function { name: &'a str, ty: u32, is_local: bool }, Block { column: u32 }, File }

    DebugType<'a> {
        Basic { name: &'a str, size: u64, encoding: Encoding },
        Derived { kind: Derivation, base: u32 },
        Typedef { name: &'a str, file: u32, line: u32, base: u32 },
        Array { element: u32, count: Option<u64>, is_vector: bool },
        Record { is_union: bool, name: &'a str, file: u32, line: u32, size: Option<u64>, members: Vec<DebugMember<'a>> },
        Enum { name: &'a str, file: u32, line: u32, base: u32, size: u64, enumerators: Vec<(&'a str, i128)> },
        Function { result: u32, parameters: Vec<u32>, is_variadic: bool },
    }
}

#[derive(Debug, Deserialize)]
pub struct Access {
    pub alignment_log2: u8,
    pub ordering: Ordering,
    pub alias_class: AliasClass,
    pub alias_member: u32,
}

#[derive(Debug, Deserialize)]
pub struct Check {
    pub kind: CheckKind,
    pub is_write: bool,
    pub recovers: bool,
    pub alignment_log2: u8,
    pub size: u32,
}

#[derive(Debug, Deserialize)]
pub struct Instruction {
    pub op: Op,
    pub ty: Type,
    pub flags: Flags,
    pub block: u32,
    pub location: u32,
    pub operands: Vec<u32>,
}

#[derive(Debug, Deserialize)]
pub struct Block {
    pub instructions: Vec<u32>,
    pub successors: Vec<u32>,
    pub predecessors: Vec<u32>,
}

#[derive(Debug, Deserialize)]
pub struct Slot<'a> {
    pub size: u64,
    pub alignment: u32,
    pub holds_array: bool,
    #[serde(borrow)]
    pub origin: Option<(&'a str, u32)>,
}

#[derive(Debug, Deserialize)]
pub struct Parameter {
    pub ty: Type,
    pub passing: Passing,
    pub no_alias: bool,
    pub no_undefined: bool,
}

#[derive(Debug, Deserialize)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub results: Vec<Parameter>,
    pub variadic_from: Option<u32>,
}

#[derive(Debug, Deserialize)]
pub struct AssemblyOutput<'a> {
    pub constraint: &'a str,
    pub ty: Type,
    pub early_clobber: bool,
}

#[derive(Debug, Deserialize)]
pub struct Assembly<'a> {
    pub template: &'a str,
    pub outputs: Vec<AssemblyOutput<'a>>,
    pub inputs: Vec<&'a str>,
    pub clobbers: Vec<&'a str>,
    pub is_volatile: bool,
}

#[derive(Debug, Deserialize)]
pub struct Location {
    pub line: u32,
    pub column: u32,
    pub scope: u32,
    pub inlined_at: u32,
}

#[derive(Debug, Deserialize)]
pub struct Function<'a> {
    pub symbol: u32,
    pub signature: Signature,
    pub values: Vec<Instruction>,
    pub blocks: Vec<Block>,
    pub layout: Vec<u32>,
    #[serde(borrow)]
    pub slots: Vec<Slot<'a>>,
    pub labels: Vec<u32>,
    pub signatures: Vec<Signature>,
    pub cases: Vec<Vec<u64>>,
    pub assemblies: Vec<Assembly<'a>>,
    pub wide_constants: Vec<u128>,
    pub locations: Vec<Location>,
    pub scope: u32,
}

#[derive(Debug, Deserialize)]
pub struct Module<'a> {
    pub source_name: &'a Bytes,
    pub settings: Settings,
    pub symbols: Vec<Symbol<'a>>,
    pub functions: Vec<Function<'a>>,
    pub constructors: Vec<Initializer>,
    pub destructors: Vec<Initializer>,
    pub assembly: &'a str,
    pub debug: DebugInfo<'a>,
    pub instrumented_by: Vec<&'a str>,
    pub awaited_instrumentation: &'a str,
    pub foreign_reaches: Vec<(u32, Vec<Reach>)>,
}

#[derive(Debug, Deserialize)]
pub struct Settings {
    pub machine: Machine,
    pub relocation_model: RelocationModel,
    pub function_sections: bool,
    pub data_sections: bool,
    pub branch_protection: bool,
    pub return_protection: bool,
    pub shadow_offset: Option<u64>,
}

#[derive(Debug, Deserialize)]
pub struct Initializer {
    pub priority: u16,
    pub function: u32,
}

#[derive(Debug, Deserialize)]
pub struct Symbol<'a> {
    pub name: &'a str,
    pub kind: SymbolKind<'a>,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub is_dso_local: bool,
    pub is_used: bool,
    pub is_retained: bool,
    pub alignment: u32,
    pub section: Option<&'a str>,
    pub comdat: Option<Comdat>,
}

#[derive(Debug, Deserialize)]
pub struct Comdat {
    pub key: u32,
    pub deduplicate: bool,
}

#[derive(Debug, Deserialize)]
pub struct Attributes<'a> {
    pub flags: Attribute,
    #[serde(borrow)]
    pub disabled_passes: Vec<&'a str>,
    pub features: u32,
    pub prefix: Option<u64>,
}

#[derive(Debug, Deserialize)]
pub struct Variable<'a> {
    #[serde(borrow)]
    pub data: Option<Vec<Piece<'a>>>,
    pub declared_size: u64,
    pub is_constant: bool,
    pub is_mergeable: bool,
    pub thread_local: Option<TlsModel>,
    pub no_sanitize: bool,
    pub associated: u32,
    pub debug: u32,
}

#[derive(Debug, Deserialize)]
pub struct DebugInfo<'a> {
    pub level: DebugLevel,
    pub dwarf_version: u8,
    pub is_optimized: bool,
    #[serde(borrow)]
    pub directory: &'a Bytes,
    pub files: Vec<&'a Bytes>,
    pub scopes: Vec<Scope<'a>>,
    pub variables: Vec<DebugVariable<'a>>,
    pub types: Vec<DebugType<'a>>,
}

#[derive(Debug, Deserialize)]
pub struct Scope<'a> {
    #[serde(borrow)]
    pub kind: ScopeKind<'a>,
    pub parent: u32,
    pub file: u32,
    pub line: u32,
}

#[derive(Debug, Deserialize)]
pub struct DebugVariable<'a> {
    pub name: &'a str,
    pub scope: u32,
    pub file: u32,
    pub line: u32,
    pub ty: u32,
    pub parameter: u32,
}

#[derive(Debug, Deserialize)]
pub struct DebugMember<'a> {
    pub name: &'a str,
    pub ty: u32,
    pub bit_offset: u64,
    pub bit_size: Option<u32>,
}

#[derive(Debug, Deserialize)]
pub struct Header<'a> {
    pub mode: LtoMode,
    pub level: OptimizationLevel,
    #[serde(borrow)]
    pub summary: Summary<'a>,
}

#[derive(Debug, Deserialize)]
pub struct Summary<'a> {
    pub source_name: &'a Bytes,
    pub instrumented_by: Vec<&'a str>,
    pub symbols: Vec<SymbolSummary<'a>>,
    pub awaited_instrumentation: &'a str,
    pub assembly_words: Vec<&'a str>,
    pub parameter_uses: Vec<(u32, Vec<ParameterUse>)>,
}

#[derive(Debug, Deserialize)]
pub struct SymbolSummary<'a> {
    pub name: &'a str,
    pub linkage: Linkage,
    pub is_defined: bool,
    pub is_root: bool,
    pub is_pinned: bool,
    pub inlinable_size: Option<u32>,
    pub effects: Attribute,
    pub calls: Vec<u32>,
    pub references: Vec<u32>,
}

#[derive(Debug, Deserialize)]
pub struct Reach {
    pub start: i64,
    pub end: i64,
}

#[derive(Debug, Deserialize)]
pub struct ParameterUse {
    pub direct: Reach,
    pub passed: Vec<PassedPointer>,
}

#[derive(Debug, Deserialize)]
pub struct PassedPointer {
    pub callee: u32,
    pub parameter: u32,
    pub offsets: Reach,
}

#[derive(Debug, Deserialize)]
pub struct Index<'a> {
    pub objects: Vec<(ByteBuf, [u8; 16])>,
    #[serde(borrow)]
    pub plan: Plan<'a>,
}

#[derive(Debug, Deserialize)]
pub struct Plan<'a> {
    pub suffix: &'a str,
    pub is_merged: bool,
    pub interposable: Vec<u32>,
    pub promoted: Vec<u32>,
    pub internalized: Vec<u32>,
    pub dropped: Vec<u32>,
    pub effects: Vec<(u32, Attribute)>,
    pub imports: Vec<Import<'a>>,
    pub reaches: Vec<(&'a str, Vec<Reach>)>,
}

#[derive(Debug, Deserialize)]
pub struct Import<'a> {
    pub unit: usize,
    pub suffix: &'a str,
    pub functions: Vec<u32>,
}
