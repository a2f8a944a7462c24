//! Arithmetic that is undefined, or that is hardly what was meant.

use super::Written;
use super::written::{Variable, measured_expression, place_of, sizeof_operand};
use crate::constant::fold_integers;
use crate::{BinaryOperator as Op, ExprKind, Qualifiers, Sema, Type, TypeKind};
use sancc_parse::syntax::{ExprKind as Syntax, Operand, UnaryOperator as Unary};
use sancc_source::Warning;

impl Sema<'_, '_> {
    /// For a binary operator or a compound assignment.
    pub(super) fn check_arithmetic(&mut self, written: &Written, operator: Op, left: &Written, right: &Written) {
        let types = &self.unit.types;
        let (first, second) = (self.typed(left), self.typed(right));
        match (types.kind(first.ty), types.kind(second.ty)) {
            (TypeKind::Integer(_), TypeKind::Integer(_)) => {
                if let (Some(first), Some(second)) = (first.as_integer(), second.as_integer()) {
                    self.check_overflow(written, operator, first, second);
                }
            }
            (TypeKind::Pointer(_) | TypeKind::Array(..), _) | (_, TypeKind::Pointer(_) | TypeKind::Array(..)) => {
                return self.check_pointer_arithmetic(written, operator, left, right);
            }
            _ => {}
        }
        if self.inspection.finds_mixed_enumerations
            && !operator.is_shift()
            && (matches!(written.kind, Syntax::Binary(..)) || self.enumeration_of(right).is_some())
        {
            self.check_mixed_enumerations(written, [left, right], Warning::EnumEnumConversion);
            self.check_enumeration_with_float(written, [left, right]);
        }
        match operator {
            Op::Divide | Op::Remainder => self.check_division(written, operator, left, right),
            Op::ShiftLeft | Op::ShiftRight => self.check_shift(written, operator, left, right),
            Op::Xor => self.check_power(written, left, right),
            Op::And | Op::Or if self.may_warn(Warning::BitwiseInsteadOfLogical) => {
                self.check_eager_logic(written, left, right)
            }
            _ => {}
        }
    }

    fn check_overflow(&mut self, written: &Written, operator: Op, first: i128, second: i128) {
        // Only an operation that overflows is left unfolded.
        let value = *self.typed(written);
        if matches!(value.kind, ExprKind::Binary(..))
            && let Some(integer) = self.unit.types.integer(value.ty)
            && let Some((result, true)) = fold_integers(operator, integer, first, second)
            && !operator.is_shift()
            && !self.language.wrapping_arithmetic
            && (!self.never_runs() || self.inspection.anchor == sancc_source::Location::NONE)
            && !self.inspection.is_measured
        {
            let text = format!("overflow in expression; result is {result} with type {}", self.show(value.ty));
            self.flag(Warning::IntegerOverflow, written.location, &[written], text);
        }
    }

    pub(super) fn check_enumeration_with_float(&mut self, written: &Written, operands: [&Written; 2]) {
        let mixes = |one: &Written, other: &Written| {
            self.unit.types.float(self.typed(one).ty).is_some() && self.enumeration_of(other).is_some()
        };
        if self.may_warn(Warning::EnumFloatConversion)
            && (mixes(operands[0], operands[1]) || mixes(operands[1], operands[0]))
        {
            self.flag_types(
                Warning::EnumFloatConversion,
                written.location,
                &operands,
                "an enumeration meets a floating-point number",
            );
        }
    }

    /// A shift of literals is left unfolded only if it is undefined, and that has had its warning.
    fn defined_number(&mut self, written: &Written) -> Option<i128> {
        match self.typed(written).kind {
            ExprKind::Integer(bits) => Some(bits.get()),
            ExprKind::Binary(_, left, right) if left.as_integer().and(right.as_integer()).is_some() => None,
            _ => {
                self.number_in(written)?;
                let value = self.value_of(written);
                self.unit.evaluate_integer(&value)
            }
        }
    }

