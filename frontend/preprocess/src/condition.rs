//! Evaluates the expression of `#if`, in which every integer is as wide as `intmax_t` (C17 6.10.1).

use crate::token::{Token, TokenKind};
use crate::{Preprocessor, literal};
use sancc_options::{LanguageOptions, Standard};
use sancc_source::{Context, Location, Warning, limits};

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    is_unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self { bits: u64::from(truth), is_unsigned: false }
    }
}

impl Value {
    fn widened(self, is_unsigned: bool) -> i128 {
        if is_unsigned { i128::from(self.bits) } else { i128::from(self.bits as i64) }
    }
}

type Outcome = Result<Value, (Location, String)>;

impl Preprocessor<'_, '_> {
    pub(crate) fn evaluate_condition(&mut self) -> bool {
        let mut tokens = self.take_buffer();
        let mut is_valid = true;
        loop {
            let mut token = self.next_expanded();
            if token.kind == TokenKind::Identifier && token.symbol == self.words.defined {
                if token.location.is_in_macro() {
                    self.check_made_defined(token.location);
                }
                let is_parenthesized = self.take_left_paren();
                let name = self.next_unexpanded();
                if is_valid && name.kind != TokenKind::Identifier {
                    self.context.error(name.location, "macro name must be an identifier");
                    is_valid = false;
                } else if is_valid && is_parenthesized && self.next_unexpanded().kind != TokenKind::RightParen {
                    self.context.error(name.location, "missing ')' after 'defined'");
                    is_valid = false;
                }
                self.note_macro_use(name);
                token = self.number_token(u64::from(self.definition(name.symbol).is_some()), token);
            }
            tokens.push(token);
            if token.kind == TokenKind::LineEnd {
                break;
            }
        }
        let truth = is_valid && self.evaluate_tokens(&tokens).is_some_and(|value| value != 0);
        self.return_buffer(tokens);
        truth
    }

    /// Evaluates expanded tokens, the last of which ends the expression.
    pub(crate) fn evaluate_tokens(&mut self, tokens: &[Token]) -> Option<u64> {
        let language = &self.options.language;
        let mut evaluator = Evaluator { context: self.context, language, tokens, depth: 0 };
        let outcome = evaluator.expression(0, true).and_then(|value| match evaluator.tokens {
            [extra, _, ..] => {
                Err((extra.location, "token is not a valid binary operator in a preprocessor expression".into()))
            }
            _ => Ok(value.bits),
        });
        outcome.map_err(|(location, message)| self.context.error(location, message)).ok()
    }
}

struct Evaluator<'e, 'a> {
    context: &'e mut Context<'a>,
    language: &'e LanguageOptions,
    tokens: &'e [Token],
    depth: u32,
}

fn precedence(kind: TokenKind) -> u8 {
    use TokenKind::*;
    match kind {
        Comma => 1,
        Question => 2,
        OrOr => 3,
        AndAnd => 4,
        Pipe => 5,
        Caret => 6,
        Ampersand => 7,
        EqualEqual | NotEqual => 8,
        Less | Greater | LessEqual | GreaterEqual => 9,
        ShiftLeft | ShiftRight => 10,
        Plus | Minus => 11,
        Star | Slash | Percent => 12,
        _ => 0,
    }
}

impl Evaluator<'_, '_> {
    fn next(&mut self) -> Token {
        let token = self.tokens[0];
        if self.tokens.len() > 1 {
            self.tokens = &self.tokens[1..];
        }
        token
    }

    fn expect(&mut self, kind: TokenKind) -> Result<(), (Location, String)> {
        let is_last = self.tokens.len() == 1;
        match self.next() {
            token if token.kind == kind && !is_last => Ok(()),
            token => Err((token.location, format!("expected '{}' in preprocessor expression", kind.spelling()))),
        }
    }

