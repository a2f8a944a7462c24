//! `__attribute__((...))`, `[[...]]`, `__declspec(...)`, and the keywords that name a calling convention.

use crate::expressions::assignment;
use crate::input::*;
use crate::remarks::Remark;
use crate::syntax::{Attribute, Attributes, Expr};
use sancc_preprocess::TokenKind::{self, *};
use sancc_source::Symbol;

#[inline]
pub fn starts_attribute(input: &mut Input, distance: usize) -> bool {
    match input.ahead(distance).kind {
        TokenKind::Attribute | Declspec | Convention => true,
        LeftBracket => input.ahead(distance + 1).kind == LeftBracket,
        _ => false,
    }
}

/// The distance to the first token after any attributes that start at `distance`.
pub fn distance_past_attributes(input: &mut Input, mut distance: usize) -> usize {
    while starts_attribute(input, distance) {
        distance = match input.ahead(distance).kind {
            Convention => distance + 1,
            LeftBracket => distance_past_brackets(input, distance),
            _ => distance_past_brackets(input, distance + 1),
        };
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
        if input.kind() == Convention {
            list.push(keyword_attribute(input.advance()));
            continue;
        }
        if input.kind() == Declspec {
            let namespace = input.advance().symbol;
            input.require(LeftParen)?;
            while input.kind() == Identifier || input.kind().is_keyword() {
                list.push(Attribute { namespace, ..attribute(input, false)? });
                input.eat(Comma);
            }
            input.require(RightParen)?;
            continue;
        }
        let is_standard = !input.eat(TokenKind::Attribute);
        let (open, close) = if is_standard { (LeftBracket, RightBracket) } else { (LeftParen, RightParen) };
        if is_standard {
            input.remark(Remark::StandardAttribute, 0);
        }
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

pub fn keyword_attribute<'s>(keyword: sancc_preprocess::Token) -> Attribute<'s> {
    Attribute {
        namespace: Symbol::EMPTY,
        name: name_of(keyword),
        arguments: &[],
        is_garbled: false,
        is_standard: false,
        inner_derivations: 0,
        stars_after: 0,
    }
}

fn attribute<'s>(input: &mut Input<'s, '_>, is_standard: bool) -> Parsed<Attribute<'s>> {
    let (mut namespace, mut name) = (Symbol::EMPTY, name_of(input.advance()));
    if is_standard && input.eat(Colon) {
        input.require(Colon)?;
        (namespace, name) = (name.symbol, name_of(input.advance()));
    }
    let arguments = if input.kind() == LeftParen { arguments(input)? } else { Some(&[][..]) };
    let (arguments, is_garbled) = (arguments.unwrap_or_default(), arguments.is_none());
    Ok(Attribute { namespace, name, arguments, is_garbled, is_standard, inner_derivations: 0, stars_after: 0 })
}

/// Unknown attributes may hold any balanced tokens. Nothing if they start as an expression, but are none.
fn arguments<'s>(input: &mut Input<'s, '_>) -> Parsed<Option<&'s [Expr<'s>]>> {
    let first = input.ahead(1).kind;
    let is_passed_over = first == RightParen || (first.is_keyword() && crate::specifiers::starts_type(input, 1));
    if !is_passed_over {
        let (checkpoint, errors) = (input.save(), input.shared().errors.len());
        let arguments = input.parse(parenthesized(comma_separated(rule(assignment))));
        if arguments.is_ok() || input.shared().errors.len() > errors {
            return arguments.map(Some);
        }
        input.shared().failure = None;
        input.rewind(checkpoint);
    }
    (0..distance_past_brackets(input, 0)).for_each(|_| input.step());
    Ok(is_passed_over.then_some(&[]))
}
