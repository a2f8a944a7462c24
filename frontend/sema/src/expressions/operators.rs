//! Unary, binary, conditional and assignment operators (C17 6.5.3 to 6.5.17).

use super::Purpose;
use super::conversions::bit_field_width;
use crate::constant::fold_integers;
use crate::*;
use BinaryOperator as Op;
use syntax::UnaryOperator as Unary;

impl<'a> Sema<'_, 'a> {
    pub(crate) fn unary(&mut self, operator: Unary, syntax: &syntax::Expr, location: Location) -> Expr<'a> {
        let is_extension = u32::from(operator == Unary::Extension);
        self.extensions += is_extension;
        if operator == Unary::AddressOf {
            self.addressed = syntax.without_parens().location;
        }
        let operand = self.expression(syntax);
        self.extensions -= is_extension;
        let value = match operator {
            Unary::Extension => return operand,
            Unary::AddressOf => return self.address_of(operand, location),
            Unary::PreIncrement | Unary::PostIncrement => {
                return self.modify(Op::Add, operand, None, operator == Unary::PostIncrement, location);
            }
            Unary::PreDecrement | Unary::PostDecrement => {
                return self.modify(Op::Subtract, operand, None, operator == Unary::PostDecrement, location);
            }
            Unary::Real | Unary::Imaginary if self.unit.types.is_complex(operand.ty) => {
                let ty = self
                    .unit
                    .types
                    .qualified(self.unit.types.element(operand.ty), operand.ty.qualifiers() - Qualifiers::ATOMIC);
                return Expr { kind: ExprKind::Part(self.keep(operand), operator == Unary::Imaginary), ty, location };
            }
            Unary::Real if self.unit.types.is_real(operand.ty) => return operand,
            _ => self.rvalue(operand),
        };
        let types = &self.unit.types;
        let is_number = types.is_arithmetic(value.ty) || types.vector(value.ty).is_some();
        let kind = match operator {
            Unary::Dereference => {
                if types.pointee(value.ty).is_some_and(|target| types.is_void(target))
                    && self.addressed != location
                    && self.unevaluated == 0
                {
                    self.extension(Warning::VoidPtrDereference, location, "a pointer to void is dereferenced");
                }
                return self.dereference(value, location);
            }
            Unary::Not if types.is_scalar(value.ty) => {
                return match value.as_integer().filter(|_| types.is_integer(value.ty)) {
                    Some(number) => Expr::integer((number == 0).into(), Type::INT, location),
                    None => Expr { kind: ExprKind::Not(self.keep(value)), ty: Type::INT, location },
                };
            }
            Unary::Not if types.is_extended_vector(value.ty) => {
                return self.binary(Op::Equal, value, Expr::integer(0, Type::INT, location), location);
            }
            Unary::Imaginary if types.is_real(value.ty) => {
                let zero = self.convert(Expr::integer(0, Type::INT, location), value.ty);
                return self.binary(Op::Comma, value, zero, location);
            }
            Unary::Plus if is_number => return self.promote(value),
            Unary::Minus if is_number => ExprKind::Negate,
            Unary::Complement
                if is_number && (types.is_complex(value.ty) || types.is_integer(types.element(value.ty))) =>
            {
                ExprKind::Complement
            }
            _ => {
                return self
                    .invalid(location, format!("invalid argument type {} to unary expression", self.show(value.ty)));
            }
        };
        let value = self.promote(value);
        let folded = match (value.kind, self.unit.types.integer(value.ty), self.unit.types.float(value.ty)) {
            (ExprKind::Integer(bits), Some(integer), _) if operator == Unary::Complement => {
                Some(ExprKind::Integer(Bits::new(integer.wrap(!bits.get()))))
            }
            (ExprKind::Integer(bits), Some(integer), _) => fold_integers(Op::Subtract, integer, 0, bits.get())
                .filter(|it| !it.1)
                .map(|it| ExprKind::Integer(Bits::new(it.0))),
            (ExprKind::Float(bits), _, Some(format)) => {
                Some(ExprKind::Float(Bits::new(bits.get() ^ format.sign_bit() as i128)))
            }
            _ => None,
        };
        Expr { kind: folded.unwrap_or_else(|| kind(self.keep(value))), ty: value.ty, location }
    }

    pub(crate) fn binary_expression(
        &mut self,
        operator: Op,
        left: &syntax::Expr,
        right: &syntax::Expr,
        location: Location,
    ) -> Expr<'a> {
        let first = self.value(left);
        let is_logical = matches!(operator, Op::LogicalAnd | Op::LogicalOr);
        let is_decided =
            is_logical && first.as_integer().is_some_and(|value| (value != 0) == (operator == Op::LogicalOr));
        let second = self.unevaluated_if(is_decided, |sema| sema.value(right));
        if is_logical {
            self.note_if_constant(left, &first);
            self.note_if_constant(right, &second);
        }
        self.binary(operator, first, second, location)
    }

    #[inline]
    fn operation(&mut self, operator: Op, left: Expr<'a>, right: Expr<'a>, ty: Type, location: Location) -> Expr<'a> {
        if let (Some(first), Some(second), Some(integer)) =
            (left.as_integer(), right.as_integer(), self.unit.types.integer(left.ty))
            && self.unit.types.is_integer(right.ty)
            && let Some((value, false)) = fold_integers(operator, integer, first, second)
        {
            return Expr::integer(value, ty, location);
        }
        Expr { kind: ExprKind::Binary(operator, self.keep(left), self.keep(right)), ty, location }
    }

    #[inline(never)]
    pub(crate) fn binary(&mut self, operator: Op, left: Expr<'a>, right: Expr<'a>, location: Location) -> Expr<'a> {
        let types = &self.unit.types;
        let needs_integers = matches!(operator, Op::Remainder | Op::And | Op::Or | Op::Xor) || operator.is_shift();
        let suits = |ty: Type| match operator {
            _ if needs_integers => types.is_integer(ty),
            Op::Less | Op::Greater | Op::LessEqual | Op::GreaterEqual => types.is_real(ty),
            _ => types.is_arithmetic(ty),
        };
        let result = match operator {
            _ if left.ty.is_error() || right.ty.is_error() => Some(Expr::invalid(location)),
            Op::Comma => Some(self.operation(operator, left, right, right.ty, location)),
            Op::LogicalAnd | Op::LogicalOr
                if types.is_extended_vector(left.ty) || types.is_extended_vector(right.ty) =>
            {
                self.logical_lanes(operator, left, right, location)
            }
            Op::LogicalAnd | Op::LogicalOr => (types.is_scalar(left.ty) && types.is_scalar(right.ty))
                .then(|| self.operation(operator, left, right, Type::INT, location)),
            _ if suits(left.ty) && suits(right.ty) => {
                let (left, right, ty) = if operator.is_shift() {
                    let count = self.at_most_128_bits(right);
                    (self.promote(left), self.promote(count), self.promoted_type(&left))
                } else {
                    self.balance(left, right)
                };
                Some(self.operation(
                    operator,
                    left,
                    right,
                    if operator.is_comparison() { Type::INT } else { ty },
                    location,
                ))
            }
            _ if types.vector(left.ty).is_some() || types.vector(right.ty).is_some() => {
                self.vector_operation(operator, left, right, needs_integers, location)
            }
            _ => self.pointer_operation(operator, left, right, location),
        };
        result.unwrap_or_else(|| {
            self.invalid(
                location,
                format!("invalid operands to binary expression ({} and {})", self.show(left.ty), self.show(right.ty)),
            )
        })
    }

    fn vector_operation(
        &mut self,
        operator: Op,
        left: Expr<'a>,
        right: Expr<'a>,
        needs_integers: bool,
        location: Location,
    ) -> Option<Expr<'a>> {
        let types = &self.unit.types;
        let is_left_chosen = types.is_extended_vector(left.ty) || !types.is_extended_vector(right.ty);
        let vector = if types.vector(left.ty).is_some() && is_left_chosen { left.ty } else { right.ty };
        let (lane, count) =
            self.unit.types.vector(vector).filter(|it| !needs_integers || self.unit.types.is_integer(it.0))?;
        let mut widen = |operand: Expr<'a>| {
            let types = &self.unit.types;
            if let Some((own, own_count)) = types.vector(operand.ty) {
                // The counts of a shift may be any integers, one for each lane.
                if operator.is_shift() && own != lane && own_count == count && types.is_integer(own) {
                    let kind = ExprKind::Convert { operand: self.keep(operand), is_implicit: true };
                    return Some(Expr { kind, ty: vector, location });
                }
                return self.stands_for_vector(operand.ty, vector, location).then(|| self.reinterpret(operand, vector));
            }
            (types.is_integer(operand.ty) || (types.is_real(operand.ty) && !types.is_integer(lane)))
                .then(|| self.splat(operand, vector))
        };
        let (left, right, types) = (widen(left)?, widen(right)?, &self.unit.types);
        let ty = if operator.is_comparison() {
            let is_extended = types.is_extended_vector(vector);
            let truth = match types.size(lane) {
                1 => Type::CHAR,
                8 if !is_extended => Type::LONG_LONG,
                size => Types::integer_of(8 * size, true)?,
            };
            let types = &mut self.unit.types;
            if is_extended { types.extended_vector(truth, count) } else { types.intern(TypeKind::Vector(truth, count)) }
        } else {
            vector
        };
        Some(self.operation(operator, left, right, ty, location))
    }

    fn require_sized_target(&mut self, pointer: Type, location: Location) -> bool {
        let (types, target) = (&self.unit.types, self.unit.types.pointee(pointer).unwrap_or(Type::ERROR));
        if types.is_void(target) || types.function(target).is_some() {
            self.extension(
                Warning::PointerArithmetic,
                location,
                "arithmetic on a pointer to void or a function is a GNU extension",
            );
        } else if !types.is_complete(target) {
            self.error(location, format!("arithmetic on a pointer to an incomplete type {}", self.show(target)));
            return false;
        }
        true
    }

    pub(crate) fn pointer_add(
        &mut self,
        pointer: Expr<'a>,
        index: Expr<'a>,
        subtracts: bool,
        location: Location,
    ) -> Expr<'a> {
        if !self.require_sized_target(pointer.ty, location) {
            return Expr::invalid(location);
        }
        let index = self.convert(index, if self.unit.types.is_signed(index.ty) { Type::LONG } else { Type::SIZE });
        Expr {
            kind: ExprKind::PointerAdd { pointer: self.keep(pointer), index: self.keep(index), subtracts },
            ty: pointer.ty,
            location,
        }
    }

    fn pointer_operation(
        &mut self,
        operator: Op,
        left: Expr<'a>,
        right: Expr<'a>,
        location: Location,
    ) -> Option<Expr<'a>> {
        let types = &self.unit.types;
        let is_comparable = |ty: Type| types.is_pointer(ty) || types.is_integer(ty);
        Some(match (operator, types.pointee(left.ty), types.pointee(right.ty)) {
            (Op::Add | Op::Subtract, Some(_), None) if types.is_integer(right.ty) => {
                self.pointer_add(left, right, operator == Op::Subtract, location)
            }
            (Op::Add, None, Some(_)) if types.is_integer(left.ty) => self.pointer_add(right, left, false, location),
            (Op::Subtract, Some(first), Some(second)) if types.compatible_unqualified(first, second) => {
                self.require_sized_target(left.ty, location);
                Expr { kind: ExprKind::PointerDifference(self.keep(left), self.keep(right)), ty: Type::LONG, location }
            }
            _ if operator.is_comparison() && is_comparable(left.ty) && is_comparable(right.ty) => {
                let ty = if types.is_pointer(left.ty) { left.ty } else { right.ty };
                let complaint = self.pointer_comparison_complaint(operator, &left, &right);
                if let Some((warning, text)) = complaint.filter(|it| {
                    self.context.diagnostics.may_warn(it.0) && (it.0 != Warning::Pedantic || self.extensions == 0)
                }) {
                    self.warn(
                        warning,
                        location,
                        format!("{text} ({} and {})", self.show(left.ty), self.show(right.ty)),
                    );
                }
                let (left, right) = (self.convert(left, ty), self.convert(right, ty));
                self.operation(operator, left, right, Type::INT, location)
            }
            _ => return None,
        })
    }

    /// C17 6.5.8p2 and 6.5.9p2.
    #[inline]
    fn pointer_comparison_complaint(&self, operator: Op, left: &Expr, right: &Expr) -> Option<(Warning, &'static str)> {
        let (types, is_ordered) = (&self.unit.types, !matches!(operator, Op::Equal | Op::NotEqual));
        let is_function = |ty: Type| types.function(ty).is_some();
        let has_null = self.is_null_constant(left) || self.is_null_constant(right);
        Some(match types.pointee(left.ty).zip(types.pointee(right.ty)) {
            _ if has_null && !is_ordered => return None,
            None if has_null => (Warning::Pedantic, "ordered comparison between a pointer and zero"),
            None if is_ordered => (Warning::UnnamedExtension, "ordered comparison between pointer and integer"),
            None => (Warning::PointerIntegerCompare, "comparison between pointer and integer"),
            Some((first, second)) if is_ordered && is_function(first) && is_function(second) => {
                (Warning::OrderedCompareFunctionPointers, "ordered comparison of function pointers")
            }
            Some((first, second)) if types.compatible_unqualified(first, second) => return None,
            Some((first, second)) if !is_ordered && (types.is_void(first) || types.is_void(second)) => {
                if !is_function(first) && !is_function(second) {
                    return None;
                }
                (Warning::Pedantic, "comparison between a function pointer and a void pointer")
            }
            Some(_) => (Warning::CompareDistinctPointerTypes, "comparison of distinct pointer types"),
        })
    }

    pub(crate) fn assignment(
        &mut self,
        operator: Option<Op>,
        target: &syntax::Expr,
        source: &syntax::Expr,
        location: Location,
    ) -> Expr<'a> {
        let (place, value) = (self.expression(target), self.value(source));
        match operator {
            Some(operator) => self.modify(operator, place, Some(value), false, location),
            None => self.assign(place, value, location),
        }
    }

    pub(crate) fn assign(&mut self, place: Expr<'a>, value: Expr<'a>, location: Location) -> Expr<'a> {
        if let ExprKind::Builtin(Builtin::Swizzle, parts) = place.kind {
            return self.assign_to_swizzle(None, (place, parts), value, false, location);
        }
        if !self.require_modifiable(&place, location) {
            return Expr::invalid(location);
        }
        let value = self.convert_for(Purpose::Assignment, value, place.ty, location);
        Expr { kind: ExprKind::Assign(self.keep(place), self.keep(value)), ty: place.ty.bare(), location }
    }

    /// Promotes a bit-field's value now, since `Bound`, which is to stand for it, does not show the width.
    fn without_bit_field(&mut self, value: Expr<'a>) -> Expr<'a> {
        if bit_field_width(&value).is_some() { self.promote(value) } else { value }
    }

    /// A compound assignment, or with no operand an increment or decrement.
    fn modify(
        &mut self,
        operator: Op,
        target: Expr<'a>,
        operand: Option<Expr<'a>>,
        yields_old_value: bool,
        location: Location,
    ) -> Expr<'a> {
        if let ExprKind::Builtin(Builtin::Swizzle, parts) = target.kind {
            let operand = operand.unwrap_or(Expr::integer(1, Type::INT, location));
            return self.assign_to_swizzle(Some(operator), (target, parts), operand, yields_old_value, location);
        }
        if !self.require_modifiable(&target, location) {
            return Expr::invalid(location);
        }
        let ty = target.ty.bare();
        let mut old = Expr { kind: ExprKind::OldValue, ty, location };
        if bit_field_width(&target).is_some() {
            old = self.convert(old, self.promoted_type(&target));
        }
        let operand = operand.map(|operand| self.without_bit_field(operand));
        let (operand, right) = match operand {
            None => {
                // A `_BitInt` is not promoted, so it overflows in its own type.
                let one = Expr::integer(1, Type::INT, location);
                let is_bit_precise = self.unit.types.integer(old.ty).is_some_and(|it| it.rank == Rank::BitPrecise);
                (None, if is_bit_precise { self.convert(one, old.ty) } else { one })
            }
            Some(constant @ Expr { kind: ExprKind::Integer(_) | ExprKind::Float(_), .. }) => (None, constant),
            Some(operand) => (Some(self.keep(operand)), Expr { kind: ExprKind::Bound, ..operand }),
        };
        let result = self.binary(operator, old, right, location);
        let update = self.convert_for(Purpose::Assignment, result, ty, location);
        Expr { kind: ExprKind::Modify(self.keep(Modify { target, operand, update, yields_old_value })), ty, location }
    }

    pub(crate) fn conditional(&mut self, syntax: &syntax::Conditional, location: Location) -> Expr<'a> {
        let condition = self.value(&syntax.condition);
        if let Some(then) = syntax.then.filter(|_| self.unit.types.is_extended_vector(condition.ty)) {
            let arms = [self.value(&then), self.value(&syntax.otherwise)];
            return self.conditional_lanes(condition, arms, location);
        }
        let mut condition = self.require_scalar(condition, location);
        self.note_if_constant(&syntax.condition, &condition);
        if syntax.then.is_none() {
            condition = self.without_bit_field(condition);
            self.extension(Warning::GnuOmittedOperand, location, "'?:' without a middle operand is a GNU extension");
        }
        // GNU's `a ?: b` evaluates `a` once.
        let is_bound = syntax.then.is_none() && self.unit.evaluate(&condition).is_none();
        let test = if is_bound { Expr { kind: ExprKind::Bound, ..condition } } else { condition };
        let truth = condition.as_integer().map(|value| value != 0);
        let then = syntax.then.map_or(test, |then| self.unevaluated_if(truth == Some(false), |sema| sema.value(&then)));
        let otherwise = self.unevaluated_if(truth == Some(true), |sema| sema.value(&syntax.otherwise));
        let ty = self.conditional_type(&then, &otherwise, location);
        if ty.is_error() || condition.ty.is_error() {
            return Expr::invalid(location);
        }
        let [then, otherwise] = [then, otherwise].map(|arm| {
            let is_spread = self.unit.types.is_extended_vector(ty) && self.unit.types.is_real(arm.ty);
            if is_spread { self.splat(arm, ty) } else { self.convert(arm, ty) }
        });
        let parts = [test, then, otherwise];
        if let [Some(truth), Some(first), Some(second)] =
            parts.map(|part| part.as_integer().filter(|_| self.unit.types.is_integer(part.ty)))
        {
            return Expr::integer(if truth != 0 { first } else { second }, ty, location);
        }
        let choice = Expr { kind: ExprKind::Conditional(self.keep(parts)), ty, location };
        if is_bound { Expr { kind: ExprKind::Bind(self.keep(condition), self.keep(choice)), ..choice } } else { choice }
    }

    /// C17 6.5.15p5 and p6.
    #[inline(never)]
    fn conditional_type(&mut self, first: &Expr<'a>, second: &Expr<'a>, location: Location) -> Type {
        let (types, one, other) = (&self.unit.types, first.ty, second.ty);
        let (warning, ty) = match (types.pointee(one), types.pointee(other)) {
            _ if types.is_arithmetic(one) && types.is_arithmetic(other) => return self.balance(*first, *second).2,
            _ if types.is_void(one) && types.is_void(other) => return Type::VOID,
            _ if types.is_void(one) || types.is_void(other) => {
                let place = if types.is_void(one) { second.location } else { first.location };
                self.extension(Warning::Pedantic, place, "'?:' with one 'void' arm is an extension");
                return Type::VOID;
            }
            _ if types.is_extended_vector(one) && types.is_real(other) => return one,
            _ if types.is_extended_vector(other) && types.is_real(one) => return other,
            (None, Some(_)) if types.same(one, Type::NULLPTR) => return other,
            _ if types.same(one, other) || (types.is_pointer(one) && self.is_null_constant(second)) => return one,
            _ if types.record(one).is_some() && types.compatible_unqualified(one, other) => return one,
            _ if types.is_pointer(other) && self.is_null_constant(first) => return other,
            (Some(left), Some(right)) => {
                let (is_compatible, has_void) =
                    (types.compatible_unqualified(left, right), types.is_void(left) || types.is_void(right));
                let target = if is_compatible { self.unit.types.composite(left, right) } else { Type::VOID };
                let target = self.unit.types.qualified(target, left.qualifiers() | right.qualifiers());
                let pointer = self.unit.types.pointer_to(target);
                if is_compatible || has_void {
                    return pointer;
                }
                (Some(Warning::PointerTypeMismatch), pointer)
            }
            (Some(_), None) if types.is_integer(other) => (Some(Warning::ConditionalTypeMismatch), one),
            (None, Some(_)) if types.is_integer(one) => (Some(Warning::ConditionalTypeMismatch), other),
            _ => (None, Type::ERROR),
        };
        let message = format!("incompatible operand types ({} and {})", self.show(one), self.show(other));
        match warning {
            Some(warning) => self.warn(warning, location, message),
            None => self.error(location, message),
        }
        ty
    }
}
