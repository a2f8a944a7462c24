//! Compatible and composite types (C17 6.2.7), promotions and the usual arithmetic conversions (6.3.1).

use super::*;

/// The results for the pairs of function or record types met in one walk. Typedefs can lead to a pair by exponentially many paths.
type Known<T> = FxHashMap<(Type, Type), T>;

struct Comparison<'t, 'a> {
    types: &'t Types<'a>,
    known: Known<bool>,
    /// The types must be the same but for being defined twice.
    is_exact: bool,
    /// How many records' members are being compared. There, a type without a tag counts by its contents.
    depth: u32,
}

impl Comparison<'_, '_> {
    fn qualified(&mut self, first: Type, second: Type) -> bool {
        first.qualifiers() == second.qualifiers() && self.unqualified(first, second)
    }

    fn unqualified(&mut self, first: Type, second: Type) -> bool {
        let types = self.types;
        types.same(first, second)
            || match (types.kind(first), types.kind(second)) {
                (TypeKind::Error, _) | (_, TypeKind::Error) => true,
                (TypeKind::Record(_), TypeKind::Record(_)) if types.has_compatible_tags => self.records(first, second),
                (TypeKind::Enum(one), TypeKind::Enum(other)) if types.has_compatible_tags => {
                    let [one, other] = [one, other].map(|id| &types.enums[id as usize]);
                    let [ours, theirs] = [one, other].map(|it| FxHashMap::from_iter(it.enumerators.iter().copied()));
                    self.tags(one.tag, other.tag)
                        && one.is_defined
                        && one.underlying == other.underlying
                        && ours == theirs
                }
                (TypeKind::Array(_, one), TypeKind::Array(_, other)) if self.is_exact && one != other => false,
                (TypeKind::Enum(id), TypeKind::Integer(_)) if !self.is_exact => {
                    types.enums[id as usize].underlying.is_some_and(|ty| types.same(ty, second))
                }
                (TypeKind::Integer(_), TypeKind::Enum(_)) => self.unqualified(second, first),
                (TypeKind::Pointer(first), TypeKind::Pointer(second)) => self.qualified(first, second),
                (TypeKind::Array(_, Length::Fixed(first)), TypeKind::Array(_, Length::Fixed(second)))
                    if first != second =>
                {
                    false
                }
                (TypeKind::Array(first, _), TypeKind::Array(second, _)) => self.unqualified(first, second),
                (TypeKind::Function(one), TypeKind::Function(other)) => {
                    self.known.get(&(first, second)).copied().unwrap_or_else(|| {
                        // A transparent union can lead back to this pair.
                        self.known.insert((first, second), true);
                        let agree = self.functions(one, other);
                        self.known.insert((first, second), agree);
                        agree
                    })
                }
                _ => false,
            }
    }

    fn tags(&self, first: Symbol, second: Symbol) -> bool {
        first == second && (!first.is_empty() || self.depth > 0)
    }

    /// C23 6.2.7p1.
    fn records(&mut self, first: Type, second: Type) -> bool {
        let Some((one, other)) = self.types.record(first).zip(self.types.record(second)) else { return false };
        let shape = |it: &Record| (it.is_complete, it.is_union, it.size, it.alignment, it.fields.len());
        if !self.tags(one.tag, other.tag) || !one.is_complete || shape(one) != shape(other) {
            return false;
        }
        if let Some(&agree) = self.known.get(&(first, second)) {
            return agree;
        }
        // A member may point back to this pair.
        self.known.insert((first, second), true);
        let place = |it: &Field| (it.name, it.offset, it.alignment, it.bits.map(|bits| (bits.shift, bits.width)));
        self.depth += 1;
        let agree = one
            .fields
            .iter()
            .zip(other.fields)
            .all(|(one, other)| place(one) == place(other) && self.qualified(one.ty, other.ty));
        self.depth -= 1;
        self.known.insert((first, second), agree);
        agree
    }

    /// C17 6.7.6.3p15.
    fn functions(&mut self, first: &FunctionType, second: &FunctionType) -> bool {
        if first.abi != second.abi || !self.unqualified(first.result, second.result) {
            return false;
        }
        if first.has_prototype && second.has_prototype {
            let agree = |(&first, &second): (&Type, &Type)| {
                self.qualified(first, second)
                    || self.is_transparent_for(first, second)
                    || self.is_transparent_for(second, first)
            };
            return (first.is_variadic, first.parameters.len()) == (second.is_variadic, second.parameters.len())
                && first.parameters.iter().zip(second.parameters).all(agree);
        }
        let prototype = if first.has_prototype { first } else { second };
        !prototype.is_variadic
            && prototype.parameters.iter().all(|&ty| self.unqualified(ty, self.types.promoted_argument(ty)))
    }

