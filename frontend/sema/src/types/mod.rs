//! C types, interned. A typedef is a type of its own that shares the kind of what it names.

mod compatibility;
mod display;
mod layout;

pub use layout::MemberDeclaration;

use crate::LocalId;
use bitflags::bitflags;
use bumpalo::Bump;
use rustc_hash::FxHashMap;
use sancc_source::{Location, Symbol};

bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Qualifiers: u32 {
        const CONST = 1;
        const VOLATILE = 2;
        const RESTRICT = 4;
        const ATOMIC = 8;
    }
}

/// An index into `Types`, with the qualifiers in the low bits. Those of an array are also on its element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type(u32);

macro_rules! basic_types {
    ($($index:literal $name:ident $spelling:literal $kind:expr;)*) => {
        impl Type { $(pub const $name: Self = Self($index << 4);)* }
        const BASIC_TYPES: &[(&str, TypeKind)] = &[$(($spelling, $kind)),*];
    };
}

const fn integer(rank: Rank, bits: u8, is_signed: bool) -> TypeKind<'static> {
    TypeKind::Integer(Integer { rank, bits, is_signed })
}

basic_types! {
    0 ERROR "<error>" TypeKind::Error;
    1 VOID "void" TypeKind::Void;
    2 BOOL "_Bool" integer(Rank::Bool, 1, false);
    3 CHAR "char" integer(Rank::Char, 8, true);
    4 SIGNED_CHAR "signed char" integer(Rank::Char, 8, true);
    5 UNSIGNED_CHAR "unsigned char" integer(Rank::Char, 8, false);
    6 SHORT "short" integer(Rank::Short, 16, true);
    7 UNSIGNED_SHORT "unsigned short" integer(Rank::Short, 16, false);
    8 INT "int" integer(Rank::Int, 32, true);
    9 UNSIGNED "unsigned int" integer(Rank::Int, 32, false);
    10 LONG "long" integer(Rank::Long, 64, true);
    11 UNSIGNED_LONG "unsigned long" integer(Rank::Long, 64, false);
    12 LONG_LONG "long long" integer(Rank::LongLong, 64, true);
    13 UNSIGNED_LONG_LONG "unsigned long long" integer(Rank::LongLong, 64, false);
    14 INT128 "__int128" integer(Rank::Int128, 128, true);
    15 UNSIGNED_INT128 "unsigned __int128" integer(Rank::Int128, 128, false);
    16 FLOAT "float" TypeKind::Float(FloatKind::Single);
    17 DOUBLE "double" TypeKind::Float(FloatKind::Double);
    18 LONG_DOUBLE "long double" TypeKind::Float(FloatKind::Extended);
    19 FLOAT128 "__float128" TypeKind::Float(FloatKind::Quad);
    20 NULLPTR "nullptr_t" TypeKind::Nullptr;
    21 VOID_POINTER "void *" TypeKind::Pointer(Type::VOID);
}

impl Type {
    pub const SIZE: Self = Self::UNSIGNED_LONG;

    #[inline]
    pub fn index(self) -> usize {
        (self.0 >> 4) as usize
    }

    #[inline]
    pub fn qualifiers(self) -> Qualifiers {
        Qualifiers::from_bits_truncate(self.0)
    }

    #[inline]
    pub fn has(self, qualifier: Qualifiers) -> bool {
        self.0 & qualifier.bits() != 0
    }

    /// Drops the qualifiers. For a type that may be an array, use `Types::unqualified`.
    #[inline]
    pub fn bare(self) -> Self {
        Self(self.0 & !15)
    }

    pub fn without(self, qualifiers: Qualifiers) -> Self {
        Self(self.0 & !qualifiers.bits())
    }

    #[inline]
    fn with(self, qualifiers: Qualifiers) -> Self {
        Self(self.0 | qualifiers.bits())
    }

