//! Initializers and designators (C17 6.7.9).

use crate::expressions::{assignment, conditional, kept};
use crate::input::*;
use crate::remarks::Remark;
use crate::syntax::{Designator, Expr, Initializer, InitializerItem};
use chumsky::Parser;
use sancc_preprocess::TokenKind::*;

pub fn initializer<'s>(input: &mut Input<'s, '_>) -> Parsed<Initializer<'s>> {
    if input.kind() != LeftBrace {
        return assignment(input).map(Initializer::Expression);
    }
    let location = input.advance().location;
    let mut items = Vec::new();
    while input.kind() != RightBrace {
        items.push(input.nested(item)?);
        if !input.eat(Comma) {
            break;
        }
    }
    input.require(RightBrace)?;
    Ok(Initializer::List(location, input.keep_all(&items)))
}

fn item<'s>(input: &mut Input<'s, '_>) -> Parsed<InitializerItem<'s>> {
    let rest = &input.tokens()[input.position()..];
    let (mut numbers, mut length) = (0, 0);
    loop {
        let number = length + usize::from(rest[length].kind == Minus);
        if !matches!(rest[number].kind, Number | Numbers) || rest[number + 1].kind != Comma {
            break;
        }
        (numbers, length) = (numbers + 1, number + 2);
    }
    if numbers > 1 || rest[0].kind == Numbers {
        let run = &rest[..length - 1];
        run.iter().for_each(|_| input.step());
        return Ok(InitializerItem { designators: &[], value: Initializer::Numbers(run) });
    }
    let designators = if input.kind() == Identifier && input.ahead(1).kind == Colon {
        // GNU's old spelling, `name: value`.
        input.remark(Remark::ColonDesignator, 0);
        let name = input.parse(rule(identifier).then_ignore(required(Colon)))?;
        input.keep_all(&[Designator::Member(name)])
    } else {
        let designators = designators(input)?;
        if !designators.is_empty() && !input.eat(Assign) {
            if !matches!(designators, [Designator::Index(..)]) {
                return input.fail("expected '=' or another designator");
            }
            input.remark(Remark::DesignatorWithoutEquals, 0);
        }
        designators
    };
    Ok(InitializerItem { designators, value: initializer(input)? })
}

pub fn designators<'s>(input: &mut Input<'s, '_>) -> Parsed<&'s [Designator<'s>]> {
    let mut list = Vec::new();
    loop {
        if input.eat(Dot) {
            list.push(Designator::Member(identifier(input)?));
        } else if input.eat(LeftBracket) {
            let (first, last) = input.parse(rule(range).then_ignore(required(RightBracket)))?;
            list.push(Designator::Index(first, last));
        } else {
            return Ok(input.keep_all(&list));
        }
    }
}

/// A constant expression, or GNU's `first ... last`.
pub fn range<'s>(input: &mut Input<'s, '_>) -> Parsed<(&'s Expr<'s>, Option<&'s Expr<'s>>)> {
    let first = input.parse(kept(conditional))?;
    let last = if input.eat(Ellipsis) { Some(input.parse(kept(conditional))?) } else { None };
    Ok((first, last))
}