    /// Reads operators that bind more tightly than `floor`. Where `is_live` is false, the value cannot matter.
    fn expression(&mut self, floor: u8, is_live: bool) -> Outcome {
        self.depth += 1;
        if self.depth > limits::on_this_stack(limits::NESTING) {
            return Err((
                self.tokens[0].location,
                format!("nesting is deeper than the limit of {}", limits::on_this_stack(limits::NESTING)),
            ));
        }
        let mut left = self.operand(is_live)?;
        while precedence(self.tokens[0].kind) > floor {
            let operator = self.next();
            let level = precedence(operator.kind);
            let truth = left.bits != 0;
            left = match operator.kind {
                TokenKind::Question => {
                    let then = self.expression(0, is_live && truth)?;
                    self.expect(TokenKind::Colon)?;
                    let otherwise = self.expression(level - 1, is_live && !truth)?;
                    let bits = if truth { then.bits } else { otherwise.bits };
                    Value { bits, is_unsigned: then.is_unsigned || otherwise.is_unsigned }
                }
                TokenKind::AndAnd => (self.expression(level, is_live && truth)?.bits != 0 && truth).into(),
                TokenKind::OrOr => (self.expression(level, is_live && !truth)?.bits != 0 || truth).into(),
                _ => {
                    let right = self.expression(level, is_live)?;
                    self.check_operation(operator, [left, right], is_live);
                    binary(operator, left, right, is_live)?
                }
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn check_operation(&mut self, operator: Token, operands: [Value; 2], is_live: bool) {
        let [first, second] = operands.map(|operand| operand.bits as i64);
        let is_unsigned = operands.iter().any(|operand| operand.is_unsigned);
        let overflows = match operator.kind {
            TokenKind::Comma if is_live || self.language.standard == Standard::C89 => {
                return self.context.warn(
                    Warning::Pedantic,
                    operator.location,
                    "a comma in a condition is an extension",
                );
            }
            _ if !is_live => return,
            TokenKind::ShiftLeft if operands[0].is_unsigned => {
                operands[1].bits > u64::from(first.leading_zeros()).min(63)
            }
            TokenKind::ShiftLeft => operands[1].bits >= u64::from(first.leading_zeros().max(first.leading_ones())),
            TokenKind::ShiftRight => operands[1].bits >= 64,
            _ if is_unsigned => {
                if operands.iter().any(|operand| operand.widened(operand.is_unsigned) < 0) {
                    self.context.warn(
                        Warning::Unnamed,
                        operator.location,
                        "a negative operand becomes a large unsigned one",
                    );
                }
                false
            }
            TokenKind::Plus => first.checked_add(second).is_none(),
            TokenKind::Minus => first.checked_sub(second).is_none(),
            TokenKind::Star => first.checked_mul(second).is_none(),
            TokenKind::Slash => (first, second) == (i64::MIN, -1),
            _ => false,
        };
        if overflows {
            self.context.warn(Warning::Unnamed, operator.location, "this operation overflows in the preprocessor");
        }
    }

    fn check_integer(&mut self, token: Token, integer: literal::Integer, is_live: bool) {
        let standard = self.language.standard;
        if let Some((warning, message)) = literal::extension(token.spelling(&self.context.names), true, standard) {
            self.context.warn(warning, token.location, message);
        }
        if is_live && integer.is_decimal && !integer.is_unsigned && integer.value > i64::MAX as u128 {
            self.context.warn(
                Warning::ImplicitlyUnsignedLiteral,
                token.location,
                "this literal is too large to be signed",
            );
        }
    }

    fn operand(&mut self, is_live: bool) -> Outcome {
        let token = self.next();
        let spelling = token.spelling(&self.context.names);
        let failure = |message: String| (token.location, message);
        match token.kind {
            TokenKind::Number => match literal::number(spelling).map_err(failure)? {
                literal::Number::Integer(integer) if !integer.is_imaginary => {
                    let bits = u64::try_from(integer.value).map_err(|_| failure(literal::TOO_LARGE.into()))?;
                    self.check_integer(token, integer, is_live);
                    Ok(Value { bits, is_unsigned: integer.is_unsigned || bits > i64::MAX as u64 })
                }
                literal::Number::Wide { .. } => Err(failure(literal::TOO_LARGE.into())),
                _ => Err(failure("floating point literal in preprocessor expression".into())),
            },
            TokenKind::Character => {
                let character = literal::character(spelling, self.language).map_err(failure)?;
                // Four are the usual way to write a tag.
                if character.length > 1 && character.length != 4 {
                    self.context.warn(Warning::Multichar, token.location, "multi-character character constant");
                }
                let is_unsigned = match character.encoding {
                    literal::Encoding::Plain => self.language.unsigned_char,
                    literal::Encoding::Wide => false,
                    _ => true,
                };
                Ok(Value { bits: character.value as u64, is_unsigned })
            }
            TokenKind::Identifier => {
                let name = String::from_utf8_lossy(spelling);
                if self.tokens[0].kind == TokenKind::LeftParen {
                    return Err(failure(format!("function-like macro '{name}' is not defined")));
                }
                let is_keyword = self.language.standard >= Standard::C23 && (name == "true" || name == "false");
                if is_live && !is_keyword && self.context.warns(Warning::Undef, token.location) {
                    self.context.warn(
                        Warning::Undef,
                        token.location,
                        format!("'{name}' is not defined, evaluates to 0"),
                    );
                }
                Ok((is_keyword && name == "true").into())
            }
            TokenKind::LeftParen => {
                let value = self.expression(0, is_live)?;
                self.expect(TokenKind::RightParen).map(|()| value)
            }
            TokenKind::Plus | TokenKind::Minus | TokenKind::Tilde | TokenKind::Bang => {
                let value = self.expression(u8::MAX, is_live)?;
                Ok(match token.kind {
                    TokenKind::Minus => Value { bits: value.bits.wrapping_neg(), ..value },
                    TokenKind::Tilde => Value { bits: !value.bits, ..value },
                    TokenKind::Bang => (value.bits == 0).into(),
                    _ => value,
                })
            }
            TokenKind::LineEnd => Err(failure("expected value in expression".into())),
            _ => Err(failure("invalid token at start of a preprocessor expression".into())),
        }
    }
}

fn binary(operator: Token, left: Value, right: Value, is_live: bool) -> Outcome {
    let is_unsigned = left.is_unsigned || right.is_unsigned;
    let (first, second) = (left.widened(is_unsigned), right.widened(is_unsigned));
    let result = match operator.kind {
        TokenKind::Comma => return Ok(right),
        TokenKind::EqualEqual => return Ok((first == second).into()),
        TokenKind::NotEqual => return Ok((first != second).into()),
        TokenKind::Less => return Ok((first < second).into()),
        TokenKind::Greater => return Ok((first > second).into()),
        TokenKind::LessEqual => return Ok((first <= second).into()),
        TokenKind::GreaterEqual => return Ok((first >= second).into()),
        TokenKind::ShiftLeft => return Ok(Value { bits: (first << right.bits.min(64)) as u64, ..left }),
        TokenKind::ShiftRight => {
            return Ok(Value { bits: (left.widened(left.is_unsigned) >> right.bits.min(63)) as u64, ..left });
        }
        TokenKind::Slash | TokenKind::Percent if second == 0 && is_live => {
            return Err((operator.location, "division by zero in preprocessor expression".into()));
        }
        TokenKind::Slash => first.checked_div(second).unwrap_or(0),
        TokenKind::Percent => first.checked_rem(second).unwrap_or(0),
        TokenKind::Star => first.wrapping_mul(second),
        TokenKind::Plus => first + second,
        TokenKind::Minus => first - second,
        TokenKind::Ampersand => first & second,
        TokenKind::Pipe => first | second,
        _ => first ^ second,
    };
    Ok(Value { bits: result as u64, is_unsigned })
}
