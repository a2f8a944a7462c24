//! The syntax tree of one external declaration. It lives in an arena that is reused for the next.

use sancc_preprocess::{Token, TokenKind};
use sancc_source::{Location, Symbol};

#[derive(Clone, Copy, Default)]
pub struct Name {
    /// Empty where the name was left out.
    pub symbol: Symbol,
    pub location: Location,
}

#[derive(Clone, Copy)]
pub struct Expr<'s> {
    pub kind: ExprKind<'s>,
    /// Of the operator, if there is one.
    pub location: Location,
    /// The index of that token among all tokens. Two may share a location, as a macro's argument can be used twice.
    pub position: u32,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'s> {
    Identifier(Symbol),
    Number(Symbol),
    Character(Symbol),
    /// Adjacent string literals.
    String(&'s [Token]),
    Boolean(bool),
    Nullptr,
    FunctionName(Symbol),
    Paren(&'s Expr<'s>),
    Unary(UnaryOperator, &'s Expr<'s>),
    Binary(BinaryOperator, &'s Expr<'s>, &'s Expr<'s>),
    /// With the operator of a compound assignment.
    Assign(Option<BinaryOperator>, &'s Expr<'s>, &'s Expr<'s>),
    Conditional(&'s Conditional<'s>),
    Call(&'s Call<'s>),
    Index(&'s Expr<'s>, &'s Expr<'s>),
    Member {
        base: &'s Expr<'s>,
        name: Name,
        is_arrow: bool,
    },
    Cast(&'s TypeName<'s>, &'s Expr<'s>),
    CompoundLiteral(&'s TypeName<'s>, &'s Initializer<'s>),
    Sizeof(Operand<'s>),
    Alignof(Operand<'s>),
    VectorElements(Operand<'s>),
    Generic(&'s Generic<'s>),
    Statements(&'s Block<'s>),
    LabelAddress(Name),
    VaArg(&'s Expr<'s>, &'s TypeName<'s>),
    Offsetof(&'s TypeName<'s>, &'s &'s [Designator<'s>]),
    TypesCompatible(&'s TypeName<'s>, &'s TypeName<'s>),
    Choose(&'s [Expr<'s>; 3]),
    ConvertVector(&'s Expr<'s>, &'s TypeName<'s>),
    BitCast(&'s TypeName<'s>, &'s Expr<'s>),
    /// `__builtin_available`: each platform's name and version.
    Available(&'s [[Expr<'s>; 2]]),
}

impl<'s> Expr<'s> {
    /// The location of the first token.
    pub fn start(&self) -> Location {
        self.leftmost().location
    }

    /// The part whose own token is the expression's first.
    pub fn leftmost(&self) -> &Self {
        use UnaryOperator::{PostDecrement, PostIncrement};
        let mut expression = self;
        loop {
            expression = match expression.kind {
                ExprKind::Binary(_, first, _)
                | ExprKind::Assign(_, first, _)
                | ExprKind::Index(first, _)
                | ExprKind::Member { base: first, .. }
                | ExprKind::Unary(PostIncrement | PostDecrement, first)
                | ExprKind::Call(Call { callee: first, .. })
                | ExprKind::Conditional(Conditional { condition: first, .. }) => first,
                _ => return expression,
            }
        }
    }

    pub fn without_parens(&self) -> &Self {
        let mut expression = self;
        while let ExprKind::Paren(inner) | ExprKind::Unary(UnaryOperator::Extension, inner) = expression.kind {
            expression = inner;
        }
        expression
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnaryOperator {
    Plus,
    Minus,
    Complement,
    Not,
    AddressOf,
    Dereference,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
    Real,
    Imaginary,
    Extension,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Xor,
    Or,
    LogicalAnd,
    LogicalOr,
    Comma,
}

impl BinaryOperator {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual | Self::Equal | Self::NotEqual)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }
}

#[derive(Clone, Copy)]
pub struct Conditional<'s> {
    pub condition: Expr<'s>,
    /// Absent in GNU's `a ?: b`.
    pub then: Option<Expr<'s>>,
    pub otherwise: Expr<'s>,
}

#[derive(Clone, Copy)]
pub struct Call<'s> {
    pub callee: Expr<'s>,
    pub arguments: &'s [Expr<'s>],
    pub close: Location,
}

/// What `sizeof`, `typeof`, `_Alignas` and their kin apply to.
#[derive(Clone, Copy)]
pub enum Operand<'s> {
    Type(&'s TypeName<'s>),
    Expression(&'s Expr<'s>),
}

#[derive(Clone, Copy)]
pub struct Generic<'s> {
    pub controlling: Operand<'s>,
    /// `default` has no type.
    pub associations: &'s [(Option<&'s TypeName<'s>>, Expr<'s>)],
}