    fn check_division(&mut self, written: &Written, operator: Op, left: &Written, right: &Written) {
        if self.defined_number(right) == Some(0) && self.unit.types.is_integer(self.typed(left).ty) {
            self.flag(Warning::DivisionByZero, written.location, &[right], "division by zero is undefined");
        }
        // Parentheses around either `sizeof` say that it is meant.
        let (Op::Divide, Syntax::Sizeof(Operand::Expression(whole)), Syntax::Sizeof(part)) =
            (operator, left.kind, right.kind)
        else {
            return;
        };
        let (types, divisor) = (&self.unit.types, self.typed(right).as_integer());
        let part_type = match part {
            Operand::Expression(part) => self.typed(part).ty,
            Operand::Type(_) => self.measured_type(right),
        };
        let (warning, text) = match types.kind(self.typed(whole).ty) {
            TypeKind::Pointer(target) if types.same(target, part_type) && !types.is_pointer(part_type) => {
                (Warning::SizeofPointerDiv, "this divides the size of a pointer, not that of an array")
            }
            TypeKind::Array(element, _)
                if !types.is_array(element)
                    && types.size(element) > 1
                    && divisor.is_some_and(|it| it != types.size(element).into()) =>
            {
                (Warning::SizeofArrayDiv, "the divisor is not the size of the array's elements")
            }
            _ => return,
        };
        if self.flag_types(warning, written.location, &[whole.without_parens()], text)
            && let Some(variable) = self.variable(whole)
        {
            self.note_declaration(variable);
        }
    }

    /// The type that a `sizeof` measures.
    pub(super) fn measured_type(&self, written: &Written) -> Type {
        match (measured_expression(written), sizeof_operand(written)) {
            (Some(operand), _) => self.typed(operand).ty,
            // It is recorded at the parenthesis after the keyword.
            (_, Some(_)) => {
                let position = written.without_parens().position + 1;
                self.typed(&Written { kind: Syntax::Nullptr, position, ..*written }).ty
            }
            _ => Type::ERROR,
        }
    }

    fn check_shift(&mut self, written: &Written, operator: Op, left: &Written, right: &Written) {
        let Some(count) = self.defined_number(right) else { return };
        let Some(integer) = self.unit.types.integer(self.promoted_type(self.typed(left))) else { return };
        let is_checked = operator == Op::ShiftLeft && integer.is_signed && !self.language.wrapping_arithmetic;
        let shifted = if is_checked { self.number_in(left) } else { None };
        let needed = shifted.map_or(0, |value| i128::from(129 - value.leading_zeros()).saturating_add(count));
        let (warning, operand, text) = match shifted {
            _ if count < 0 => (Warning::ShiftCountNegative, right, "shift count is negative"),
            _ if count >= integer.bits.into() => (Warning::ShiftCountOverflow, right, "shift count >= width of type"),
            Some(..0) => (Warning::ShiftNegativeValue, left, "shifting a negative signed value is undefined"),
            Some(_) if needed == i128::from(integer.bits) + 1 => {
                (Warning::ShiftSignOverflow, written, "this shift sets the sign bit")
            }
            Some(_) if needed > integer.bits.into() => {
                (Warning::ShiftOverflow, written, "signed shift result needs more bits than its type has")
            }
            _ => return,
        };
        self.flag_types(warning, written.location, &[operand], text);
    }

    /// `2 ^ 8` and `10 ^ 3`, in decimal.
    fn check_power(&mut self, written: &Written, left: &Written, right: &Written) {
        let exponent = if let Syntax::Unary(Unary::Minus | Unary::Plus, number) = right.kind { number } else { right };
        let decimal = |operand: &Written| match operand.kind {
            Syntax::Number(spelling) if !self.name(spelling).contains('\'') => self
                .literal(operand)
                .filter(|_| !self.name(spelling).starts_with('0') || self.name(spelling).len() == 1),
            _ => None,
        };
        if let (Some(base @ (2 | 10)), Some(_)) = (decimal(left), decimal(exponent))
            && let Some(power) = self.number_in(right).filter(|&power| base == 10 || (0..=64).contains(&power))
            && self.typed(left).ty == self.typed(right).ty
            && !written.location.is_in_macro()
            && !(left.location.is_in_macro() && right.location.is_in_macro())
            && self.flag(
                Warning::XorUsedAsPow,
                written.location,
                &[written],
                format!("'^' is no power, so this is {}", base ^ power),
            )
        {
            let meant = if base == 2 {
                format!("1{} << {power}", if power > 30 { "LL" } else { "" })
            } else {
                format!("1e{power}")
            };
            self.add_note(written.location, format!("the power is '{meant}'"));
            self.add_fix(&[(self.span(written), &meant)]);
        }
    }

