//! Values that are tested for truth, and the logical operators.

use super::Written;
use super::comparisons::{compare, mirrored};
use super::written::{Variable, is_logical, place_of};
use crate::spans::first_token;
use crate::{Attribute, BinaryOperator as Op, ExprKind, Integer, Qualifiers, Sema, Type, TypeKind};
use sancc_parse::syntax::{Conditional, ExprKind as Syntax, UnaryOperator as Unary};
use sancc_preprocess::{Token, TokenKind};
use sancc_source::{Location, Warning};

/// A condition of more tokens is not searched for macros, and so draws no warning that they would excuse.
const LONGEST_DECIDED: u32 = 200;

impl Sema<'_, '_> {
    #[inline]
    pub(super) fn check_statement_condition(&mut self, written: &Written) {
        match written.kind {
            Syntax::Assign(operator @ (None | Some(Op::Or)), ..) => {
                let text = "using the result of an assignment as a condition without parentheses";
                if self.flag(Warning::Parentheses, written.location, &[written], text) {
                    self.add_note(written.location, "parentheses say that the assignment is meant");
                    self.add_parentheses(self.span(written));
                    let comparison = if operator.is_none() { "==" } else { "!=" };
                    self.suggest_token(written.position, comparison, format!("'{comparison}' compares"));
                }
            }
            Syntax::Paren(inner) if !written.location.is_in_macro() => {
                let inner = inner.without_parens();
                if let Syntax::Binary(Op::Equal, left, _) = inner.kind
                    && let place = self.typed(left)
                    && place.is_lvalue()
                    && self.unit.types.is_scalar(place.ty)
                    && !place.ty.has(Qualifiers::CONST)
                    && self.flag(
                        Warning::ParenthesesEquality,
                        inner.location,
                        &[inner],
                        "double parentheses mark an assignment, but this compares",
                    )
                {
                    let close = self.last_token(written);
                    self.add_note(inner.location, "drop one pair if the comparison is meant");
                    self.add_fix(&[
                        (self.token_span(written.position, written.position), ""),
                        (self.token_span(close, close), ""),
                    ]);
                    self.suggest_token(inner.position, "=", "'=' assigns");
                }
            }
            _ => {}
        }
    }

    /// For a condition, or an operand of `!`, `&&` or `||`.
    #[inline]
    pub(super) fn check_truth_test(&mut self, written: &Written, context: Location) {
        if self.may_warn_of_unreachable_code() {
            self.note_if_configured(written);
        }
        let inner = written.without_parens();
        let is_test =
            matches!(inner.kind, Syntax::Binary(operator, ..) if operator.is_comparison() || is_logical(operator));
        if !is_test && !self.inspection.is_measured {
            self.check_conversion_to_truth(inner, context);
        }
    }

    pub(super) fn check_conversion_to_truth(&mut self, written: &Written, context: Location) {
        match self.unit.types.kind(self.typed(written).ty) {
            _ if matches!(written.kind, Syntax::String(_)) => {
                self.flag(Warning::StringConversion, written.location, &[written], "a string literal is always true");
            }
            TypeKind::Pointer(_) | TypeKind::Array(..) | TypeKind::Function(_) => {
                self.check_never_null(written, context, None)
            }
            TypeKind::Float(_) => self.check_float_to_integer(written, Type::BOOL, context),
            _ => self.check_integer_as_truth(written),
        }
    }

    #[inline]
    pub(super) fn check_integer_as_truth(&mut self, written: &Written) {
        match written.kind {
            Syntax::Binary(Op::ShiftLeft, left, right) => {
                let known = match (self.literal(left), self.literal(right)) {
                    (Some(0), _) => Some(0),
                    (Some(_), Some(_)) => self.number_in(written),
                    _ => None,
                };
                if let Some(number) = known {
                    let text = format!("as a truth value, this shift is always {}", number != 0);
                    self.flag(Warning::TautologicalConstantCompare, written.location, &[written], text);
                } else if self.unit.types.is_signed(self.typed(written).ty)
                    && self.flag(
                        Warning::IntInBoolContext,
                        written.location,
                        &[written],
                        "the result of '<<' is taken for a truth value",
                    )
                {
                    self.suggest_token(written.position, "<", "'<' compares");
                }
            }
            Syntax::Conditional(Conditional { then: Some(then), otherwise, .. }) => {
                let arms = [then, otherwise].map(|arm| match arm.kind {
                    Syntax::Number(_) | Syntax::Unary(Unary::Minus, _)
                        if self.typed(arm).ty == self.typed(written).ty =>
                    {
                        self.signed_literal(arm)
                    }
                    _ => None,
                });
                if arms.iter().all(|arm| arm.is_some_and(|number| number != 0)) && arms != [Some(1); 2] {
                    let text = "as a truth value, either arm of this '?:' is true";
                    self.flag(Warning::TautologicalConstantCompare, written.start(), &[then, otherwise], text);
                }
            }
            Syntax::Binary(Op::Or, left, right) => {
                if let [None, Some(mask)] | [Some(mask), None] = [left, right].map(|it| self.plain_constant(it))
                    && self.typed(written).as_integer().is_none()
                    && mask != 0
                {
                    let text = "with these bits set, the result is always";
                    self.flag_decided(Warning::TautologicalBitwiseCompare, written, true, text);
                }
            }
            _ => {}
        }
    }

