//! Comparisons whose result is known, or whose operands do not belong together.

use super::Written;
use super::ranges::{Estimate, Range};
use super::written::{is_string, operator_of, without_casts};
use crate::constant::fold_integers;
use crate::expressions::bit_field_width;
use crate::{BinaryOperator as Op, ExprKind, Integer, Qualifiers, Sema, Type, TypeKind};
use sancc_options::library::LibraryFunction;
use sancc_parse::syntax::{ExprKind as Syntax, UnaryOperator as Unary};
use sancc_source::Warning;

/// The operator that gives the same result with the operands exchanged.
pub(super) fn mirrored(operator: Op) -> Op {
    match operator {
        Op::Less => Op::Greater,
        Op::Greater => Op::Less,
        Op::LessEqual => Op::GreaterEqual,
        Op::GreaterEqual => Op::LessEqual,
        other => other,
    }
}

pub(super) fn compare(operator: Op, ty: Integer, left: i128, right: i128) -> bool {
    fold_integers(operator, ty, ty.wrap(left), ty.wrap(right)).is_some_and(|result| result.0 != 0)
}

/// The result of `x OPERATOR constant` in the type `common`, if it is the same for each `x` in the range, and whether
/// the constant is in that range.
fn decide(range: Range, operator: Op, constant: i128, common: Integer) -> Option<(bool, bool)> {
    let holds = |operator: Op, left: i128, right: i128| compare(operator, common, left, right);
    let is_whole = range.width >= common.bits.into();
    let (least, greatest) = if is_whole { Range::of_type(common) } else { range }.ends();
    let (above_least, below_greatest) =
        (holds(Op::LessEqual, least, constant), holds(Op::LessEqual, constant, greatest));
    // Negative values become the greatest of an unsigned type, and leave a hole in the middle.
    let has_hole = holds(Op::Greater, least, greatest);
    let is_inside = if has_hole { above_least || below_greatest } else { above_least && below_greatest };
    let (least, greatest) = if has_hole { (0, -1) } else { (least, greatest) };
    let at_least = holds(operator, least, constant);
    let is_same = match operator {
        Op::Equal | Op::NotEqual => !is_inside || least == greatest,
        _ => at_least == holds(operator, greatest, constant),
    };
    is_same.then_some((at_least, is_inside))
}

impl Sema<'_, '_> {
    /// `common` is the type that two numbers are compared in. Says whether their conversions to it have been dealt with.
    pub(super) fn check_comparison(
        &mut self,
        written: &Written,
        operator: Op,
        operands: [&Written; 2],
        common: Type,
    ) -> bool {
        let [left, right] = operands;
        let types = &self.unit.types;
        let (integer, is_float) = (types.integer(common), types.float(common).is_some());
        if self.is_same_object(left, right)
            && self.compares_in_earnest(left)
            && !left.start().is_in_macro()
            && !right.start().is_in_macro()
        {
            let truth = matches!(operator, Op::Equal | Op::LessEqual | Op::GreaterEqual);
            let text = format!("comparing something with itself is always {truth}");
            self.flag(Warning::TautologicalCompare, written.location, &operands, text);
        }
        let Some(integer) = integer else {
            if is_float {
                self.check_float_comparison(written, operator, operands)
            } else {
                self.check_pointer_comparison(written, operator, operands)
            }
            return false;
        };
        self.check_mixed_enumerations(written, operands, Warning::EnumCompare);
        if self.inspection.is_measured {
            return false;
        }
        let is_decided = match operands.map(|operand| self.typed(operand).as_integer()) {
            [Some(_), Some(_)] => return false,
            [None, Some(constant)] => self.check_against_constant(written, operator, operands, constant, integer),
            [Some(constant), None] => {
                self.check_against_constant(written, mirrored(operator), [right, left], constant, integer)
            }
            [None, None] => false,
        };
        !is_decided && !integer.is_signed && self.check_signs(written, operator, operands, integer)
    }

    /// A float need not equal itself.
    fn compares_in_earnest(&self, operand: &Written) -> bool {
        let types = &self.unit.types;
        !self.inspection.is_measured
            && types.float(types.element(self.typed(operand).ty)).is_none_or(|_| types.is_array(self.typed(operand).ty))
    }

