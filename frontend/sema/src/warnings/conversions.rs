//! Implicit conversions that may change a value: `-Wconversion` and its parts.

use super::Written;
use super::ranges::{Estimate, Range};
use super::written::place_of;
use crate::{BitField, FloatKind, Integer, Qualifiers, Sema, Type, TypeKind};
use sancc_parse::syntax::{ExprKind as Syntax, UnaryOperator as Unary};
use sancc_source::{Location, Warning};

fn precision(kind: FloatKind) -> u32 {
    match kind {
        FloatKind::Brain => 8,
        FloatKind::Half => 11,
        FloatKind::Single => 24,
        FloatKind::Double => 53,
        FloatKind::Extended => 64,
        FloatKind::Quad => 113,
    }
}

/// An operand, the type that it becomes, and the place of what takes it.
#[derive(Clone, Copy)]
struct Conversion<'w> {
    written: &'w Written<'w>,
    to: Type,
    context: Location,
}

impl Sema<'_, '_> {
    fn flag_conversion(&mut self, warning: Warning, conversion: Conversion, effect: &str) {
        let Conversion { written, to, context } = conversion;
        if self.may_warn(warning) && !self.is_in_system_macro(context) {
            let (from, to) = (self.show(self.type_of_operand(written)), self.show(to.bare()));
            let text = format!("implicit conversion from {from} to {to} {effect}");
            let place = self.outside_built_in_macro(place_of(written));
            self.flag_types(warning, place, &[written], text);
        }
    }

    #[inline(never)]
    pub(super) fn check_conversion(&mut self, written: &Written, to: Type, context: Location) {
        let (types, from) = (&self.unit.types, self.typed(written).ty);
        let conversion = Conversion { written, to, context };
        match (types.kind(from), types.kind(to)) {
            _ if from.has(Qualifiers::ATOMIC) || to.has(Qualifiers::ATOMIC) => {}
            (TypeKind::Integer(_) | TypeKind::Enum(_), TypeKind::Pointer(_)) => self.check_null_conversion(conversion),
            (_, TypeKind::Pointer(_)) => {}
            _ if types.is_bool(to) => self.check_conversion_to_truth(written, context),
            (TypeKind::Complex(_), _) if types.is_real(to) => {
                self.flag_conversion(Warning::Conversion, conversion, "discards the imaginary part")
            }
            (TypeKind::Complex(from), TypeKind::Complex(to)) => {
                if let (Some(from), Some(to)) = (types.float(from), types.float(to)) {
                    self.check_between_floats(conversion, from, to);
                }
            }
            (TypeKind::Float(from), TypeKind::Float(to)) => self.check_between_floats(conversion, from, to),
            (TypeKind::Float(_), TypeKind::Integer(_)) => self.check_float_to_integer(written, to, context),
            (TypeKind::Integer(_), TypeKind::Float(to)) => self.check_integer_to_float(conversion, to),
            _ => {
                if let (Some(from), Some(to)) = (types.integer(from), types.integer(to)) {
                    self.check_between_integers(conversion, from, to);
                }
            }
        }
    }

    fn check_null_conversion(&mut self, Conversion { written, to, .. }: Conversion) {
        if !matches!(written.kind, Syntax::Number(_)) && self.is_null(written) {
            let is_bool = self.unit.types.is_bool(self.typed(written).ty);
            let warning = if is_bool { Warning::BoolConversion } else { Warning::NonLiteralNullConversion };
            let text = format!("this zero is taken for a null pointer of type {}", self.show(to));
            self.flag_types(warning, written.start(), &[written], text);
        }
    }

    fn check_between_floats(&mut self, conversion: Conversion, from: FloatKind, to: FloatKind) {
        if precision(from) < precision(to) {
            self.flag_conversion(Warning::DoublePromotion, conversion, "increases floating-point precision");
        } else if precision(from) > precision(to)
            && self.may_warn(Warning::ImplicitFloatConversion)
            && self.float_in(conversion.written).is_none_or(|(_, bits)| !from.convert(bits, to).is_exact)
        {
            self.flag_conversion(Warning::ImplicitFloatConversion, conversion, "loses floating-point precision");
        }
    }

