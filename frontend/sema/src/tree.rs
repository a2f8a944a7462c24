//! The typed tree. Every conversion is explicit in it, and every name is resolved.

use crate::{Attributes, BitField, Builtin, Constant, Field, Qualifiers, StaticData, Type, Types};
pub use sancc_parse::syntax::BinaryOperator;
use sancc_source::{Location, Symbol};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

macro_rules! identifiers {
    ($($name:ident $table:ident $item:ty;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl<'a> std::ops::Index<$name> for Unit<'a> {
            type Output = $item;

            #[inline]
            fn index(&self, id: $name) -> &$item {
                &self.$table[id.0 as usize]
            }
        }

        impl<'a> std::ops::IndexMut<$name> for Unit<'a> {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut $item {
                &mut self.$table[id.0 as usize]
            }
        }
    )*};
}

identifiers! {
    GlobalId globals Global<'a>;
    LocalId locals Local<'a>;
    LabelId labels Label;
}

/// A checked translation unit.
pub struct Unit<'a> {
    pub types: Types<'a>,
    pub globals: Vec<Global<'a>>,
    pub locals: Vec<Local<'a>>,
    pub labels: Vec<Label>,
    /// Top-level assembly.
    pub assembly: String,
    /// The first line there of each `asm`, and where it stands.
    pub assembly_locations: Vec<(u32, Location)>,
    /// BTF's tags, but for those of globals, which are among their attributes.
    pub tags: rustc_hash::FxHashMap<Tagged, &'a [&'a str]>,
    /// Empty unless the options ask for them.
    pub counters: crate::Counters<'a>,
    /// Some function has strict floating point, so only what is exact may be worked out early.
    pub(crate) has_strict_floats: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tagged {
    Record(u32),
    /// With its index among the record's fields.
    Member(u32, usize),
    /// A typedef without its qualifiers. The tag of one that has no name is a `btf_type_tag`.
    Type(Type),
    Parameter(LocalId),
}

/// A function, or an object of static or thread storage duration.
#[derive(Clone, Copy, Default)]
pub struct Global<'a> {
    /// Empty for a compound literal.
    pub name: Symbol,
    /// The symbol's name, where that is not `name`.
    pub label: Option<Symbol>,
    pub ty: Type,
    pub location: Location,
    pub is_external: bool,
    pub is_thread_local: bool,
    /// Such a variable has no symbol.
    pub register: Option<crate::GlobalRegister>,
    pub is_inline: bool,
    /// The definition here is only for inlining (C17 6.7.4p7, or GNU's `extern inline`).
    pub is_inline_only: bool,
    pub is_referenced: bool,
    /// The source assigns to it, or takes its address.
    pub(crate) may_be_written: bool,
    /// It has the name of a function of the C library, but another type.
    pub contradicts_library: bool,
    /// The function that a static local stands in.
    pub owner: Option<GlobalId>,
    pub attributes: Attributes<'a>,
    pub definition: Definition<'a>,
    /// Counts definitions in the order of the source, from 1.
    pub order: u32,
    pub(crate) builtin: Option<Builtin>,
    pub(crate) is_implicit: bool,
    /// It is in a set of overloads, so its name alone does not say that it is meant.
    pub(crate) is_overloaded: bool,
    /// Some reference is outside its own body, `sizeof` and the other operands of which only the type counts.
    pub(crate) is_needed: bool,
    /// How many of the references do more than store to it.
    pub(crate) reads: u32,
    /// It has a declaration at file scope such as a header would hold.
    pub(crate) is_announced: bool,
    pub(crate) is_constexpr: bool,
    /// Some declaration at file scope makes an inline definition an external one.
    pub(crate) forces_external: bool,
}

#[derive(Clone, Copy, Default)]
pub enum Definition<'a> {
    #[default]
    None,
    /// No initializer: all zeros.
    Tentative,
    Data(&'a StaticData<'a>),
    Function(&'a Function<'a>),
    Alias(GlobalId),
    /// An `ifunc`, with its resolver.
    Indirect(GlobalId),
    /// A function that is one instruction. It needs a body only if its address is taken.
    Operation(sancc_options::operations::TargetFunction),
}

/// What a function promises of the pointer that it returns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ResultAlignment {
    /// `assume_aligned`: less the offset, it is so aligned.
    Fixed { alignment: u32, offset: i64 },
    /// `alloc_align`: it is as aligned as this argument, counted from 0, says.
    Argument(u32),
}

