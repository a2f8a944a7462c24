//! `__attribute__((...))` and `[[...]]`.

use crate::expressions::assignment;
use crate::input::*;
use crate::syntax::{Attribute, Attributes, Expr};
use sancc_preprocess::TokenKind::{self, *};
use sancc_source::Symbol;

#[inline]
pub fn starts_attribute(input: &mut Input, distance: usize) -> bool {
    match input.ahead(distance).kind {
        TokenKind::Attribute => true,
        LeftBracket => input.ahead(distance + 1).kind == LeftBracket,
        _ => false,
    }
}

/// The distance to the first token after any attributes that start at `distance`.
pub fn distance_past_attributes(input: &mut Input, mut distance: usize) -> usize {
    while starts_attribute(input, distance) {
        distance += usize::from(input.ahead(distance).kind == TokenKind::Attribute);
        distance = distance_past_brackets(input, distance);
    }
    distance
}

fn distance_past_brackets(input: &mut Input, mut distance: usize) -> usize {
    let mut depth = 0;
    loop {
        match input.ahead(distance).kind {
            LeftParen | LeftBracket => depth += 1,
            RightParen | RightBracket => depth -= 1,
            End => return distance,
            _ => {}
        }
        distance += 1;
        if depth <= 0 {
            return distance;
        }
    }
}

/// Reads any attributes, and returns them after `earlier`.
#[inline]
pub fn attributes<'s>(input: &mut Input<'s, '_>, earlier: Attributes<'s>) -> Parsed<Attributes<'s>> {
    if starts_attribute(input, 0) { input.nested(|input| attribute_lists(input, earlier)) } else { Ok(earlier) }
}

fn attribute_lists<'s>(input: &mut Input<'s, '_>, earlier: Attributes<'s>) -> Parsed<Attributes<'s>> {
    let mut list = earlier.to_vec();
    while starts_attribute(input, 0) {
        let is_standard = !input.eat(TokenKind::Attribute);
        let (open, close) = if is_standard { (LeftBracket, RightBracket) } else { (LeftParen, RightParen) };
        input.require(open)?;
        input.require(open)?;
        loop {
            if input.kind() == Identifier || input.kind().is_keyword() {
                list.push(attribute(input, is_standard)?);
            }
            if !input.eat(Comma) {
                break;
            }
        }
        input.require(close)?;
        input.require(close)?;
    }
    Ok(input.keep_all(&list))
}

fn attribute<'s>(input: &mut Input<'s, '_>, is_standard: bool) -> Parsed<Attribute<'s>> {
    let (mut namespace, mut name) = (Symbol::EMPTY, name_of(input.advance()));
    if is_standard && input.eat(Colon) {
        input.require(Colon)?;
        (namespace, name) = (name.symbol, name_of(input.advance()));
    }
    let arguments = if input.kind() == LeftParen { arguments(input)? } else { &[] };
    Ok(Attribute { namespace, name, arguments, is_standard, inner_derivations: 0 })
}

/// Unknown attributes may hold any balanced tokens, so arguments that do not start as an expression are passed over.
fn arguments<'s>(input: &mut Input<'s, '_>) -> Parsed<&'s [Expr<'s>]> {
    let first = input.ahead(1).kind;
    if first == RightParen || (first.is_keyword() && crate::specifiers::starts_type(input, 1)) {
        (0..distance_past_brackets(input, 0)).for_each(|_| input.step());
        return Ok(&[]);
    }
    input.parse(parenthesized(comma_separated(rule(assignment))))
}
