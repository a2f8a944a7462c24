//! C types, interned. A typedef is a type of its own that shares the kind of what it names.

mod compatibility;
mod display;
mod layout;
mod mangling;
mod microsoft_layout;
mod queries;

pub use layout::{LayoutRules, MemberDeclaration};
pub use mangling::Mangler;

use crate::LocalId;
use bitflags::bitflags;
use bumpalo::Bump;
use rustc_hash::FxHashMap;
use sancc_options::{FlexibleArrays, LongDouble, TargetRecord};
use sancc_source::{Location, Symbol};
use std::cell::RefCell;

bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct Qualifiers: u32 {
        const CONST = 1;
        const VOLATILE = 2;
        const RESTRICT = 4;
        const ATOMIC = 8;
        /// The object's address counts from the base of this x86 segment.
        const FS = 16;
        const GS = 32;
    }
}

impl Qualifiers {
    pub const SEGMENT: Self = Self::FS.union(Self::GS);
}

const QUALIFIER_BITS: u32 = Qualifiers::all().bits().count_ones();

/// An index into `Types`, with the qualifiers in the low bits. Those of an array are also on its element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type(u32);

macro_rules! basic_types {
    ($($index:literal $name:ident $spelling:literal $kind:expr;)*) => {
        impl Type { $(pub const $name: Self = Self($index << QUALIFIER_BITS);)* }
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
    21 FLOAT16 "_Float16" TypeKind::Float(FloatKind::Half);
    22 BFLOAT16 "__bf16" TypeKind::Float(FloatKind::Brain);
    23 STORED_FLOAT16 "__fp16" TypeKind::Float(FloatKind::Half);
    24 VOID_POINTER "void *" TypeKind::Pointer(Type::VOID);
}

impl Type {
    pub const SIZE: Self = Self::UNSIGNED_LONG;

    #[inline]
    pub fn index(self) -> usize {
        (self.0 >> QUALIFIER_BITS) as usize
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
        Self(self.0 & !Qualifiers::all().bits())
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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct WideInteger {
    pub bits: u32,
    pub is_signed: bool,
}

impl WideInteger {
    pub const MOST_BITS: u32 = 1 << 23;

    /// Of 64 bits each. The bits of the last that lie beyond the width mean nothing.
    pub fn words(self) -> u64 {
        self.bits.div_ceil(64).into()
    }
}

/// A format. Two types may have the same one, as `double` and `long double` do on some targets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FloatKind {
    /// `__bf16`: the upper half of a `float`.
    Brain,
    Half,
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
    pub abi: sancc_options::Abi,
    pub dropped: DroppedQualifiers,
}

/// The qualifiers that C drops from a function's type, but that count when clang mangles it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct DroppedQualifiers {
    pub of_result: Qualifiers,
    /// A bit for each.
    pub atomic_parameters: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TypeKind<'a> {
    /// Stands for a type that could not be worked out. An error has been reported.
    Error,
    Void,
    Integer(Integer),
    /// A `_BitInt` of more than 128 bits, which lives in memory. `Types::integer` does not know it.
    WideInteger(WideInteger),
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
    /// By the attribute, on it or on its record.
    pub(crate) is_packed: bool,
    /// Of a flexible array: the member that holds its length.
    pub counted_by: Option<Symbol>,
}

impl Field {
    pub fn is_padding(&self) -> bool {
        self.bits.is_some() && self.name.is_empty()
    }
}

#[derive(Clone, Copy)]
pub struct BitField {
    /// From the field's offset.
    pub shift: u8,
    pub width: u32,
    /// The bytes to access, none of which belongs to another memory location.
    pub size: u32,
}

#[derive(Default)]
pub struct Record<'a> {
    pub tag: Symbol,
    /// Without a tag: the first name that the defining declaration gives to the type.
    pub typedef_name: Symbol,
    pub location: Location,
    pub is_union: bool,
    pub is_complete: bool,
    pub is_being_defined: bool,
    pub is_transparent: bool,
    pub may_alias: bool,
    /// A variable of this type need not be used.
    pub may_be_unused: bool,
    pub has_const_member: bool,
    pub has_volatile_member: bool,
    pub holds_array: bool,
    /// It has a flexible array, or a member that has one.
    pub(crate) has_flexible_member: bool,
    /// `preserve_access_index`.
    pub is_relocatable: bool,
    /// `preserve_static_offset`, which overrides that for all that lies within the record.
    pub has_static_offsets: bool,
    pub size: u64,
    pub alignment: u32,
    pub fields: &'a [Field],
}