    /// For a pointer that is tested, or compared with null, which then gives `comparison`.
    pub(super) fn check_never_null(&mut self, written: &Written, context: Location, comparison: Option<bool>) {
        let written = written.without_parens();
        let (is_address, named) = match written.kind {
            Syntax::Unary(Unary::AddressOf, place) => (true, place.without_parens()),
            _ => (false, written),
        };
        let value = self.typed(named);
        let is_object = is_address || !self.unit.types.is_pointer(value.ty);
        let what = match (named.kind, value.kind) {
            (Syntax::Call(call), _) => match self.callee(&call.callee) {
                Some(id) if self.unit[id].attributes.has(Attribute::RETURNS_NONNULL) => {
                    "a result marked 'returns_nonnull'".to_owned()
                }
                _ => return,
            },
            (Syntax::Identifier(name), ExprKind::Local(id)) if !is_object && self.is_nonnull_parameter(id) => {
                format!("the 'nonnull' parameter '{}'", self.name(name))
            }
            // That is how to say that the address is meant.
            _ if is_address && self.unit.types.function(value.ty).is_some() => return,
            _ if !is_object || Variable::at(value).is_some_and(|it| self.is_weak(it)) => return,
            (Syntax::Identifier(name), _) => format!("the address of '{}'", self.name(name)),
            (Syntax::Member { name, .. }, _) => format!("the address of the member '{}'", self.name(name.symbol)),
            _ => return,
        };
        let is_function = self.unit.types.function(value.ty).is_some();
        let place = place_of(written);
        if place.is_in_macro_body() || (place.is_in_macro() && context.is_in_macro_body()) {
            return;
        }
        let (warning, text) = match comparison {
            Some(truth) => {
                (Warning::TautologicalPointerCompare, format!("{what} is never null, so this is always {truth}"))
            }
            None => (Warning::PointerBoolConversion, format!("{what} will always evaluate to 'true'")),
        };
        if self.flag_types(warning, place, &[written], text) && is_function {
            self.add_note(place, "a call needs parentheses");
            self.add_fix(&[(self.span(written).after(), "()")]);
        }
    }

    #[inline]
    pub(super) fn is_nonnull_parameter(&self, id: crate::LocalId) -> bool {
        let marked = self.function.as_ref().map_or(0, |function| self.unit[function.id].attributes.nonnull);
        marked != 0
            && self.parameter_index(id).is_some_and(|index| marked.unbounded_shr(index) & 1 == 1)
            && !self.unit[id].is_address_taken
            && !self.inspection.changed_parameters.contains(&id)
    }

    pub(super) fn check_logical(&mut self, written: &Written, operator: Op, left: &Written, right: &Written) {
        let is_odd_enumerator = |operand: &Written| {
            matches!(operand.kind, Syntax::Identifier(_))
                && self.typed(operand).as_integer().is_some_and(|it| it != 0 && it != 1)
        };
        let types = &self.unit.types;
        if is_odd_enumerator(left) || is_odd_enumerator(right) {
            self.flag(
                Warning::IntInBoolContext,
                written.location,
                &[left, right],
                "an enumerator is taken for a truth value",
            );
        } else if !written.location.is_in_macro()
            && self.number_in(right).is_some_and(|number| number != 0 && number != 1)
            && types.is_integer(self.typed(left).ty)
            && !types.is_bool(self.typed(left).ty)
        {
            let bitwise = if operator == Op::LogicalAnd { "&" } else { "|" };
            let text = format!("the right operand of '{bitwise}{bitwise}' is a constant");
            if self.flag(Warning::ConstantLogicalOperand, written.location, &[right], text) {
                self.suggest_token(written.position, bitwise, format!("'{bitwise}' works on bits"));
            }
        }
        let negates = |one: &Written, other: &Written| matches!(one.without_parens().kind, Syntax::Unary(Unary::Not, inner) if !matches!(inner.kind, Syntax::Paren(_)) && self.is_same_object(inner, other));
        if negates(left, right) || negates(right, left) {
            let text = "a value is joined with its own negation, which is always";
            self.flag_decided(Warning::TautologicalNegationCompare, written, operator == Op::LogicalOr, text);
        } else if let Some(truth) = self.overlap(operator, left, right) {
            self.flag_decided(
                Warning::TautologicalOverlapCompare,
                written,
                truth,
                "these comparisons together are always",
            );
        }
    }