    #[inline]
    pub fn is_error(self) -> bool {
        self.index() == 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rank {
    BitPrecise,
    Bool,
    Char,
    Short,
    Int,
    Long,
    LongLong,
    Int128,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Integer {
    pub rank: Rank,
    pub bits: u8,
    pub is_signed: bool,
}

impl Integer {
    /// Reduces a number to this type's range.
    #[inline]
    pub fn wrap(self, value: i128) -> i128 {
        let unused = 128 - u32::from(self.bits);
        if self.is_signed { value << unused >> unused } else { ((value as u128) << unused >> unused) as i128 }
    }

    #[inline]
    pub fn size(self) -> u64 {
        u64::from(self.bits).div_ceil(8).next_power_of_two()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FloatKind {
    Single,
    Double,
    Extended,
    Quad,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Length {
    Fixed(u64),
    Unknown,
    /// Held by a hidden local, which is set where the declarator stands.
    Variable(LocalId),
    /// Variable, in a prototype.
    Unspecified,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FunctionType<'a> {
    pub result: Type,
    pub parameters: &'a [Type],
    pub is_variadic: bool,
    pub has_prototype: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TypeKind<'a> {
    /// Stands for a type that could not be worked out. An error has been reported.
    Error,
    Void,
    Integer(Integer),
    Float(FloatKind),
    Complex(Type),
    Pointer(Type),
    Nullptr,
    Array(Type, Length),
    Function(&'a FunctionType<'a>),
    Record(u32),
    Enum(u32),
    Vector(Type, u32),
}

#[derive(Clone, Copy, Default)]
pub struct Field {
    pub name: Symbol,
    pub ty: Type,
    pub location: Location,
    /// In bytes. For a bit-field, that of the bytes through which it is accessed.
    pub offset: u64,
    pub alignment: u32,
    pub bits: Option<BitField>,
}

#[derive(Clone, Copy)]
pub struct BitField {
    /// From the field's offset.
    pub shift: u8,
    pub width: u8,
    /// The bytes to access, none of which belongs to another memory location.
    pub size: u8,
}

#[derive(Default)]
pub struct Record<'a> {
    pub tag: Symbol,
    pub location: Location,
    pub is_union: bool,
    pub is_complete: bool,
    pub is_being_defined: bool,
    pub is_transparent: bool,
    pub may_alias: bool,
    pub has_const_member: bool,
    pub has_volatile_member: bool,
    pub holds_array: bool,
    pub size: u64,
    pub alignment: u32,
    pub fields: &'a [Field],
}

#[derive(Default)]
pub struct Enum {
    pub tag: Symbol,
    pub location: Location,
    pub underlying: Option<Type>,
    pub is_defined: bool,
    pub enumerators: Vec<(Symbol, i128)>,
}

#[derive(Clone, Copy)]
pub struct Typedef {
    /// Empty if this only carries attributes.
    pub name: Symbol,
    pub location: Location,
    pub base: Type,
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    kind: TypeKind<'a>,
    canonical: Type,
    /// From an attribute; 0 if there is none.
    alignment: u32,
    may_alias: bool,
    typedef: Option<Typedef>,
    /// The pointer to the unqualified type, once made.
    pointer: Type,
}

pub struct Types<'a> {
    arena: &'a Bump,
    entries: Vec<Entry<'a>>,
    interned: FxHashMap<TypeKind<'a>, Type>,
    /// Where each named member is, for the records that are too long to search.
    member_indices: FxHashMap<(u32, Symbol), usize>,
    pub records: Vec<Record<'a>>,
    pub enums: Vec<Enum>,
}

impl<'a> Types<'a> {
    pub fn new(arena: &'a Bump, unsigned_char: bool) -> Self {
        let mut types = Self {
            arena,
            entries: Vec::new(),
            interned: FxHashMap::default(),
            member_indices: FxHashMap::default(),
            records: Vec::new(),
            enums: Vec::new(),
        };
        for &(_, kind) in BASIC_TYPES {
            types.add(kind, None);
        }
        types.entries[Type::CHAR.index()].kind = integer(Rank::Char, 8, !unsigned_char);
        types.interned.insert(TypeKind::Pointer(Type::VOID), Type::VOID_POINTER);
        types
    }

    fn add(&mut self, kind: TypeKind<'a>, canonical: Option<Type>) -> Type {
        let ty = Type((self.entries.len() as u32) << 4);
        let canonical = canonical.unwrap_or(ty);
        self.entries.push(Entry {
            kind,
            canonical,
            alignment: 0,
            may_alias: false,
            typedef: None,
            pointer: Type::ERROR,
        });
        ty
    }

    /// The type of any kind but the basic ones.
    pub(crate) fn intern(&mut self, kind: TypeKind<'a>) -> Type {
        if let Some(&ty) = self.interned.get(&kind) {
            return ty;
        }
        let canonical_kind = match kind {
            TypeKind::Pointer(target) => TypeKind::Pointer(self.canonical(target)),
            TypeKind::Complex(element) => TypeKind::Complex(self.canonical(element)),
            TypeKind::Array(element, length) => TypeKind::Array(self.canonical(element), length),
            TypeKind::Function(function) => {
                let parameters =
                    self.arena.alloc_slice_fill_iter(function.parameters.iter().map(|&ty| self.canonical(ty)));
                TypeKind::Function(self.arena.alloc(FunctionType {
                    result: self.canonical(function.result),
                    parameters,
                    ..*function
                }))
            }
            _ => kind,
        };
        let canonical = (canonical_kind != kind).then(|| self.intern(canonical_kind).bare());
        let mut ty = self.add(kind, canonical);
        if let TypeKind::Array(element, _) = kind {
            ty = ty.with(element.qualifiers());
        }
        self.interned.insert(kind, ty);
        ty
    }

    pub(crate) fn typedef(&mut self, typedef: Typedef, alignment: u32, may_alias: bool) -> Type {
        if typedef.base.is_error() {
            return Type::ERROR;
        }
        let base = self.entries[typedef.base.index()];
        let ty = self.add(base.kind, Some(base.canonical));
        let entry = &mut self.entries[ty.index()];
        entry.typedef = Some(typedef);
        entry.alignment = if alignment == 0 { base.alignment } else { alignment };
        entry.may_alias = may_alias || base.may_alias;
        ty.with(typedef.base.qualifiers())
    }

    #[inline]
    pub(crate) fn pointer_to(&mut self, target: Type) -> Type {
        if target.is_error() {
            return Type::ERROR;
        }
        if target != target.bare() {
            return self.intern(TypeKind::Pointer(target));
        }
        if self.entries[target.index()].pointer.is_error() {
            self.entries[target.index()].pointer = self.intern(TypeKind::Pointer(target));
        }
        self.entries[target.index()].pointer
    }

    pub(crate) fn array_of(&mut self, element: Type, length: Length) -> Type {
        if element.is_error() { Type::ERROR } else { self.intern(TypeKind::Array(element, length)) }
    }

    pub(crate) fn function_of(
        &mut self,
        result: Type,
        parameters: &[Type],
        is_variadic: bool,
        has_prototype: bool,
    ) -> Type {
        let parameters = self.arena.alloc_slice_copy(parameters);
        self.intern(TypeKind::Function(self.arena.alloc(FunctionType {
            result,
            parameters,
            is_variadic,
            has_prototype,
        })))
    }

    #[inline]
    pub(crate) fn qualified(&mut self, ty: Type, qualifiers: Qualifiers) -> Type {
        if ty.qualifiers().contains(qualifiers) {
            return ty;
        }
        match self.kind(ty) {
            TypeKind::Array(element, length) => {
                let element = self.qualified(element, qualifiers);
                let array = self.array_of(element, length);
                match self.entries[ty.index()].alignment {
                    0 => array,
                    alignment => self.typedef(
                        Typedef { name: Symbol::EMPTY, location: Location::NONE, base: array },
                        alignment,
                        false,
                    ),
                }
            }
            TypeKind::Function(_) | TypeKind::Error => ty,
            _ => ty.with(qualifiers),
        }
    }

    pub(crate) fn unqualified(&mut self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Array(element, length) if ty != ty.bare() => {
                let element = self.unqualified(element);
                self.array_of(element, length)
            }
            _ => ty.bare(),
        }
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind<'a> {
        self.entries[ty.index()].kind
    }

    /// The type without typedefs. Types are the same if and only if these are equal.
    #[inline]
    pub fn canonical(&self, ty: Type) -> Type {
        self.entries[ty.index()].canonical.with(ty.qualifiers())
    }

    /// Whether the types are the same but for their outermost qualifiers.
    #[inline]
    pub fn same(&self, first: Type, second: Type) -> bool {
        self.entries[first.index()].canonical == self.entries[second.index()].canonical
    }

    pub fn typedef_of(&self, ty: Type) -> Option<Typedef> {
        self.entries[ty.index()].typedef
    }

    /// Looks through the typedefs that name the type itself, but not those of its parts.
    pub fn without_typedefs(&self, ty: Type) -> Type {
        self.typedef_of(ty).map_or(ty, |typedef| self.without_typedefs(typedef.base))
    }

    pub fn may_alias(&self, ty: Type) -> bool {
        self.entries[ty.index()].may_alias || self.record(ty).is_some_and(|record| record.may_alias)
    }

    /// Enumerations count, as their underlying type.
    #[inline]
    pub fn integer(&self, ty: Type) -> Option<Integer> {
        let ty = if let TypeKind::Enum(id) = self.kind(ty) { self.enums[id as usize].underlying? } else { ty };
        if let TypeKind::Integer(integer) = self.kind(ty) { Some(integer) } else { None }
    }

    #[inline]
    pub fn float(&self, ty: Type) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = self.kind(ty) { Some(kind) } else { None }
    }

    #[inline]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Pointer(target) = self.kind(ty) { Some(target) } else { None }
    }

    pub fn function(&self, ty: Type) -> Option<&'a FunctionType<'a>> {
        if let TypeKind::Function(function) = self.kind(ty) { Some(function) } else { None }
    }

    #[inline]
    pub fn record(&self, ty: Type) -> Option<&Record<'a>> {
        if let TypeKind::Record(id) = self.kind(ty) { Some(&self.records[id as usize]) } else { None }
    }