    fn check_eager_logic(&mut self, written: &Written, left: &Written, right: &Written) {
        if matches!(written.kind, Syntax::Binary(..))
            && !written.location.is_in_macro_body()
            && !self.inspection.is_measured
            && [right, left].iter().all(|operand| self.is_boolean(operand))
            && [right, left].iter().all(|operand| self.has_effects(self.typed(operand), true))
        {
            let operator = self.spelling_at(written.position);
            let text = format!("'{operator}' evaluates both of these conditions, with their side effects");
            if self.flag(Warning::BitwiseInsteadOfLogical, written.start(), &[left, right], text) {
                self.suggest_token(written.position, &operator.repeat(2), "this stops once the result is known");
            }
        }
    }

    fn check_pointer_arithmetic(&mut self, written: &Written, operator: Op, left: &Written, right: &Written) {
        let (location, operands) = (written.location, [left, right]);
        let [pointer, other] = if self.target_of(left).is_some() { operands } else { [right, left] };
        if let Some(target) = self.target_of(other) {
            if operands.iter().any(|operand| self.is_cast_null(operand)) && !self.is_in_system_macro(location) {
                self.flag(
                    Warning::NullPointerSubtraction,
                    location,
                    &operands,
                    "subtraction with a null pointer is undefined",
                );
            }
            if self.unit.types.size(target) == 0
                && self.unit.types.is_complete(target)
                && !self.unit.types.has_variable_size(target)
            {
                self.flag_types(
                    Warning::PointerArith,
                    location,
                    &operands,
                    "pointers to a type of size 0 have no difference",
                );
            }
            return;
        }
        let points_to_characters = |sema: &Self| {
            sema.target_of(pointer).is_some_and(|it| sema.unit.types.integer(it).is_some_and(|it| it.bits == 8))
        };
        let is_sum = operator == Op::Add && matches!(written.kind, Syntax::Binary(..));
        if self.is_cast_null(pointer) {
            // A GNU way to make a pointer of a number.
            let is_idiom = is_sum && points_to_characters(self);
            let warning = if is_idiom { Warning::GnuNullPointerArithmetic } else { Warning::NullPointerArithmetic };
            self.flag(warning, location, &[pointer], "arithmetic on a null pointer is undefined");
        } else if is_sum && matches!(pointer.kind, Syntax::String(_)) {
            if self.flag_types(
                Warning::StringPlusInt,
                location,
                &operands,
                "adding a number to a string literal does not append to it",
            ) && std::ptr::eq(pointer, left)
            {
                self.add_note(location, "a subscript says that an offset is meant");
                let plus = self.token_span(written.position, written.position);
                self.add_fix(&[(self.span(left).before(), "&"), (plus, "["), (self.span(right).after(), "]")]);
            }
        } else if operator == Op::Add
            && matches!(other.kind, Syntax::Character(_))
            && points_to_characters(self)
            && is_sum
        {
            self.flag_types(
                Warning::StringPlusChar,
                location,
                &operands,
                "adding a character to a string does not append to it",
            );
        }
        if self.may_warn(Warning::ArrayBoundsPointerArithmetic) {
            self.check_offset(pointer, other, operator == Op::Subtract);
        }
    }