pub struct Function<'a> {
    /// Each with the type that it arrives as, which in an old-style definition may differ from its own.
    pub parameters: &'a [(LocalId, Type)],
    /// Sets the lengths of the parameters' variable arrays.
    pub prologue: &'a [Expr<'a>],
    pub body: Block<'a>,
    /// The body's first brace.
    pub(crate) open: Location,
    pub locals: Range<u32>,
    pub labels: Range<u32>,
    /// Its floating-point operations see the rounding mode, and raise just the flags that the source says.
    pub has_strict_floats: bool,
    pub liberties: sancc_options::Liberties,
    pub has_loop_hints: bool,
    /// The globals that its body declares, its static locals among them.
    pub globals: Range<u32>,
}

#[derive(Clone, Copy, Default)]
pub struct Local<'a> {
    /// Empty for the compiler's own.
    pub name: Symbol,
    pub ty: Type,
    pub location: Location,
    pub alignment: u32,
    /// The call to make when the scope ends.
    pub cleanup: Option<&'a Expr<'a>>,
    /// The register named by `register ... asm("name")`.
    pub(crate) register: Option<Symbol>,
    pub is_address_taken: bool,
    /// A jump can enter its scope, or run its declaration again without leaving the block.
    pub is_bypassed: bool,
    pub is_parameter: bool,
    pub stays_uninitialized: bool,
    /// The positions, as `Label::position` counts them, at which it is in scope.
    pub(crate) scope: (u32, u32),
    /// The local that was declared last of those in scope at this one's declaration.
    pub(crate) outer: Option<LocalId>,
    /// The value of a `const` scalar, or of an array's length, where it is known.
    pub(crate) constant: Option<&'a Constant<'a>>,
    pub(crate) is_constexpr: bool,
    pub(crate) is_register: bool,
    pub(crate) was_array: bool,
    pub(crate) may_be_unused: bool,
    pub(crate) references: u32,
    /// How many of the references only store to it.
    pub(crate) stores: u32,
}

impl Local<'_> {
    /// A compound literal has one only if `LanguageOptions::ends_literals` asks, and its end is plain.
    pub fn has_scope(&self) -> bool {
        self.scope.1 != 0
    }

    pub fn is_in_scope_at(&self, position: u32) -> bool {
        (self.scope.0..self.scope.1).contains(&position)
    }
}

/// A place that can be jumped to: a named label, a `case`, or the target of `break` or `continue`.
#[derive(Clone, Copy, Default)]
pub struct Label {
    pub name: Symbol,
    pub location: Location,
    /// Counts declarations and labels in source order; 0 until the label is defined.
    pub position: u32,
    pub is_address_taken: bool,
    pub(crate) is_used: bool,
    pub(crate) innermost_local: Option<LocalId>,
}

/// 128 bits that need no more than word alignment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bits([u64; 2]);

impl Bits {
    #[inline]
    pub fn new(value: i128) -> Self {
        Self([value as u64, (value >> 64) as u64])
    }