    /// Says whether the result is known.
    fn check_against_constant(
        &mut self,
        written: &Written,
        operator: Op,
        operands @ [other, constant]: [&Written; 2],
        number: i128,
        common: Integer,
    ) -> bool {
        use Warning::*;
        if operator_of(other.without_parens()).is_some() {
            self.check_masked_comparison(written, operator, operands, number);
        }
        let (value, is_boolean) = (*self.typed(other), self.is_boolean(other));
        let whole = if is_boolean { Range::BOOLEAN } else { self.range_of_type(value.ty) };
        let (least, greatest) = whole.ends();
        let is_plain = matches!(value.kind, ExprKind::Local(_) | ExprKind::Dereference(_) | ExprKind::Call(_));
        let minds_values = || {
            !is_plain
                && [TautologicalValueRangeCompare, SignCompare, SignConversion].iter().any(|&it| self.may_warn(it))
        };
        if least < number && number < greatest && (common.is_signed || number > 0) && !minds_values() {
            return false;
        }
        let types = &self.unit.types;
        if matches!(types.kind(value.ty), TypeKind::Enum(_)) && types.same(value.ty, self.typed(constant).ty) {
            return false;
        }
        let by_type = decide(whole, operator, number, common);
        let by_value = || {
            let range = self.range(&value, Estimate::Certain);
            if range.width == 0 || is_boolean { None } else { decide(range, operator, number, common) }
        };
        let Some((truth, is_inside)) = by_type.or_else(by_value) else { return false };
        // Such a limit may be another elsewhere.
        let is_named =
            self.enumeration_of_enumerator(constant).is_some() || constant.without_parens().start().is_in_macro();
        if is_inside && is_named {
            return false;
        }
        let is_unsigned_zero = is_inside && number == 0 && !whole.has_sign;
        let warning = match () {
            () if by_type.is_none() && !(is_unsigned_zero && bit_field_width(&value).is_some()) => {
                TautologicalValueRangeCompare
            }
            () if !is_inside => TautologicalConstantOutOfRangeCompare,
            () if is_boolean => TautologicalConstantCompare,
            () if number != 0 || (whole.has_sign && common.is_signed) => TautologicalTypeLimitCompare,
            () if matches!(types.kind(value.ty), TypeKind::Enum(_)) => TautologicalUnsignedEnumZeroCompare,
            () if types.same(value.ty, Type::CHAR) => TautologicalUnsignedCharZeroCompare,
            () => TautologicalUnsignedZeroCompare,
        };
        if self.may_warn(warning) {
            let what = match by_type {
                _ if is_boolean => "a truth value".to_owned(),
                Some(_) => format!("a value of type {}", self.show(value.ty.bare())),
                None => "a value of this range".to_owned(),
            };
            let text = format!("comparing {what} with {number} is always {truth}");
            if self.flag_types(warning, written.location, &operands, text) && warning == TautologicalConstantCompare {
                self.only_if_it_runs();
            }
        }
        true
    }

    /// As in `(x & 8) == 3`.
    fn check_masked_comparison(
        &mut self,
        written: &Written,
        operator: Op,
        [masked, constant]: [&Written; 2],
        number: i128,
    ) {
        let Syntax::Binary(bitwise @ (Op::And | Op::Or), left, right) = masked.without_parens().kind else { return };
        let unconverted = |it: &Written| {
            self.signed_literal(it).filter(|_| self.unit.types.same(self.typed(it).ty, self.typed(masked).ty))
        };
        if let Some(mask) = unconverted(right).or_else(|| unconverted(left))
            && matches!(operator, Op::Equal | Op::NotEqual)
            && unconverted(constant).is_some()
            && (if bitwise == Op::And { mask & number } else { mask | number }) != number
        {
            let text = "the mask makes this comparison always";
            self.flag_decided(Warning::TautologicalBitwiseCompare, written, operator == Op::NotEqual, text);
        }
    }

    /// A literal, perhaps with a sign or a `~`.
    pub(super) fn signed_literal(&self, written: &Written) -> Option<i128> {
        match written.without_parens().kind {
            Syntax::Unary(Unary::Minus | Unary::Plus | Unary::Complement, operand) => {
                self.literal(operand).and(self.typed(written).as_integer())
            }
            _ => self.literal(written),
        }
    }

    /// Says whether one operand is signed.
    fn check_signs(&mut self, written: &Written, operator: Op, operands: [&Written; 2], common: Integer) -> bool {
        let [left, right] = operands.map(|operand| self.typed(operand));
        if left.ty.has(Qualifiers::ATOMIC) || right.ty.has(Qualifiers::ATOMIC) {
            return true;
        }
        // As in the usual `min` and `max`, a variable declared with `typeof` stands for that operand.
        let [left, right] = [left, right].map(|value| match value.kind {
            ExprKind::Local(id) => self.inspection.models.get(&id).unwrap_or(value),
            _ => value,
        });
        let (signed, unsigned) = if self.unit.types.is_signed(left.ty) { (left, right) } else { (right, left) };
        if !self.unit.types.is_signed(signed.ty) {
            return false;
        }
        let fills_type = || self.range(unsigned, Estimate::Likely).width >= common.bits.into();
        if self.may_warn(Warning::SignCompare)
            && self.range(signed, Estimate::Likely).has_sign
            && (!matches!(operator, Op::Equal | Op::NotEqual) || fills_type())
        {
            let (left, right) = (self.show(left.ty.bare()), self.show(right.ty.bare()));
            let text = format!("comparison of integers of different signs: {left} and {right}");
            self.flag_types(Warning::SignCompare, written.location, &operands, text);
        }
        true
    }

    #[inline]
    pub(super) fn check_mixed_enumerations(&mut self, written: &Written, operands: [&Written; 2], warning: Warning) {
        if let Some(first) = self.enumeration_of(operands[0])
            && let Some(second) = self.enumeration_of(operands[1])
            && first != second
        {
            let has_names = [first, second].iter().all(|&id| self.enumeration_name(id).is_some());
            let warning = if has_names { warning } else { Warning::AnonEnumEnumConversion };
            self.flag_types(warning, written.location, &operands, "the operands belong to different enumerations");
        }
    }