    /// `x OPERATOR constant`, with the type that it is compared in.
    #[inline]
    fn as_test<'s>(&self, written: &Written<'s>) -> Option<(&'s Written<'s>, Op, &'s Written<'s>, Integer)> {
        let Syntax::Binary(operator, left, right) = written.without_parens().kind else { return None };
        let is_constant = |it: &Written| self.plain_constant(it).is_some();
        let ExprKind::Binary(_, converted, _) = self.typed(written).kind else { return None };
        let common = self.unit.types.integer(converted.ty).filter(|_| operator.is_comparison())?;
        match () {
            () if is_constant(right) => Some((left, operator, right, common)),
            () if is_constant(left) => Some((right, mirrored(operator), left, common)),
            () => None,
        }
    }

    /// The truth of `x < 1 && x > 2` and the like, if no `x` changes it.
    fn overlap(&self, operator: Op, left: &Written, right: &Written) -> Option<bool> {
        let (first, second) = (self.as_test(left)?, self.as_test(right)?);
        let enumerations = [first.2, second.2].map(|it| self.enumeration_of_enumerator(it));
        if !self.is_same_object(first.0, second.0) || first.3 != second.3 || enumerations[0] != enumerations[1] {
            return None;
        }
        let (common, one, other) = (first.3, self.typed(first.2).as_integer()?, self.typed(second.2).as_integer()?);
        let (least, greatest) = super::ranges::Range::of_type(common).ends();
        let samples = [least, one, one.min(other).wrapping_add(1), other, greatest];
        let results = samples.map(|x| [compare(first.1, common, x, one), compare(second.1, common, x, other)]);
        // If one side alone is known, that is another warning's matter.
        let varies = |side: usize| results.iter().any(|result| result[side] != results[0][side]);
        let joined =
            results.map(|[first, second]| if operator == Op::LogicalOr { first || second } else { first && second });
        (varies(0) && varies(1) && joined == [joined[0]; 5]).then_some(joined[0])
    }

    /// Reports a condition whose form decides it, and tells the flow graph. `text` is completed by the truth.
    #[cold]
    pub(super) fn flag_decided(&mut self, warning: Warning, written: &Written, truth: bool, text: &str) {
        let (first, last) = (first_token(written), self.last_token(written));
        if last - first >= LONGEST_DECIDED
            || self.tokens[first as usize..=last as usize].iter().any(|token| token.location.is_in_macro())
        {
            return;
        }
        self.inspection.decided.insert(self.typed(written).location, truth);
        if self.function.is_some() && !self.inspection.is_measured {
            self.flag(warning, written.location, &[written], format!("{text} {truth}"));
        }
    }

    /// A constant condition may differ elsewhere if it has a macro, a name or a `sizeof` in it. `(0)` says so too.
    pub(super) fn note_if_configured(&mut self, written: &Written) {
        if self.known_truth(self.typed(written)).is_none() {
            return;
        }
        let (first, last) = (first_token(written) as usize, self.last_token(written) as usize);
        let is_constant = self.truth_of(self.typed(written)).is_some();
        let varies = |token: &Token| match token.kind {
            _ if token.location.is_in_macro() => {
                !["true", "false"].iter().any(|name| self.is_from_macro(token.location, name))
            }
            kind => is_constant && matches!(kind, TokenKind::Identifier | TokenKind::Sizeof | TokenKind::Alignof),
        };
        if matches!(written.kind, Syntax::Paren(_)) || self.tokens[first..=last].iter().rev().any(varies) {
            self.inspection.configured.insert(self.typed(written).location);
        }
    }
}