    fn is_transparent_for(&mut self, union: Type, member: Type) -> bool {
        self.types.record(union).is_some_and(|record| {
            record.is_transparent && record.fields.iter().any(|field| self.unqualified(field.ty, member))
        })
    }
}

impl Types<'_> {
    #[inline]
    pub(crate) fn compatible(&self, first: Type, second: Type) -> bool {
        first.qualifiers() == second.qualifiers() && self.compatible_unqualified(first, second)
    }

    pub(crate) fn compatible_unqualified(&self, first: Type, second: Type) -> bool {
        self.same(first, second)
            || Comparison { types: self, known: Known::default(), is_exact: false, depth: 0 }.unqualified(first, second)
    }

    /// Whether a second definition of a tag says just what the first did (C23 6.7.3.4p1).
    pub(crate) fn repeats_definition(&self, first: Type, second: Type) -> bool {
        Comparison { types: self, known: Known::default(), is_exact: true, depth: 0 }.unqualified(first, second)
    }

    /// Of two compatible types. Where they say the same, it is spelled as the first.
    pub(crate) fn composite(&mut self, first: Type, second: Type) -> Type {
        self.compose(first, second, &mut Known::default())
    }

    fn compose(&mut self, first: Type, second: Type, known: &mut Known<Type>) -> Type {
        match (self.kind(first), self.kind(second)) {
            _ if self.same(first, second) => first,
            (TypeKind::Pointer(one), TypeKind::Pointer(other)) => {
                let target = self.compose(one, other, known);
                self.pointer_to(target).with(first.qualifiers())
            }
            (TypeKind::Array(one, length), TypeKind::Array(other, other_length)) => {
                let element = self.compose(one, other, known);
                let prefers_other = matches!((length, other_length), (Length::Unknown, _) | (_, Length::Fixed(_)));
                self.array_of(element, if prefers_other { other_length } else { length })
            }
            (TypeKind::Function(one), TypeKind::Function(other)) => {
                if let Some(&composite) = known.get(&(first, second)) {
                    return composite;
                }
                let result = self.compose(one.result, other.result, known);
                let model = if one.has_prototype { one } else { other };
                let mut parameters = model.parameters.to_vec();
                for (parameter, &other) in parameters.iter_mut().zip(other.parameters) {
                    *parameter = self.compose(*parameter, other, known);
                }
                let composite = self.function_of(result, &parameters, model.is_variadic, model.has_prototype);
                let composite = self.with_dropped_qualifiers(composite, model.dropped);
                let composite = self.with_abi(composite, model.abi);
                known.insert((first, second), composite);
                composite
            }
            _ => first,
        }
    }

    /// The integer promotions. An enumeration becomes its underlying type.
    #[inline]
    pub(crate) fn promoted(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Integer(Integer { rank: Rank::Bool | Rank::Char | Rank::Short, .. }) => Type::INT,
            TypeKind::Enum(id) => self.enums[id as usize].underlying.map_or(ty, |ty| self.promoted(ty)),
            TypeKind::Float(FloatKind::Half) if self.same(ty, Type::STORED_FLOAT16) => Type::FLOAT,
            _ => ty.bare(),
        }
    }

    pub(crate) fn promoted_argument(&self, ty: Type) -> Type {
        let ty = self.promoted(ty);
        if self.float(ty) == Some(FloatKind::Single) { Type::DOUBLE } else { ty }
    }

    /// The common type of two real types that have been promoted.
    pub(crate) fn common_real(&self, first: Type, second: Type) -> Type {
        if self.same(first, second) {
            return first;
        }
        let (Some(one), Some(other)) = (self.integer(first), self.integer(second)) else {
            let width = |ty: Type| self.wide_integer(ty).map(|wide| (wide.bits, !wide.is_signed));
            let rank = |ty: Type| (self.float(ty), self.same(ty, Type::LONG_DOUBLE), width(ty));
            return if rank(first) >= rank(second) { first } else { second };
        };
        let is_first_higher = (one.bits, one.rank, !one.is_signed) >= (other.bits, other.rank, !other.is_signed);
        let (high, higher, lower) = if is_first_higher { (first, one, other) } else { (second, other, one) };
        let needs_unsigned =
            higher.is_signed && !lower.is_signed && higher.bits == lower.bits && higher.rank >= Rank::Int;
        if needs_unsigned { Self::unsigned_twin(self.canonical(high)) } else { high }
    }
}