#[derive(Clone, Copy)]
pub enum Initializer<'s> {
    Expression(Expr<'s>),
    List(Location, &'s [InitializerItem<'s>]),
    /// Only as an item: numbers between commas, each an item, perhaps with a `-`. Huge tables cost no nodes.
    Numbers(&'s [Token]),
}

impl Initializer<'_> {
    pub fn start(&self) -> Location {
        match self {
            Self::Expression(expression) => expression.start(),
            Self::List(location, _) => *location,
            Self::Numbers(tokens) => tokens[0].location,
        }
    }
}

#[derive(Clone, Copy)]
pub struct InitializerItem<'s> {
    pub designators: &'s [Designator<'s>],
    pub value: Initializer<'s>,
}

#[derive(Clone, Copy)]
pub enum Designator<'s> {
    Member(Name),
    /// With the last index of GNU's `[first ... last]`.
    Index(&'s Expr<'s>, Option<&'s Expr<'s>>),
}

#[derive(Clone, Copy)]
pub struct Attribute<'s> {
    /// The vendor in `[[vendor::name]]`, or the keyword `__declspec`.
    pub namespace: Symbol,
    pub name: Name,
    pub arguments: &'s [Expr<'s>],
    /// Its arguments are balanced tokens that make no expressions, as an unknown attribute's may be.
    pub is_garbled: bool,
    /// Written in double brackets.
    pub is_standard: bool,
    /// Of one that stands before the name in a declarator: how many derivations bind more tightly than it does.
    pub inner_derivations: u16,
    /// Of such a one: how many stars follow it directly, with only qualifiers and attributes between.
    pub stars_after: u16,
}

pub type Attributes<'s> = &'s [Attribute<'s>];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    pub is_atomic: bool,
    pub is_nonnull: bool,
    pub is_unaligned: bool,
    /// `__seg_fs` and `__seg_gs`.
    pub is_in_fs: bool,
    pub is_in_gs: bool,
}

impl Qualifiers {
    pub const NONE: Self = Self {
        is_const: false,
        is_volatile: false,
        is_restrict: false,
        is_atomic: false,
        is_nonnull: false,
        is_unaligned: false,
        is_in_fs: false,
        is_in_gs: false,
    };
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    None,
    Typedef,
    Extern,
    Static,
    Register,
}

#[derive(Clone, Copy, Default)]
pub enum BaseType<'s> {
    #[default]
    None,
    /// `void`, `int`, `double`, `__auto_type` and the like.
    Keyword(TokenKind),
    Typedef(Name),
    Record(&'s Record<'s>),
    Enum(&'s Enum<'s>),
    Typeof {
        operand: Operand<'s>,
        is_unqualified: bool,
    },
    Atomic(&'s TypeName<'s>),
    BitInt(&'s Expr<'s>),
    /// An error has been reported.
    Invalid,
}

#[derive(Clone, Copy, Default)]
pub struct Specifiers<'s> {
    pub location: Location,
    pub storage: Storage,
    pub is_auto: bool,
    pub is_thread_local: bool,
    pub is_constexpr: bool,
    pub is_inline: bool,
    pub is_noreturn: bool,
    pub is_extension: bool,
    pub qualifiers: Qualifiers,
    pub base: BaseType<'s>,
    /// Present after `signed` or `unsigned`.
    pub is_signed: Option<bool>,
    pub is_short: bool,
    pub longs: u8,
    pub is_complex: bool,
    pub alignments: &'s [Operand<'s>],
    pub attributes: Attributes<'s>,
}

impl Specifiers<'_> {
    #[inline]
    pub fn has_type(&self) -> bool {
        let has_modifier = self.is_signed.is_some() || self.is_short || self.longs > 0 || self.is_complex;
        has_modifier || !matches!(self.base, BaseType::None)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Record<'s> {
    pub is_union: bool,
    pub tag: Name,
    pub attributes: Attributes<'s>,
    /// The declaration's attributes that stand before the keyword.
    pub leading: Attributes<'s>,
    pub members: Option<&'s [Declaration<'s>]>,
    /// The index of the keyword among all tokens, for `#pragma pack`.
    pub position: u32,
    /// `struct tag;` and nothing else.
    pub stands_alone: bool,
}

#[derive(Clone, Copy)]
pub struct Enum<'s> {
    pub tag: Name,
    pub attributes: Attributes<'s>,
    pub underlying: Option<&'s Specifiers<'s>>,
    pub enumerators: Option<&'s [Enumerator<'s>]>,
}

#[derive(Clone, Copy)]
pub struct Enumerator<'s> {
    pub name: Name,
    pub attributes: Attributes<'s>,
    pub value: Option<Expr<'s>>,
}

#[derive(Clone, Copy, Default)]
pub struct Declarator<'s> {
    pub name: Name,
    /// From the name outwards: `*a[3]` is an array, then a pointer.
    pub derivations: &'s [Derivation<'s>],
    pub attributes: Attributes<'s>,
}