    pub(super) fn check_float_to_integer(&mut self, written: &Written, to: Type, context: Location) {
        let conversion = Conversion { written, to, context };
        let constant = self.float_in(written).zip(self.unit.types.integer(to));
        let Some(((kind, bits), integer)) = constant else {
            return self.flag_conversion(Warning::FloatConversion, conversion, "discards the fraction");
        };
        let unsigned =
            if let Syntax::Unary(Unary::Minus | Unary::Plus, operand) = written.kind { operand } else { written };
        let (is_literal, is_bool) = (matches!(unsigned.without_parens().kind, Syntax::Number(_)), integer.bits == 1);
        let (whole, fits) = kind.truncate(bits, integer);
        let back = kind.nearest_to_integer(whole, integer.is_signed).bits;
        let is_exact = fits && kind.compare(back, bits).is_some_and(|order| order.is_eq());
        let (least, greatest) = Range::of_type(integer).ends();
        let warning = match () {
            () if is_literal && is_exact => return,
            () if is_literal => Warning::LiteralConversion,
            () if is_exact => Warning::FloatConversion,
            () if !fits && !is_bool => Warning::FloatOverflowConversion,
            () if whole == 0 => Warning::FloatZeroConversion,
            () if whole == least || whole == greatest => Warning::FloatOverflowConversion,
            () => Warning::FloatConversion,
        };
        let effect = match () {
            () if is_exact => "turns a floating-point number into an integer".to_owned(),
            () if is_bool => "changes value to true".to_owned(),
            () if fits => format!("changes value to {whole}"),
            () => "is undefined, since the value is out of range".to_owned(),
        };
        self.flag_conversion(warning, conversion, &effect);
    }

    fn check_integer_to_float(&mut self, conversion: Conversion, to: FloatKind) {
        let value = self.typed(conversion.written);
        match value.as_integer() {
            Some(number) if !to.nearest_to_integer(number, self.unit.types.is_signed(value.ty)).is_exact => {
                self.flag_conversion(Warning::ImplicitConstIntFloatConversion, conversion, &format!("rounds {number}"))
            }
            None if self.may_warn(Warning::ImplicitIntFloatConversion)
                && self.range(value, Estimate::Likely).width > precision(to) =>
            {
                self.flag_conversion(Warning::ImplicitIntFloatConversion, conversion, "may lose precision")
            }
            _ => {}
        }
    }

    fn check_between_integers(&mut self, conversion: Conversion, from: Integer, to: Integer) {
        let Conversion { written, .. } = conversion;
        let (value, target) = (self.typed(written), Range::of_type(to));
        let is_between_enumerations =
            [value.ty, conversion.to].map(|ty| matches!(self.unit.types.kind(ty), TypeKind::Enum(_)));
        let number = if from.bits > to.bits { self.number_of(value) } else { None };
        if number.is_some() || self.inspection.finds_lossy_conversions {
            let source = self.range(value, Estimate::Likely);
            let fills_sign = to.is_signed && !source.has_sign && source.width == target.width;
            if let Some(number) = number
                && (source.width > target.width || (fills_sign && from.is_signed && !self.is_meant_as_bits(conversion)))
            {
                let effect = format!("changes value from {number} to {}", to.wrap(number));
                return self.flag_conversion(Warning::ConstantConversion, conversion, &effect);
            } else if source.width > target.width {
                let is_half = (from.bits, to.bits) == (64, 32);
                let warning = if is_half { Warning::Shorten64To32 } else { Warning::ImplicitIntConversion };
                return self.flag_conversion(warning, conversion, "loses integer precision");
            } else if to.bits > from.bits && !from.is_signed && matches!(written.kind, Syntax::Unary(Unary::Minus, _)) {
                let warning = if to.is_signed { Warning::SignConversion } else { Warning::ImplicitIntConversion };
                return self.flag_conversion(
                    warning,
                    conversion,
                    "fills the upper bits of a negated unsigned value with zeros",
                );
            } else if (fills_sign || (source.has_sign && !to.is_signed)) && is_between_enumerations != [true; 2] {
                if from.is_signed != to.is_signed || is_between_enumerations != [false; 2] {
                    self.flag_conversion(Warning::SignConversion, conversion, "changes signedness");
                }
                return;
            }
        }
        if let TypeKind::Enum(target) = self.unit.types.kind(conversion.to) {
            self.check_conversion_to_enumeration(conversion, target);
        }
    }