    fn check_float_comparison(&mut self, written: &Written, operator: Op, operands: [&Written; 2]) {
        self.check_enumeration_with_float(written, operands);
        if !matches!(operator, Op::Equal | Op::NotEqual) {
            return;
        }
        let is_literal = |operand: &Written| matches!(operand.without_parens().kind, Syntax::Number(_));
        for [literal, other] in [operands, [operands[1], operands[0]]] {
            if let Some((kind, bits)) = self.float_in(literal).filter(|_| is_literal(literal))
                && let Some(narrow) = self.unit.types.float(self.typed(other).ty).filter(|&narrow| narrow < kind)
                && !kind.convert(bits, narrow).is_exact
            {
                let (ty, truth) = (self.show(self.type_of_operand(other)), operator == Op::NotEqual);
                let text = format!("no {ty} equals this constant, so the comparison is always {truth}");
                self.flag_types(Warning::LiteralRange, written.location, &operands, text);
                return;
            }
        }
        if self.may_warn(Warning::FloatEqual)
            && !self.variable(operands[0]).is_some_and(|it| self.variable(operands[1]) == Some(it))
            && !operands.iter().any(|operand| self.is_exact_float(operand))
        {
            self.flag(
                Warning::FloatEqual,
                written.location,
                &operands,
                "floating-point numbers are compared for equality",
            );
        }
    }

    /// A literal that needed no rounding, or what a builtin gives.
    fn is_exact_float(&self, written: &Written) -> bool {
        match (written.without_parens().kind, self.float_in(written)) {
            (Syntax::Number(spelling), Some((kind, _))) => kind.is_exact_literal(&self.name(spelling)),
            (Syntax::Call(call), _) => match self.callee(&call.callee) {
                Some(id) => LibraryFunction::named(self.name(self.unit[id].name).trim_start_matches("__builtin_"))
                    .is_some_and(|row| row.is_builtin),
                None => self.typed(&call.callee).ty.is_error(),
            },
            _ => false,
        }
    }

    fn check_pointer_comparison(&mut self, written: &Written, operator: Op, operands: [&Written; 2]) {
        let (location, is_equality) = (written.location, matches!(operator, Op::Equal | Op::NotEqual));
        let is_plain = |operand: &Written| {
            self.unit.types.is_pointer(self.typed(operand).ty)
                && matches!(operand.kind, Syntax::Identifier(_) | Syntax::Member { .. })
        };
        if operands.into_iter().all(is_plain) {
            return;
        }
        let is_spelled_out =
            || !self.inspection.is_measured && operands.iter().all(|operand| !operand.start().is_in_macro());
        for [one, other] in [operands, [operands[1], operands[0]]] {
            if self.is_null(other) {
                if is_equality {
                    self.check_never_null(one, other.start(), Some(operator == Op::NotEqual));
                }
                if is_equality
                    && (matches!(other.without_parens().kind, Syntax::Character(_))
                        || self.unit.types.same(self.typed(other).ty, Type::CHAR))
                    && self.target_of(one).is_some()
                {
                    let text = "a pointer is compared with a null character; a '*' may be missing";
                    self.flag_types(Warning::PointerCompare, other.without_parens().location, &operands, text);
                }
                return;
            }
        }
        let array = |operand: &Written| {
            self.variable(operand).filter(|&it| self.unit.types.is_array(self.typed(operand).ty) && !self.is_weak(it))
        };
        if operands.iter().any(|operand| is_string(without_casts(operand))) && !self.inspection.is_measured {
            let text = "result of comparison against a string literal is unspecified; use strcmp";
            self.flag(Warning::StringCompare, location, &operands, text);
        } else if array(operands[0]).zip(array(operands[1])).is_some_and(|pair| pair.0 != pair.1) && is_spelled_out() {
            let text = "this compares the addresses of two arrays, not their elements";
            self.flag_types(Warning::TautologicalCompare, location, &operands, text);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rank;

    #[test]
    fn a_comparison_is_decided_just_if_all_values_agree() {
        let operators = [Op::Less, Op::LessEqual, Op::Greater, Op::GreaterEqual, Op::Equal, Op::NotEqual];
        for common in [false, true].map(|is_signed| Integer { rank: Rank::BitPrecise, bits: 5, is_signed }) {
            for range in (1..=5).flat_map(|width| [false, true].map(|has_sign| Range { width, has_sign })) {
                for (operator, constant) in
                    operators.into_iter().flat_map(|it| (0..32).map(move |constant| (it, constant)))
                {
                    let mut results = (range.ends().0..=range.ends().1).map(|x| compare(operator, common, x, constant));
                    let expected = results.next().filter(|&first| results.all(|result| result == first));
                    assert_eq!(
                        decide(range, operator, constant, common).map(|it| it.0),
                        expected,
                        "{range:?} {operator:?} {constant}"
                    );
                }
            }
        }
    }
}