    #[inline]
    pub fn get(self) -> i128 {
        i128::from(self.0[1] as i64) << 64 | i128::from(self.0[0])
    }
}

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub ty: Type,
    pub location: Location,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    Invalid,
    /// Within the range of its type, which may be a pointer type.
    Integer(Bits),
    Float(Bits),
    /// A literal of a `_BitInt` beyond 128 bits.
    Wide(&'a [u8]),

    /// The whole array, terminator included.
    String(&'a [u8]),
    Local(LocalId),
    Global(GlobalId),
    Dereference(&'a Expr<'a>),
    /// This and the next two are lvalues if their base is.
    Member(&'a Expr<'a>, &'a Field),
    /// The real part of a complex number, or (when `true`) the imaginary part.
    Part(&'a Expr<'a>, bool),
    /// [vector, index].
    Lane(&'a Expr<'a>, &'a Expr<'a>),
    CompoundLiteral(LocalId, &'a Initializer<'a>),

    Load(&'a Expr<'a>),
    /// Also what an array or a function decays to.
    Address(&'a Expr<'a>),
    LabelAddress(LabelId),
    /// Between scalar types, lane by lane between vectors, from a lane to a whole vector, or to `void`.
    Convert {
        operand: &'a Expr<'a>,
        is_implicit: bool,
    },
    /// The same bits as another type.
    Reinterpret(&'a Expr<'a>),
    Negate(&'a Expr<'a>),
    /// Of a complex number, its conjugate.
    Complement(&'a Expr<'a>),
    Not(&'a Expr<'a>),
    /// The operands have one type, except in shifts, logical operators and commas; one of a complex pair may be real.
    Binary(BinaryOperator, &'a Expr<'a>, &'a Expr<'a>),
    /// The index has 64 bits, and counts elements.
    PointerAdd {
        pointer: &'a Expr<'a>,
        index: &'a Expr<'a>,
        subtracts: bool,
    },
    PointerDifference(&'a Expr<'a>, &'a Expr<'a>),
    /// The size of a variable-length array.
    SizeOf(Type),
    Assign(&'a Expr<'a>, &'a Expr<'a>),
    Modify(&'a Modify<'a>),
    /// Within `Modify::update`: what the target held.
    OldValue,
    /// Evaluates the first once, then the second, in which `Bound` stands for the first.
    Bind(&'a Expr<'a>, &'a Expr<'a>),
    Bound,
    /// [condition, then, otherwise].
    Conditional(&'a [Expr<'a>; 3]),
    /// [pointer to the function, arguments...].
    Call(&'a [Expr<'a>]),
    Builtin(Builtin, &'a [Expr<'a>]),
    /// GNU's `({ ... })`, with the expression that gives its value.
    Statements(&'a Block<'a>, Option<&'a Expr<'a>>),
}

/// A compound assignment, increment or decrement.
#[derive(Clone, Copy)]
pub struct Modify<'a> {
    pub target: Expr<'a>,
    /// Evaluated first; `Bound` stands for it in `update`.
    pub operand: Option<&'a Expr<'a>>,
    pub update: Expr<'a>,
    pub yields_old_value: bool,
}

impl<'a> Expr<'a> {
    pub(crate) fn invalid(location: Location) -> Self {
        Self { kind: ExprKind::Invalid, ty: Type::ERROR, location }
    }

    #[inline]
    pub(crate) fn integer(value: i128, ty: Type, location: Location) -> Self {
        Self { kind: ExprKind::Integer(Bits::new(value)), ty, location }
    }

    #[inline]
    pub fn is_lvalue(&self) -> bool {
        use ExprKind::*;
        match self.kind {
            String(_) | Local(_) | Global(_) | Dereference(_) | CompoundLiteral(..) => true,
            Member(base, _) | Part(base, _) | Lane(base, _) => base.is_lvalue(),
            _ => false,
        }
    }

    #[inline]
    pub fn as_integer(&self) -> Option<i128> {
        if let ExprKind::Integer(bits) = self.kind { Some(bits.get()) } else { None }
    }

    pub fn without_implicit_conversions(&self) -> &Self {
        let mut expression = self;
        while let ExprKind::Convert { operand, is_implicit: true } = expression.kind {
            expression = operand;
        }
        expression
    }

    /// The function or variable whose address this is.
    pub fn addressed_global(&self) -> Option<GlobalId> {
        if let ExprKind::Address(&Expr { kind: ExprKind::Global(id), .. }) = self.kind { Some(id) } else { None }
    }

    /// The direct operands. Those inside statements are left out.
    pub fn operands(&self) -> SmallVec<[&'a Expr<'a>; 4]> {
        use ExprKind::*;
        match self.kind {
            Dereference(operand)
            | Member(operand, _)
            | Part(operand, _)
            | Load(operand)
            | Address(operand)
            | Convert { operand, .. }
            | Reinterpret(operand)
            | Negate(operand)
            | Complement(operand)
            | Not(operand) => smallvec![operand],
            Lane(first, second)
            | Binary(_, first, second)
            | PointerAdd { pointer: first, index: second, .. }
            | PointerDifference(first, second)
            | Assign(first, second)
            | Bind(first, second) => smallvec![first, second],
            Modify(modify) => modify.operand.into_iter().chain([&modify.target]).collect(),
            Conditional(parts) => parts.iter().collect(),
            Call(parts) | Builtin(_, parts) => parts.iter().collect(),
            CompoundLiteral(_, initializer) => initializer.expressions().collect(),
            _ => smallvec![],
        }
    }