    /// A literal that is not decimal may set the sign bit, as may any element of an array of characters.
    fn is_meant_as_bits(&self, Conversion { written, to, context }: Conversion) -> bool {
        let sources = &self.context.sources;
        let is_in_braces =
            || sources.line_text(context).get(sources.position(context).column as usize - 1) == Some(&b'{');
        matches!(written.kind, Syntax::Number(spelling) if self.name(spelling).starts_with('0'))
            || (self.unit.types.same(to, Type::CHAR) && (context.is_in_macro_body() || is_in_braces()))
    }

    fn check_conversion_to_enumeration(&mut self, Conversion { written, to, context }: Conversion, target: u32) {
        if let Some(source) = self.enumeration_of(written).filter(|&source| source != target)
            && let (Some(name), Some(_)) = (self.enumeration_name(source), self.enumeration_name(target))
            && !self.is_in_system_macro(context)
        {
            let text = format!("implicit conversion from the enumeration '{name}' to another one, {}", self.show(to));
            self.flag(Warning::EnumConversion, place_of(written), &[written], text);
        }
    }

    /// Says whether a constant was found not to fit.
    #[inline(never)]
    pub(super) fn check_bit_field_store(
        &mut self,
        written: &Written,
        ty: Type,
        bits: BitField,
        context: Location,
    ) -> bool {
        let Some(field) = self.unit.types.integer(ty).filter(|_| !self.unit.types.is_bool(ty)) else { return false };
        let (written, field) = (written.without_parens(), Integer { bits: bits.width as u8, ..field });
        let Some(number) = self.number_in(written) else {
            self.check_enumeration_fits(written, field, context);
            return false;
        };
        // `-1` and `~0` ask for all ones.
        let is_mask = matches!(written.kind, Syntax::Unary(Unary::Minus | Unary::Complement, _));
        let own = self.unit.types.integer(self.typed(written).ty).unwrap_or(field);
        let signed = Integer { is_signed: true, ..own }.wrap(number);
        if field.wrap(number) == number
            || own.bits <= field.bits
            || (is_mask && Integer { is_signed: true, ..field }.wrap(signed) == signed)
            || (number == 1 && self.is_in_system_macro(written.location))
        {
            return false;
        }
        let warning = match (field.bits, number) {
            (1, 1) => Warning::SingleBitBitfieldConstantConversion,
            _ => Warning::BitfieldConstantConversion,
        };
        let text = format!("a bit-field of width {} changes value from {number} to {}", field.bits, field.wrap(number));
        self.flag(warning, context, &[written], text);
        true
    }

    fn check_enumeration_fits(&mut self, written: &Written, field: Integer, context: Location) {
        if !self.may_warn(Warning::BitfieldEnumConversion) {
            return;
        }
        let TypeKind::Enum(id) = self.unit.types.kind(self.typed(written).ty) else { return };
        let enumerators = &self.unit.types.enums[id as usize].enumerators;
        if let Some(&(name, _)) = enumerators.iter().find(|entry| field.wrap(entry.1) != entry.1) {
            let text = format!("a bit-field of width {} cannot hold the enumerator '{}'", field.bits, self.name(name));
            self.flag_types(Warning::BitfieldEnumConversion, context, &[written], text);
        }
    }

    /// For a compound assignment that computes in `common`.
    #[inline]
    pub(super) fn check_stored_result(&mut self, assignment: &Written, source: &Written, common: Type, target: Type) {
        let Some(computed) = self.unit.types.float(common).filter(|_| !self.inspection.is_measured) else { return };
        let (warning, effect) = match self.unit.types.kind(target) {
            TypeKind::Integer(_) => (Warning::FloatConversion, "discards the fraction"),
            TypeKind::Float(kind) if precision(kind) < precision(computed) => {
                (Warning::ImplicitFloatConversion, "loses floating-point precision")
            }
            _ => return,
        };
        if self.may_warn(warning) {
            let text = format!("storing a result of type {} in {} {effect}", self.show(common), self.show(target));
            self.flag_types(warning, assignment.location, &[source], text);
        }
    }
}
