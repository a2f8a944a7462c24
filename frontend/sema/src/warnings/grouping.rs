//! Operators that bind otherwise than a reader may think.

use super::Written;
use super::written::{is_logical, is_string, operator_of};
use crate::spans::first_token;
use crate::{BinaryOperator as Op, Sema};
use sancc_parse::syntax::{Conditional, ExprKind as Syntax, UnaryOperator as Unary};
use sancc_source::Warning;

/// From the one that binds most tightly.
fn bitwise_rank(operator: Op) -> Option<usize> {
    [Op::And, Op::Xor, Op::Or].iter().position(|&each| each == operator)
}

fn is_ordering(operator: Op) -> bool {
    matches!(operator, Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual)
}

impl Sema<'_, '_> {
    /// Reports that `inner` is worked out before `outer`. The fix keeps that meaning.
    fn flag_grouping(&mut self, warning: Warning, at: &Written, outer: &Written, inner: &Written) -> bool {
        self.may_warn(warning) && {
            let (outer, operator) = (self.spelling_at(outer.position), self.spelling_at(inner.position));
            let is_shown =
                self.flag(warning, at.location, &[inner], format!("'{operator}' binds more tightly than '{outer}'"));
            if is_shown {
                self.add_note(inner.location, "parentheses say that this is meant");
                self.add_parentheses(self.span(inner));
            }
            is_shown
        }
    }

    /// Offers the other grouping: from the start of `first` to the end of `last`.
    fn suggest_grouping(&mut self, outer: &Written, first: &Written, last: &Written) {
        self.add_note(
            outer.location,
            format!("these parentheses make '{}' come first", self.spelling_at(outer.position)),
        );
        self.add_parentheses(self.token_span(first_token(first), self.last_token(last)));
    }

    pub(super) fn check_grouping(&mut self, written: &Written, operator: Op, left: &Written, right: &Written) {
        let (inner, is_in_macro) = ([left, right].map(operator_of), written.location.is_in_macro());
        if let Syntax::Unary(Unary::Not, negated) = left.kind
            && (operator.is_comparison() || operator == Op::And)
            && !self.is_boolean(right)
            && !self.is_boolean(negated)
            && self.flag_grouping(Warning::LogicalNotParentheses, left, written, left)
        {
            self.suggest_grouping(written, negated, right);
        }
        if let Some(rank) = bitwise_rank(operator) {
            let ranks = inner.map(|it| it.and_then(bitwise_rank));
            match (inner.map(|it| it.is_some_and(Op::is_comparison)), left.kind, right.kind) {
                _ if ranks != [None; 2] => {}
                ([true, false], Syntax::Binary(_, _, nearest), _)
                    if self.flag_grouping(Warning::Parentheses, written, written, left) =>
                {
                    self.suggest_grouping(written, nearest, right)
                }
                ([false, true], _, Syntax::Binary(_, nearest, _))
                    if self.flag_grouping(Warning::Parentheses, written, written, right) =>
                {
                    self.suggest_grouping(written, left, nearest)
                }
                _ => {}
            }
            for (operand, own) in [left, right].into_iter().zip(ranks) {
                if own.is_some_and(|own| own < rank) && !is_in_macro {
                    self.flag_grouping(Warning::BitwiseOperatorParentheses, operand, written, operand);
                }
            }
        } else if is_ordering(operator) && inner[0].is_some_and(is_ordering) {
            let text = "this compares the truth of the first comparison; a range needs '&&'";
            self.flag(Warning::Parentheses, written.location, &[left], text);
        } else if operator.is_shift() {
            for (operand, own) in [left, right].into_iter().zip(inner) {
                if matches!(own, Some(Op::Add | Op::Subtract)) {
                    self.flag_grouping(Warning::ShiftOperatorParentheses, operand, written, operand);
                }
            }
        } else if operator == Op::LogicalOr && !is_in_macro {
            // With a string at the outer end, as in `a || b && "why"`, either grouping means the same.
            let on_left = match left.kind {
                Syntax::Binary(Op::LogicalAnd, first, _) if !is_string(first) => Some(left),
                Syntax::Binary(
                    Op::LogicalOr,
                    _,
                    middle @ Written { kind: Syntax::Binary(Op::LogicalAnd, _, last), .. },
                ) if is_string(last) => Some(middle),
                _ => None,
            };
            let on_right = matches!(right.kind, Syntax::Binary(Op::LogicalAnd, _, last) if !is_string(last));
            for operand in on_left.into_iter().chain(on_right.then_some(right)) {
                self.flag_grouping(Warning::LogicalOperatorParentheses, operand, written, operand);
            }
        }
    }

    pub(super) fn check_conditional(&mut self, written: &Written, parts: &Conditional) {
        if let Some(then) = &parts.then {
            self.check_mixed_enumerations(written, [then, &parts.otherwise], Warning::EnumCompareConditional);
            self.check_enumeration_with_float(written, [then, &parts.otherwise]);
        }
        let Syntax::Binary(operator, _, last) = parts.condition.kind else { return };
        let warning = match operator {
            Op::And | Op::Or => Warning::BitwiseConditionalParentheses,
            Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Remainder | Op::ShiftLeft | Op::ShiftRight => {
                Warning::Parentheses
            }
            _ => return,
        };
        let (types, ty) = (&self.unit.types, self.typed(last).ty);
        let looks_like_condition = match last.without_parens().kind {
            _ if types.is_bool(ty) => true,
            Syntax::Binary(operator, ..) => operator.is_comparison() || is_logical(operator),
            Syntax::Unary(operator, _) => operator == Unary::Not,
            _ => types.is_pointer(ty),
        };
        if looks_like_condition && self.flag_grouping(warning, written, written, &parts.condition) {
            self.suggest_grouping(written, last, &parts.otherwise);
        }
    }
}