    pub fn has_side_effects(&self) -> bool {
        use ExprKind::*;
        match self.kind {
            Assign(..) | Modify(_) | Call(_) | Statements(..) => true,
            Load(place) if place.ty.has(Qualifiers::VOLATILE | Qualifiers::ATOMIC) => true,
            Builtin(builtin, _) if !builtin.is_pure() => true,
            _ => self.operands().iter().any(|operand| operand.has_side_effects()),
        }
    }
}

/// Values at offsets, to be applied in order to an object that starts as all zeros.
#[derive(Clone, Copy)]
pub struct Initializer<'a> {
    pub entries: &'a [Entry<'a>],
    /// The entries give every byte its value.
    pub is_total: bool,
    /// The size of the elements of a flexible array member, by which the object is larger than its type.
    pub flexible_size: u64,
}

impl<'a> Initializer<'a> {
    pub fn expressions(&self) -> impl Iterator<Item = &'a Expr<'a>> + use<'a> {
        self.entries
            .iter()
            .filter_map(|entry| if let EntryValue::Expression(value, _) = entry.value { Some(value) } else { None })
    }
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub offset: u64,
    pub value: EntryValue<'a>,
}

#[derive(Clone, Copy)]
pub enum EntryValue<'a> {
    Expression(&'a Expr<'a>, Option<BitField>),
    /// A string, or a run of constant elements of the given size.
    Bytes(&'a [u8], u8),
    Zeros(u64),
    /// Copies the `size` bytes at `from` to `count` places, `stride` bytes apart.
    Repeat {
        from: u64,
        size: u64,
        stride: u64,
        count: u64,
    },
}

#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub statements: &'a [Statement<'a>],
    pub close: Location,
}

#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub location: Location,
    /// Whether a named label or a `case` of an outer `switch` is inside.
    pub has_label: bool,
}

#[derive(Clone, Copy)]
pub enum StatementKind<'a> {
    Expression(&'a Expr<'a>),
    Declare(LocalId, Option<&'a Initializer<'a>>),
    Block(&'a Block<'a>),
    Label(LabelId),
    /// `[[fallthrough]];`
    Fallthrough,
    /// The first branch whose condition holds, or else the last statement.
    If(&'a [(Expr<'a>, Statement<'a>)], Option<&'a Statement<'a>>),
    Switch(&'a Switch<'a>),
    Loop(&'a Loop<'a>),
    /// Also `break` and `continue`.
    Goto(LabelId),
    ComputedGoto(&'a Expr<'a>),
    Return(Option<&'a Expr<'a>>),
    Assembly(&'a Assembly<'a>),
}

pub struct Switch<'a> {
    pub value: Expr<'a>,
    pub body: Statement<'a>,
    pub cases: &'a [Case],
    pub default: Option<LabelId>,
    pub end: LabelId,
    /// It has a case for each enumerator of its value's type.
    pub covers_enum: bool,
}

#[derive(Clone, Copy)]
pub struct Case {
    pub first: i128,
    pub last: i128,
    pub label: LabelId,
}

pub struct Loop<'a> {
    pub condition: Option<Expr<'a>>,
    pub tests_first: bool,
    pub hints: sancc_options::LoopHints,
    pub step: Option<Expr<'a>>,
    pub body: Statement<'a>,
    pub next: LabelId,
    pub end: LabelId,
}

pub struct Assembly<'a> {
    pub template: &'a [TemplatePiece],
    pub is_volatile: bool,
    /// The outputs, then the inputs.
    pub operands: &'a [AssemblyOperand<'a>],
    pub clobbers: &'a [&'a str],
    pub labels: &'a [LabelId],
}

#[derive(Clone, Copy)]
pub enum TemplatePiece {
    Character(char),
    /// An index into the operands, with a modifier such as `k`.
    Operand(usize, Option<char>),
    Label(usize),
    UniqueNumber,
}

#[derive(Clone, Copy)]
pub struct AssemblyOperand<'a> {
    /// An lvalue for an output or for memory.
    pub value: Expr<'a>,
    pub place: OperandPlace<'a>,
    pub is_output: bool,
    /// An output whose old value the statement reads.
    pub is_read: bool,
    pub is_early_clobber: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OperandPlace<'a> {
    /// The IR's constraint: a class such as `r`, a register or a flag in braces, or two with a comma. Letters for the
    /// numbers that it may be instead come first.
    Register(&'a str),
    Memory,
    /// A symbol or a float's bits.
    Immediate,
    /// Wherever this output is.
    SameAs(usize),
}
