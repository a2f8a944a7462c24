//! The text that an expression covers. The syntax tree keeps one token of each node, and the rest follow from it.

use crate::{Sema, syntax};
use sancc_preprocess::TokenKind;
use sancc_source::Span;
use syntax::{Call, Conditional, Expr, ExprKind, Operand, UnaryOperator};

/// The index of an expression's first token.
pub(crate) fn first_token(mut expression: &Expr) -> u32 {
    loop {
        expression = match expression.kind {
            ExprKind::Binary(_, first, _)
            | ExprKind::Assign(_, first, _)
            | ExprKind::Index(first, _)
            | ExprKind::Member { base: first, .. }
            | ExprKind::Unary(UnaryOperator::PostIncrement | UnaryOperator::PostDecrement, first)
            | ExprKind::Call(Call { callee: first, .. })
            | ExprKind::Conditional(Conditional { condition: first, .. }) => first,
            _ => return expression.position,
        }
    }
}

impl Sema<'_, '_> {
    /// The index of the bracket that closes the one at `open`.
    pub(crate) fn closing_token(&self, open: u32) -> u32 {
        use TokenKind::{LeftBrace, LeftBracket, LeftParen, RightBrace, RightBracket, RightParen};
        let mut depth = 0;
        let length = self.tokens[open as usize..].iter().position(|token| {
            depth += i32::from(matches!(token.kind, LeftParen | LeftBracket | LeftBrace));
            depth -= i32::from(matches!(token.kind, RightParen | RightBracket | RightBrace));
            depth == 0
        });
        open + length.unwrap_or(0) as u32
    }

    pub(crate) fn last_token(&self, mut expression: &Expr) -> u32 {
        use ExprKind::*;
        loop {
            let position = expression.position;
            expression = match expression.kind {
                Unary(UnaryOperator::PostIncrement | UnaryOperator::PostDecrement, _) => return position,
                Identifier(_) | Number(_) | Character(_) | Boolean(_) | Nullptr | FunctionName(_) => return position,
                String(tokens) => return position + tokens.len() as u32 - 1,
                Member { .. } | LabelAddress(_) => return position + 1,
                Paren(_) | Call(_) | Index(..) | Statements(_) => return self.closing_token(position),
                CompoundLiteral(..) => return self.closing_token(self.closing_token(position) + 1),
                Unary(_, last) | Binary(_, _, last) | Assign(_, _, last) | Cast(_, last) => last,
                Sizeof(Operand::Expression(last)) | Alignof(Operand::Expression(last)) => last,
                Conditional(conditional) => &conditional.otherwise,
                _ => return self.closing_token(position + 1),
            }
        }
    }

    /// Of the tokens with these indices, and those between.
    pub(crate) fn token_span(&self, first: u32, last: u32) -> Span {
        let [first, last] = [first, last].map(|index| self.tokens[index as usize]);
        self.context.span(first.location, last.location, last.spelling(&self.context.names).len())
    }

    pub(crate) fn span(&self, expression: &Expr) -> Span {
        self.token_span(first_token(expression), self.last_token(expression))
    }

    /// Underlines an operand for the last message.
    pub(crate) fn underline(&mut self, expression: &Expr) {
        self.context.underline(self.span(expression), "");
    }
}