#[derive(Default)]
pub struct Enum {
    pub tag: Symbol,
    /// As for a record.
    pub typedef_name: Symbol,
    pub location: Location,
    pub underlying: Option<Type>,
    pub is_defined: bool,
    /// A variable of this type need not be used.
    pub(crate) may_be_unused: bool,
    /// `flag_enum`, or `enum_extensibility(open)`: it has more values than its enumerators.
    pub(crate) is_open: bool,
    pub enumerators: Vec<(Symbol, i128)>,
}

#[derive(Clone, Copy, Default)]
pub struct Typedef {
    /// Empty if this only carries attributes.
    pub name: Symbol,
    pub location: Location,
    pub base: Type,
    /// A function that is declared with it does not return.
    pub is_noreturn: bool,
    /// It is `typeof` such a function, which only warnings may count on: `_Noreturn` is no part of a type.
    pub(crate) is_like_noreturn: bool,
    /// It stands for `_Nonnull`.
    pub is_nonnull: bool,
    /// It stands for `__unaligned`, which counts only behind a pointer.
    pub is_unaligned: bool,
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    kind: TypeKind<'a>,
    canonical: Type,
    /// From an attribute; 0 if there is none.
    alignment: u32,
    may_alias: bool,
    /// A vector that `ext_vector_type` made. It is the same type as the plain one, with more operations.
    is_extended: bool,
    is_variably_modified: bool,
    typedef: Option<Typedef>,
    /// How many pointers, arrays and functions lie inside each other in it.
    depth: u32,
    /// The pointer to the unqualified type, once made.
    pointer: Type,
}

pub struct Types<'a> {
    pub target: &'static TargetRecord,
    pub(crate) flexible_arrays: FlexibleArrays,
    pub(crate) largest_vector_alignment: u32,
    /// C23's rule: types with one tag and the same contents are compatible.
    pub(crate) has_compatible_tags: bool,
    pub(crate) arena: &'a Bump,
    entries: Vec<Entry<'a>>,
    interned: FxHashMap<TypeKind<'a>, Type>,
    extended_vectors: FxHashMap<Type, Type>,
    /// Where each named member is, for the records that are too long to search and have been looked into.
    member_indices: RefCell<FxHashMap<u32, FxHashMap<Symbol, usize>>>,
    pub records: Vec<Record<'a>>,
    pub enums: Vec<Enum>,
}

impl<'a> Types<'a> {
    pub fn new(arena: &'a Bump, target: &'static TargetRecord, unsigned_char: bool) -> Self {
        let mut types = Self {
            target,
            arena,
            entries: Vec::new(),
            flexible_arrays: FlexibleArrays::default(),
            largest_vector_alignment: u32::MAX,
            has_compatible_tags: false,
            interned: FxHashMap::default(),
            extended_vectors: FxHashMap::default(),
            member_indices: RefCell::default(),
            records: Vec::new(),
            enums: Vec::new(),
        };
        for &(_, kind) in BASIC_TYPES {
            types.add(kind, None);
        }
        types.entries[Type::CHAR.index()].kind = integer(Rank::Char, 8, !unsigned_char);
        types.entries[Type::LONG_DOUBLE.index()].kind = TypeKind::Float(match target.types.long_double {
            LongDouble::Double => FloatKind::Double,
            LongDouble::X87 => FloatKind::Extended,
        });
        types.entries[Type::VOID.index()].pointer = Type::VOID_POINTER;
        types
    }

