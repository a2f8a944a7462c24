//! The string literals that a format argument may be, and the places of their bytes.

use crate::attributes::FormatKind;
use crate::warnings::Written;
use crate::warnings::written::without_casts;
use crate::{Base, BinaryOperator as Op, Constant, ExprKind, Qualifiers, Sema};
use sancc_parse::syntax::{Conditional, ExprKind as Syntax, UnaryOperator as Unary};
use sancc_preprocess::Token;
use sancc_preprocess::literal::{Encoding, decode};
use sancc_source::{Location, Span};
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) struct Literal<'w, 'a> {
    /// Without the terminator.
    pub text: &'a [u8],
    pub is_wide: bool,
    /// Empty if the call has it from a constant. `text` starts so many bytes into them.
    tokens: &'w [Token],
    skipped: usize,
    pub written: &'w Written<'w>,
}

impl Literal<'_, '_> {
    /// The location of the token that holds a byte.
    pub fn token_at(&self, byte: Location) -> Location {
        let starts = self.tokens.iter().map(|token| token.location);
        starts.filter(|&start| start <= byte).max().unwrap_or(byte)
    }
}

impl<'a> Sema<'_, 'a> {
    /// Says whether the format is sure to be one of those that are found, or one that the caller's callers are checked for.
    pub(super) fn find_literals<'w>(
        &mut self,
        written: &'w Written<'w>,
        kind: FormatKind,
        found: &mut Vec<Literal<'w, 'a>>,
    ) -> bool {
        let inner = without_casts(written);
        match inner.kind {
            Syntax::Conditional(Conditional { condition, then, otherwise }) => {
                let truth = self.truth_of(self.typed(condition));
                (truth == Some(false) || self.find_literals(then.as_ref().unwrap_or(condition), kind, found))
                    && (truth == Some(true) || self.find_literals(otherwise, kind, found))
            }
            Syntax::Call(call) => {
                let position = self.callee(&call.callee).and_then(|id| self.unit[id].attributes.rare().format_argument);
                let format = position.and_then(|position| call.arguments.get(usize::from(position).wrapping_sub(1)));
                format.is_some_and(|format| self.find_literals(format, kind, found))
            }
            Syntax::FunctionName(_) => true,
            _ if self.is_null(inner) => true,
            _ => {
                self.literal_in(inner).map(|literal| found.push(literal)).is_some()
                    || self.is_checked_parameter(inner, kind)
            }
        }
    }

    pub(super) fn literal_in<'w>(&mut self, written: &'w Written<'w>) -> Option<Literal<'w, 'a>> {
        let (value, mut inner) = (self.value_of(written), without_casts(written));
        if let ExprKind::Local(id) = self.typed(inner).kind
            && let Some(text) = self.inspection.strings.get(&id)
        {
            let text = text.strip_suffix(b"\0").unwrap_or(text);
            return Some(Literal { text, is_wide: false, tokens: &[], skipped: 0, written });
        }
        let Constant::Address(base, offset) = self.unit.evaluate(&value)? else { return None };
        let is_constant = self.target_of(inner).is_some_and(|it| it.has(Qualifiers::CONST));
        while let Syntax::Binary(Op::Add | Op::Subtract, first, _)
        | Syntax::Unary(Unary::AddressOf, first)
        | Syntax::Index(first, _) = inner.kind
        {
            inner = without_casts(first);
        }
        let tokens = if let Syntax::String(tokens) = inner.kind { tokens } else { &[] };
        if matches!(inner.kind, Syntax::Member { .. }) || (matches!(inner.kind, Syntax::Identifier(_)) && !is_constant)
        {
            return None;
        }
        let (skipped, bytes) = (usize::try_from(offset).ok()?, self.unit.evaluator(true, false).data_of(base)?.bytes);
        let text = bytes.get(skipped..)?;
        // An array may have room to spare.
        let text = match base {
            Base::String(..) => text.split_last()?.1,
            _ => &text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)],
        };
        Some(Literal { text, is_wide: matches!(base, Base::String(_, 2..)), tokens, skipped, written })
    }

    /// A function with the `format` attribute may pass its own format on.
    fn is_checked_parameter(&self, written: &Written, kind: FormatKind) -> bool {
        let format = self.function.as_ref().and_then(|function| self.format_of(function.id));
        let ExprKind::Local(id) = self.typed(written).kind else { return false };
        format.is_some_and(|format| {
            format.0 == kind && self.parameter_index(id) == Some(u32::from(format.1).wrapping_sub(1))
        })
    }

    /// Where a byte of the literal was written, and whether the source has it just so.
    fn place_of_byte(&self, literal: &Literal, index: usize) -> (Location, bool) {
        let (mut rest, mut decoded) = (index + literal.skipped, Vec::new());
        for token in literal.tokens {
            let spelling = self.context.names.bytes(token.symbol);
            decoded.clear();
            let _ = decode(spelling, Encoding::Plain, &mut decoded);
            if rest >= decoded.len() {
                rest -= decoded.len();
                continue;
            }
            let mut at = spelling.iter().position(|&byte| byte == b'"').unwrap_or(0) + 1;
            for _ in 0..rest {
                at += match spelling[at..] {
                    [b'\\', b'0'..=b'7' | b'x' | b'u' | b'U', ..] => return (token.location, false),
                    [b'\\', ..] => 2,
                    _ => 1,
                };
            }
            let is_spelled = !token.location.is_in_macro_body() && !token.is_made();
            return (if is_spelled { token.location.advanced(at as u32) } else { token.location }, is_spelled);
        }
        (literal.tokens.last().map_or(literal.written.start(), |last| last.location), false)
    }

    /// Where to report these bytes, and their text if that can be pointed at.
    pub(super) fn place_of_bytes(&self, literal: &Literal, bytes: Range<usize>) -> (Location, Option<Span>) {
        let (first, last) =
            (self.place_of_byte(literal, bytes.start), self.place_of_byte(literal, bytes.end.max(bytes.start + 1) - 1));
        let is_whole = first.1 && last.1 && last.0 == first.0.advanced(bytes.len().max(1) as u32 - 1);
        (first.0, is_whole.then(|| self.context.span(first.0, last.0, 1)))
    }
}