    #[inline]
    pub fn vector(&self, ty: Type) -> Option<(Type, u32)> {
        if let TypeKind::Vector(element, count) = self.kind(ty) { Some((element, count)) } else { None }
    }

    /// What an array, a vector or a complex number is made of; any other type itself.
    #[inline]
    pub fn element(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Array(element, _) | TypeKind::Vector(element, _) | TypeKind::Complex(element) => element,
            _ => ty,
        }
    }

    /// The element of an array of any number of dimensions.
    pub fn innermost_element(&self, mut ty: Type) -> Type {
        while let TypeKind::Array(element, _) = self.kind(ty) {
            ty = element;
        }
        ty
    }

    #[inline]
    pub fn is_integer(&self, ty: Type) -> bool {
        self.integer(ty).is_some()
    }

    #[inline]
    pub fn is_signed(&self, ty: Type) -> bool {
        self.integer(ty).is_some_and(|integer| integer.is_signed)
    }

    #[inline]
    pub fn is_bool(&self, ty: Type) -> bool {
        self.integer(ty).is_some_and(|integer| integer.rank == Rank::Bool)
    }

    #[inline]
    pub fn is_void(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Void)
    }

    #[inline]
    pub fn is_pointer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Pointer(_) | TypeKind::Nullptr)
    }

    #[inline]
    pub fn is_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array(..))
    }

    #[inline]
    pub fn is_complex(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Complex(_))
    }

    #[inline]
    pub fn is_real(&self, ty: Type) -> bool {
        self.is_integer(ty) || self.float(ty).is_some()
    }

    #[inline]
    pub fn is_arithmetic(&self, ty: Type) -> bool {
        self.is_real(ty) || self.is_complex(ty)
    }

    #[inline]
    pub fn is_scalar(&self, ty: Type) -> bool {
        self.is_arithmetic(ty) || self.is_pointer(ty)
    }

    pub fn is_complete(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Void | TypeKind::Array(_, Length::Unknown) => false,
            TypeKind::Record(id) => self.records[id as usize].is_complete,
            TypeKind::Enum(id) => self.enums[id as usize].underlying.is_some(),
            _ => true,
        }
    }

    pub fn has_variable_size(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Array(_, Length::Variable(_) | Length::Unspecified) => true,
            TypeKind::Array(element, _) => self.has_variable_size(element),
            _ => false,
        }
    }

    /// C17 6.7.6p3.
    pub fn is_variably_modified(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Array(_, Length::Variable(_) | Length::Unspecified) => true,
            TypeKind::Array(inner, _) | TypeKind::Pointer(inner) => self.is_variably_modified(inner),
            TypeKind::Function(function) => self.is_variably_modified(function.result),
            _ => false,
        }
    }

    /// The standard integer type of this width.
    pub fn integer_of(bits: u64, is_signed: bool) -> Option<Type> {
        let signed = match bits {
            8 => Type::SIGNED_CHAR,
            16 => Type::SHORT,
            32 => Type::INT,
            64 => Type::LONG,
            128 => Type::INT128,
            _ => return None,
        };
        Some(if is_signed { signed } else { Self::unsigned_twin(signed) })
    }

    /// Of a canonical, standard, signed type.
    pub(crate) fn unsigned_twin(signed: Type) -> Type {
        Type(signed.bare().0 + (1 << 4))
    }
}