#[derive(Clone, Copy)]
pub enum Derivation<'s> {
    Pointer(Qualifiers),
    Array(&'s ArrayDeclarator<'s>),
    Function(&'s Parameters<'s>),
}

#[derive(Clone, Copy, Default)]
pub struct ArrayDeclarator<'s> {
    pub location: Location,
    pub length: Option<Expr<'s>>,
    pub qualifiers: Qualifiers,
    pub is_static: bool,
    pub is_star: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Parameters<'s> {
    pub location: Location,
    pub declarations: &'s [TypeName<'s>],
    pub is_variadic: bool,
    /// The identifier list of an old-style definition.
    pub names: &'s [Name],
}

/// A type name, or the declaration of a parameter.
#[derive(Clone, Copy)]
pub struct TypeName<'s> {
    pub specifiers: Specifiers<'s>,
    pub declarator: Declarator<'s>,
}

#[derive(Clone, Copy)]
pub struct InitDeclarator<'s> {
    pub declarator: Declarator<'s>,
    pub asm_label: Option<&'s Expr<'s>>,
    pub initializer: Option<&'s Initializer<'s>>,
    /// Of a bit-field.
    pub width: Option<&'s Expr<'s>>,
}

#[derive(Clone, Copy)]
pub enum Declaration<'s> {
    Names(&'s Specifiers<'s>, &'s [InitDeclarator<'s>]),
    StaticAssert {
        location: Location,
        condition: &'s Expr<'s>,
        message: Option<&'s Expr<'s>>,
    },
    /// A lone `;`.
    Empty(Location),
    /// The tokens that were skipped after a syntax error.
    Invalid(&'s [Token]),
}

#[derive(Clone, Copy)]
pub struct FunctionDefinition<'s> {
    pub specifiers: &'s Specifiers<'s>,
    pub declarator: Declarator<'s>,
    pub old_style_declarations: &'s [Declaration<'s>],
    pub body: Block<'s>,
}

#[derive(Clone, Copy)]
pub enum ExternalDeclaration<'s> {
    Declaration(Declaration<'s>),
    Function(&'s FunctionDefinition<'s>),
    Asm(Expr<'s>),
}

#[derive(Clone, Copy)]
pub struct Block<'s> {
    pub open: Location,
    pub close: Location,
    pub statements: &'s [Statement<'s>],
}

#[derive(Clone, Copy)]
pub struct Statement<'s> {
    pub kind: StatementKind<'s>,
    pub location: Location,
    /// The index of its first token among all tokens.
    pub position: u32,
}

/// Labels are statements of their own, so that a long run of them does not nest.
#[derive(Clone, Copy)]
pub enum StatementKind<'s> {
    Empty(Attributes<'s>),
    /// Attributes before any other statement.
    Attributed(Attributes<'s>, &'s Statement<'s>),
    Expression(Expr<'s>),
    Declaration(Declaration<'s>),
    Block(&'s Block<'s>),
    /// Labels and the statement that they mark, where the grammar has room for one statement.
    Labelled(&'s [Statement<'s>]),
    Label(Symbol, Attributes<'s>),
    LocalLabels(&'s [Name]),
    Case(&'s Expr<'s>, Option<&'s Expr<'s>>),
    Default,
    /// An `if` with all its `else if`s, and the last `else`.
    If(&'s [Branch<'s>], Option<&'s Statement<'s>>),
    Switch(&'s Branch<'s>),
    While(&'s Branch<'s>),
    DoWhile(&'s Branch<'s>),
    For(&'s For<'s>),
    Goto(Name),
    ComputedGoto(Expr<'s>),
    Break,
    Continue,
    Return(Option<Expr<'s>>),
    Asm(&'s Asm<'s>),
}

#[derive(Clone, Copy)]
pub struct Branch<'s> {
    pub condition: Expr<'s>,
    pub body: Statement<'s>,
}

#[derive(Clone, Copy)]
pub struct For<'s> {
    pub start: Statement<'s>,
    pub condition: Option<Expr<'s>>,
    pub step: Option<Expr<'s>>,
    pub body: Statement<'s>,
}

#[derive(Clone, Copy)]
pub struct Asm<'s> {
    pub template: Expr<'s>,
    pub is_volatile: bool,
    /// Without a colon, `%` has no meaning in the template.
    pub is_basic: bool,
    pub outputs: &'s [AsmOperand<'s>],
    pub inputs: &'s [AsmOperand<'s>],
    pub clobbers: &'s [Expr<'s>],
    pub labels: &'s [Name],
}

#[derive(Clone, Copy)]
pub struct AsmOperand<'s> {
    pub name: Symbol,
    pub constraint: Expr<'s>,
    pub value: Expr<'s>,
}
