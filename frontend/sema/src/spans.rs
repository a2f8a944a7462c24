//! The text that an expression covers. The syntax tree keeps one token of each node, and the rest follow from it.

use crate::{Sema, syntax};
use sancc_preprocess::TokenKind;
use sancc_source::{Location, Span};
use syntax::{Expr, ExprKind, Operand, UnaryOperator};

/// The index of an expression's first token.
pub(crate) fn first_token(expression: &Expr) -> u32 {
    expression.leftmost().position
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
        let tokens = &self.tokens[first as usize..=last as usize];
        let (first, last) = (tokens[0], tokens[tokens.len() - 1]);
        let span = self.context.span(first.location, last.location, last.spelling(&self.context.names).len());
        // It may run from one argument of a macro to another.
        let is_parted = first.location.is_in_macro() && tokens.iter().any(|token| token.location.is_in_macro_body());
        Span { is_exact: span.is_exact && !is_parted, ..span }
    }

    pub(crate) fn span(&self, expression: &Expr) -> Span {
        self.token_span(first_token(expression), self.last_token(expression))
    }

    /// Underlines an operand for the last message.
    pub(crate) fn underline(&mut self, expression: &Expr) {
        self.context.underline(self.span(expression), "");
    }

    fn underline_operand(&mut self, operand: &Expr, location: Location) {
        let ty = self.type_of_operand(operand);
        let label = if self.unit.types.involves_error(ty) {
            String::new()
        } else {
            self.unit.types.spell(ty, &self.context.names)
        };
        self.context.underline_since(self.underlined, location, self.span(operand), &label);
    }

    /// Shows the operands and their types in the messages that checking an operator has just given.
    #[inline]
    pub(crate) fn underline_operands(&mut self, expression: &Expr) {
        if self.context.diagnostics.mark() != self.underlined {
            self.underline_each_operand(expression);
        }
    }

    #[cold]
    fn underline_each_operand(&mut self, expression: &Expr) {
        use ExprKind::*;
        if !self.has_tokens(expression) {
            return;
        }
        let mut show =
            |operands: &[&Expr], location| operands.iter().for_each(|it| self.underline_operand(it, location));
        match expression.kind {
            Binary(_, left, right) | Assign(_, left, right) | Index(left, right) => {
                show(&[left, right], expression.location)
            }
            Unary(_, operand) | Cast(_, operand) | Sizeof(Operand::Expression(operand)) => {
                show(&[operand], expression.location)
            }
            Member { base, name, .. } => show(&[base], name.location),
            Conditional(parts) => {
                show(&[parts.then.as_ref().unwrap_or(&parts.condition), &parts.otherwise], expression.location)
            }
            Call(call) => call.arguments.iter().for_each(|argument| show(&[argument], argument.start())),
            _ => {}
        }
        self.underlined = self.context.diagnostics.mark();
    }

    /// The same for a value that has just been returned, or made an initializer.
    #[inline]
    pub(crate) fn underline_converted(&mut self, expression: &Expr) {
        if self.context.diagnostics.mark() != self.underlined && self.has_tokens(expression) {
            self.underline_operand(expression, expression.start());
            self.underlined = self.context.diagnostics.mark();
        }
    }

    /// The numbers of a long table have none.
    pub(crate) fn has_tokens(&self, expression: &Expr) -> bool {
        self.tokens.get(expression.position as usize).is_some_and(|token| token.location == expression.location)
    }
}