    /// Makes room for the types that so many tokens of declarations make, so that none is copied.
    pub(crate) fn expect_tokens(&mut self, count: usize) {
        let count = count.min(1 << 20);
        self.entries.reserve(count / 12);
        self.records.reserve(count / 40);
    }

    /// The type of a new record or enumeration.
    pub(crate) fn tagged(&mut self, kind: TypeKind<'a>) -> Type {
        self.add(kind, None)
    }

    fn add(&mut self, kind: TypeKind<'a>, canonical: Option<Type>) -> Type {
        let ty = Type((self.entries.len() as u32) << QUALIFIER_BITS);
        let canonical = canonical.unwrap_or(ty);
        let depth = match kind {
            TypeKind::Pointer(inner) | TypeKind::Array(inner, _) => self.depth(inner) + 1,
            TypeKind::Function(function) => {
                function.parameters.iter().map(|&inner| self.depth(inner)).fold(self.depth(function.result), u32::max)
                    + 1
            }
            _ => 0,
        };
        let is_variably_modified = match kind {
            TypeKind::Array(_, Length::Variable(_) | Length::Unspecified) => true,
            TypeKind::Array(inner, _) | TypeKind::Pointer(inner) => self.is_variably_modified(inner),
            TypeKind::Function(function) => self.is_variably_modified(function.result),
            _ => false,
        };
        self.entries.push(Entry {
            kind,
            is_variably_modified,
            depth,
            canonical,
            alignment: 0,
            may_alias: false,
            is_extended: false,
            typedef: None,
            pointer: Type::ERROR,
        });
        ty
    }

    #[inline]
    pub(crate) fn depth(&self, ty: Type) -> u32 {
        self.entries[ty.index()].depth
    }

    /// The type of any kind but the basic ones, records, enumerations and pointers to unqualified types.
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
        let canonical = (canonical_kind != kind).then(|| match canonical_kind {
            TypeKind::Pointer(target) => self.pointer_to(target),
            _ => self.intern(canonical_kind).bare(),
        });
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
        entry.is_extended = base.is_extended;
        ty.with(typedef.base.qualifiers())
    }

    pub(crate) fn extended_vector(&mut self, lane: Type, count: u32) -> Type {
        let base = self.intern(TypeKind::Vector(self.canonical(lane).bare(), count));
        if !self.extended_vectors.contains_key(&base) {
            let ty = self.typedef(Typedef { base, ..Typedef::default() }, 0, false);
            self.entries[ty.index()].is_extended = true;
            self.extended_vectors.insert(base, ty);
        }
        self.extended_vectors[&base]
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
            self.add_pointer_to(target);
        }
        self.entries[target.index()].pointer
    }

    #[inline(never)]
    fn add_pointer_to(&mut self, target: Type) {
        let canonical = self.canonical(target);
        let canonical = (canonical != target).then(|| self.pointer_to(canonical));
        self.entries[target.index()].pointer = self.add(TypeKind::Pointer(target), canonical);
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
            abi: sancc_options::Abi::Usual,
            dropped: DroppedQualifiers::default(),
        })))
    }

    pub(crate) fn changed_function(&mut self, function: FunctionType<'a>) -> Type {
        self.intern(TypeKind::Function(self.arena.alloc(function)))
    }

    pub(crate) fn with_dropped_qualifiers(&mut self, ty: Type, dropped: DroppedQualifiers) -> Type {
        match self.function(ty) {
            Some(function) if function.dropped != dropped => {
                self.changed_function(FunctionType { dropped, ..*function })
            }
            _ => ty,
        }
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
                    alignment => self.typedef(Typedef { base: array, ..Typedef::default() }, alignment, false),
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
}
