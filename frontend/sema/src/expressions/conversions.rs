//! Implicit conversions and casts (C17 6.3, 6.5.4, 6.5.16.1).

use crate::*;
use sancc_options::VectorConversions;

/// Why a value is converted as if by assignment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Assignment,
    Initialization,
    Argument,
    Return,
}

/// The width of the bit-field that a value comes from.
pub(crate) fn bit_field_width(value: &Expr) -> Option<u32> {
    match value.kind {
        ExprKind::Member(_, field) => field.bits.map(|bits| bits.width),
        ExprKind::Load(inner) | ExprKind::Assign(inner, _) | ExprKind::Binary(BinaryOperator::Comma, _, inner) => {
            bit_field_width(inner)
        }
        ExprKind::Modify(modify) if !modify.yields_old_value => bit_field_width(&modify.target),
        _ => None,
    }
}

impl<'a> Sema<'_, 'a> {
    /// Converts a value in a way that is known to be allowed.
    #[inline]
    pub(crate) fn convert(&mut self, value: Expr<'a>, ty: Type) -> Expr<'a> {
        if self.unit.types.same(value.ty, ty) {
            Expr { ty: ty.bare(), ..value }
        } else {
            self.conversion(value, ty.bare(), true)
        }
    }

    fn conversion(&mut self, value: Expr<'a>, ty: Type, is_implicit: bool) -> Expr<'a> {
        let constant = match value.kind {
            _ if value.ty.is_error() || ty.is_error() => return Expr::invalid(value.location),
            // Compatible records have one layout.
            _ if self.unit.types.record(ty).is_some() => return Expr { ty, ..value },
            // Only literals and casts of them are folded, so that a folded node is an integer constant expression.
            ExprKind::Integer(bits)
                if self.unit.types.is_integer(value.ty) || self.unit.types.is_pointer(ty) && is_implicit =>
            {
                Some(Constant::Integer(bits.get()))
            }
            ExprKind::Float(bits) => Some(Constant::Float(bits.get() as u128)),
            _ => None,
        };
        let kind = match constant.and_then(|constant| self.unit.evaluator(false, false).convert(constant, value.ty, ty))
        {
            Some(Constant::Integer(number)) => ExprKind::Integer(Bits::new(number)),
            Some(Constant::Float(bits)) => ExprKind::Float(Bits::new(bits as i128)),
            _ => ExprKind::Convert { operand: self.keep(value), is_implicit },
        };
        Expr { kind, ty, location: value.location }
    }

    /// The integer promotions, under which a narrow bit-field becomes an `int` (C17 6.3.1.1p2).
    #[inline]
    pub(crate) fn promoted_type(&self, value: &Expr) -> Type {
        let integer = self.unit.types.integer(value.ty).filter(|integer| integer.rank >= Rank::Int);
        match integer.and_then(|integer| Some((bit_field_width(value)?, integer.is_signed))) {
            Some((..32, _) | (32, true)) => Type::INT,
            Some((32, false)) => Type::UNSIGNED,
            _ => self.unit.types.promoted(value.ty),
        }
    }

    #[inline]
    pub(crate) fn promote(&mut self, value: Expr<'a>) -> Expr<'a> {
        self.convert(value, self.promoted_type(&value))
    }

    /// For a count or a length, which only a smaller number makes sense for.
    pub(crate) fn at_most_128_bits(&mut self, value: Expr<'a>) -> Expr<'a> {
        if self.unit.types.wide_integer(value.ty).is_some() { self.saturated(value) } else { value }
    }

    /// The nearest `__int128` to a wide integer.
    pub(crate) fn saturated(&mut self, value: Expr<'a>) -> Expr<'a> {
        let (location, is_signed) = (value.location, self.unit.types.is_signed(value.ty));
        if let Some(number) = self.unit.evaluator(false, false).integer(&value) {
            return Expr::integer(number, Type::INT128, location);
        }
        let bound = Expr { kind: ExprKind::Bound, ..value };
        let mut result = self.cast(bound, Type::INT128, location);
        let limits = [(BinaryOperator::Greater, i128::MAX), (BinaryOperator::Less, i128::MIN)];
        for (operator, limit) in limits.into_iter().take(1 + usize::from(is_signed)) {
            let limit = Expr::integer(limit, Type::INT128, location);
            let parts = [self.binary(operator, bound, limit, location), limit, result];
            result.kind = ExprKind::Conditional(self.keep(parts));
        }
        Expr { kind: ExprKind::Bind(self.keep(value), self.keep(result)), ..result }
    }

    /// C17 6.3.1.8. A real floating operand stays real beside a complex one. Also gives the type of the result.
    pub(crate) fn balance(&mut self, left: Expr<'a>, right: Expr<'a>) -> (Expr<'a>, Expr<'a>, Type) {
        let types = &self.unit.types;
        let (first, second) = (self.promoted_type(&left), self.promoted_type(&right));
        let real = types.common_real(types.element(first), types.element(second));
        // A typedef's alignment is the result's only if it is both operands'.
        let is_realigned = first != second && types.alignment(real) != types.alignment(types.canonical(real));
        let real = if is_realigned { types.canonical(real) } else { real };
        if !types.is_complex(first) && !types.is_complex(second) {
            return (self.convert(left, real), self.convert(right, real), real);
        }
        if types.wide_integer(real).is_some() {
            let invalid = self.invalid(left.location, "a complex '_BitInt' is not supported");
            return (invalid, invalid, Type::ERROR);
        }
        let complex = self.unit.types.intern(TypeKind::Complex(real));
        let target =
            |ty: Type| if self.unit.types.is_complex(ty) || self.unit.types.is_integer(real) { complex } else { real };
        let (first, second) = (target(first), target(second));
        (self.convert(left, first), self.convert(right, second), complex)
    }

    /// C17 6.3.2.3p3.
    pub(crate) fn is_null_constant(&self, value: &Expr) -> bool {
        let types = &self.unit.types;
        types.same(value.ty, Type::NULLPTR)
            || (value.as_integer() == Some(0)
                && (types.is_integer(value.ty) || types.same(value.ty, Type::VOID_POINTER)))
    }

    /// Checks the controlling expression of a statement or an operator.
    pub(crate) fn require_scalar(&mut self, value: Expr<'a>, location: Location) -> Expr<'a> {
        if self.unit.types.is_scalar(value.ty) {
            value
        } else {
            self.invalid(location, format!("an expression of scalar type is required, not {}", self.show(value.ty)))
        }
    }

    pub(crate) fn reinterpret(&mut self, value: Expr<'a>, ty: Type) -> Expr<'a> {
        if self.unit.types.same(value.ty, ty) {
            Expr { ty, ..value }
        } else {
            Expr { kind: ExprKind::Reinterpret(self.keep(value)), ty, ..value }
        }
    }

    /// A vector with the number in each lane.
    pub(crate) fn splat(&mut self, number: Expr<'a>, ty: Type) -> Expr<'a> {
        let lane = self.convert(number, self.unit.types.element(ty));
        Expr { kind: ExprKind::Convert { operand: self.keep(lane), is_implicit: true }, ty, ..number }
    }

    /// Whether the bits of one vector are taken as another without a cast.
    pub(crate) fn stands_for_vector(&self, from: Type, to: Type, location: Location) -> bool {
        let (types, sources) = (&self.unit.types, &self.context.sources);
        let Some((one, other)) = types.vector(from).zip(types.vector(to)) else { return false };
        let is_allowed = match self.language.vector_conversions {
            VectorConversions::All => true,
            VectorConversions::Integer => types.is_integer(one.0) && types.is_integer(other.0),
            VectorConversions::None => false,
        };
        // The built-in headers count on it.
        let is_in_header = || sources.is_in_system_header(location) || sources.is_in_system_macro(location);
        let are_extended = types.is_extended_vector(from) && types.is_extended_vector(to);
        one == other || (types.size(from) == types.size(to) && !are_extended && (is_allowed || is_in_header()))
    }

    fn union_from(&mut self, value: Expr<'a>, ty: Type, field: &Field) -> Expr<'a> {
        let entries =
            self.keep_all(&[Entry { offset: 0, value: EntryValue::Expression(self.keep(value), field.bits) }]);
        let object = self.unnamed_object(
            ty,
            self.keep(Initializer { entries, is_total: false, flexible_size: 0 }),
            value.location,
        );
        self.rvalue(object)
    }

    #[inline]
    pub(crate) fn convert_for(&mut self, purpose: Purpose, value: Expr<'a>, ty: Type, location: Location) -> Expr<'a> {
        if self.unit.types.same(value.ty, ty) && !self.unit.types.is_void(ty) {
            Expr { ty: ty.bare(), ..value }
        } else {
            self.convert_changing(purpose, value, ty.bare(), location)
        }
    }

    fn convert_changing(&mut self, purpose: Purpose, value: Expr<'a>, ty: Type, location: Location) -> Expr<'a> {
        let value = self.overload_for_type(value, ty);
        let (types, from) = (&self.unit.types, value.ty);
        let complaint = match (types.pointee(ty), types.pointee(from)) {
            _ if from.is_error() || ty.is_error() => return Expr::invalid(location),
            _ if types.is_arithmetic(ty) && types.is_arithmetic(from) => None,
            _ if (types.is_pointer(ty) && self.is_null_constant(&value))
                || (types.is_bool(ty) && types.is_pointer(from)) =>
            {
                None
            }
            _ if types.record(ty).is_some() && types.compatible_unqualified(ty, from) => None,
            (Some(to), Some(target)) if (to.qualifiers() ^ target.qualifiers()).intersects(Qualifiers::SEGMENT) => {
                return self.invalid(location, format!("{} changes address space", self.describe(purpose, from, ty)));
            }
            (Some(to), Some(from)) => self.pointer_mismatch(to, from),
            (Some(_), None) if types.is_integer(from) => {
                Some((Warning::IntConversion, "incompatible integer to pointer conversion"))
            }
            (None, Some(_)) if types.is_integer(ty) => {
                Some((Warning::IntConversion, "incompatible pointer to integer conversion"))
            }
            _ if types.is_extended_vector(ty) && types.is_real(from) => return self.splat(value, ty),
            _ if self.stands_for_vector(from, ty, location) => {
                return self.reinterpret(value, ty);
            }
            _ => {
                let members = types
                    .record(ty)
                    .filter(|record| record.is_transparent && purpose == Purpose::Argument)
                    .map_or(&[][..], |record| record.fields);
                let accepts = |field: &&Field| match (types.pointee(field.ty), types.pointee(from)) {
                    (Some(to), Some(from)) => {
                        self.pointer_mismatch(to, from).is_none_or(|it| it.0 == Warning::Pedantic)
                    }
                    (Some(_), None) => self.is_null_constant(&value),
                    _ => types.is_arithmetic(field.ty) && types.is_arithmetic(from),
                };
                let Some(field) = members.iter().find(accepts) else {
                    return self.invalid(location, format!("incompatible types {}", self.describe(purpose, from, ty)));
                };
                let value = self.convert(value, field.ty);
                return self.union_from(value, ty, field);
            }
        };
        if let Some((warning, text)) = complaint
            && self.context.warns(warning, location)
        {
            self.warn(warning, location, format!("{text} {}", self.describe(purpose, from, ty)));
        }
        self.conversion(value, ty, true)
    }

    fn describe(&self, purpose: Purpose, from: Type, to: Type) -> String {
        let (from, to) = (self.show(from), self.show(to));
        match purpose {
            Purpose::Assignment => format!("assigning to {to} from {from}"),
            Purpose::Initialization => format!("initializing {to} with an expression of type {from}"),
            Purpose::Argument => format!("passing {from} to parameter of type {to}"),
            Purpose::Return => format!("returning {from} from a function with result type {to}"),
        }
    }

    /// What is wrong with converting between pointers to these types.
    fn pointer_mismatch(&self, to: Type, from: Type) -> Option<(Warning, &'static str)> {
        let types = &self.unit.types;
        if types.is_void(to) || types.is_void(from) || types.compatible_unqualified(to, from) {
            if (types.function(to).is_some() || types.function(from).is_some())
                && types.is_void(to) != types.is_void(from)
            {
                return (self.extensions == 0)
                    .then_some((Warning::Pedantic, "a function pointer meets a void pointer"));
            }
            let discards = !(to.qualifiers() | Qualifiers::ATOMIC).contains(from.qualifiers());
            return discards.then_some((Warning::DiscardsQualifiers, "conversion discards qualifiers"));
        }
        let (mut inner_to, mut inner_from) = (to, from);
        while let Some(inner) = types.pointee(inner_to).zip(types.pointee(inner_from)) {
            (inner_to, inner_from) = inner;
        }
        Some(match (types.integer(to), types.integer(from)) {
            _ if inner_to != to && types.same(inner_to, inner_from) => {
                (Warning::DiscardsQualifiers, "the qualifiers of nested pointers differ")
            }
            (Some(to), Some(from))
                if to.rank == from.rank && (to.is_signed != from.is_signed || to.rank == Rank::Char) =>
            {
                (Warning::PointerSign, "pointers to integers of different sign")
            }
            _ if types.function(to).is_some() && types.function(from).is_some() => {
                (Warning::IncompatibleFunctionPointerTypes, "incompatible function pointer types")
            }
            _ => (Warning::IncompatiblePointerTypes, "incompatible pointer types"),
        })
    }

    pub(crate) fn cast(&mut self, value: Expr<'a>, ty: Type, location: Location) -> Expr<'a> {
        let value = self.overload_for_type(value, ty);
        let (types, from, ty) = (&self.unit.types, value.ty, ty.bare());
        let is_bits = |ty: Type| types.vector(ty).is_some() || types.is_integer(ty);
        let is_address_like = |ty: Type| types.is_pointer(ty) || types.is_integer(ty);
        let member = types
            .record(ty)
            .filter(|record| record.is_union)
            .and_then(|record| record.fields.iter().find(|field| types.compatible_unqualified(field.ty, from)));
        if types.is_extended_vector(ty) && types.is_real(from) {
            return self.splat(value, ty);
        } else if (types.vector(ty).is_some() || types.vector(from).is_some())
            && is_bits(ty)
            && is_bits(from)
            && types.size(ty) == types.size(from)
        {
            return self.reinterpret(value, ty);
        } else if types.record(ty).is_some() && types.compatible_unqualified(ty, from) {
            self.extension(Warning::Pedantic, location, "a cast to a struct or union is an extension");
            return Expr { ty, ..value };
        } else if let Some(field) = member {
            self.extension(Warning::GnuUnionCast, location, "a cast to a union is a GNU extension");
            return self.union_from(value, ty, field);
        } else if !(types.is_void(ty)
            || (types.is_arithmetic(ty) && types.is_arithmetic(from))
            || (is_address_like(ty) && is_address_like(from)))
        {
            return self.invalid(location, format!("cannot cast from {} to {}", self.show(from), self.show(ty)));
        } else if types.is_pointer(from) && !types.is_bool(ty) && !types.is_void(ty) && types.size(ty) < 8 {
            let warning = match (types.pointee(from).is_some_and(|target| types.is_void(target)), types.kind(ty)) {
                (true, TypeKind::Enum(_)) => Warning::VoidPointerToEnumCast,
                (false, TypeKind::Enum(_)) => Warning::PointerToEnumCast,
                (true, _) => Warning::VoidPointerToIntCast,
                (false, _) => Warning::PointerToIntCast,
            };
            self.warn(
                warning,
                location,
                format!("cast to smaller integer type {} from {}", self.show(ty), self.show(from)),
            );
        } else if types.is_pointer(ty)
            && matches!(types.kind(from), TypeKind::Integer(it) if (2..64).contains(&it.bits))
            && self.unit.evaluate(&value).is_none()
        {
            let is_to_void = types.pointee(ty).is_some_and(|target| types.is_void(target));
            self.warn(
                if is_to_void { Warning::IntToVoidPointerCast } else { Warning::IntToPointerCast },
                location,
                format!("cast to {} from smaller integer type {}", self.show(ty), self.show(from)),
            );
        }
        Expr { location, ..self.conversion(value, ty, false) }
    }
}