    #[inline]
    pub(super) fn check_unary(&mut self, written: &Written, operator: Unary, operand: &Written) {
        match operator {
            Unary::Not => self.check_truth_test(operand, written.location),
            Unary::PreIncrement | Unary::PostIncrement | Unary::PreDecrement | Unary::PostDecrement => {
                self.note_change(operand)
            }
            Unary::Dereference if matches!(operand.kind, Syntax::Cast(..) | Syntax::Paren(_)) => {
                let ty = self.typed(written).ty;
                if self.is_cast_null(operand)
                    && !ty.has(Qualifiers::VOLATILE | Qualifiers::SEGMENT)
                    && self.unit.types.is_scalar(ty)
                {
                    let text =
                        "an access through a null pointer is undefined, and need not crash; use __builtin_trap()";
                    self.flag(Warning::NullDereference, written.location, &[operand], text);
                }
            }
            Unary::Complement
                if self.may_warn(Warning::BoolOperation)
                    && !self.inspection.is_measured
                    && self.is_boolean(operand) =>
            {
                let is_shown = self.flag(
                    Warning::BoolOperation,
                    written.location,
                    &[operand],
                    "'~' of a truth value is always true",
                );
                if is_shown {
                    self.suggest_token(written.position, "!", "'!' negates it");
                }
            }
            _ => {}
        }
    }

    #[inline]
    pub(super) fn note_change(&mut self, target: &Written) {
        if let Syntax::Identifier(name) = target.without_parens().kind {
            self.inspection.changed_names.push(name);
            if let ExprKind::Local(id) = self.typed(target).kind
                && self.is_nonnull_parameter(id)
            {
                self.inspection.changed_parameters.insert(id);
            }
        }
    }

    #[inline]
    pub(super) fn check_assignment(&mut self, written: &Written, target: &Written, source: &Written) {
        if let Syntax::Unary(Unary::Minus | Unary::Plus, operand) = source.kind
            && source.location == written.location.advanced(1)
            && !written.location.is_in_macro()
            && !operand.start().is_in_macro()
            && operand.start() != written.location.advanced(2)
        {
            let sign = self.spelling_at(source.position);
            self.flag(Warning::Unnamed, written.location, &[], format!("'={sign}' assigns; '{sign}=' may be meant"));
        }
        if let Syntax::Identifier(name) = target.without_parens().kind
            && matches!(source.without_parens().kind, Syntax::Identifier(other) if other == name)
            && [written, target.without_parens(), source.without_parens()].iter().all(|it| !it.location.is_in_macro())
            && !self.typed(target).ty.has(Qualifiers::VOLATILE)
            && !self.inspection.is_measured
        {
            let text = format!("explicitly assigning value of variable '{}' to itself", self.name(name));
            self.flag(Warning::SelfAssign, written.location, &[target, source], text);
        }
    }

    /// For the operand of `sizeof` or `_Alignof`.
    pub(super) fn check_measured(&mut self, written: &Written, operand: &Written) {
        let (value, inner) = (*self.typed(operand), operand.without_parens());
        if !self.unit.types.has_variable_size(value.ty)
            && !place_of(inner).is_in_macro()
            && self.has_effects(&value, false)
        {
            let text = "this operand is not evaluated, so its side effects do not happen";
            self.flag(Warning::UnevaluatedExpression, place_of(inner), &[inner], text);
        }
        if !matches!(written.kind, Syntax::Sizeof(_)) {
            return;
        }
        match (inner.kind, self.variable(inner)) {
            (_, Some(variable @ Variable::Local(id))) if self.unit[id].was_array => {
                let text = format!("sizeof on array function parameter will return size of {}", self.show(value.ty));
                if self.flag_types(Warning::SizeofArrayArgument, operand.location, &[inner], text) {
                    self.note_declaration(variable);
                }
            }
            (Syntax::Binary(_, left, right), _) if self.unit.types.is_pointer(value.ty) => {
                let is_decayed = |it: &&Written| {
                    self.unit.types.is_array(self.typed(it).ty)
                        && self.target_of(it) == self.unit.types.pointee(value.ty)
                };
                if let Some(array) = [left, right].into_iter().find(is_decayed) {
                    let text = "the array decays here, so this is the size of a pointer";
                    self.flag_types(Warning::SizeofArrayDecay, inner.location, &[array], text);
                }
            }
            _ => {}
        }
    }
}
