//! Declaration specifiers, with structures, unions and enumerations (C17 6.7.1 to 6.7.5).

use crate::attributes::{attributes, keyword_attribute, starts_attribute};
use crate::declarations::member_declaration;
use crate::declarators::type_name;
use crate::expressions::{conditional, expression, kept, operand};
use crate::input::*;
use crate::recovery::{Construct, recovering};
use crate::remarks::Remark;
use crate::syntax::{self, BaseType, Declaration, Enumerator, Name, Qualifiers, Specifiers, Storage};
use sancc_preprocess::Token;
use sancc_preprocess::TokenKind::{self, *};

#[inline]
pub fn starts_type(input: &mut Input, distance: usize) -> bool {
    let token = input.ahead(distance);
    match token.kind {
        Identifier => input.meaning(token) == Some(Meaning::Type),
        Void | Bool | Char | Short | Int | Long | Float | Double | Signed | Unsigned | Int128 | Float128 | BitInt
        | Complex | AutoType | UnsupportedType | Float16 | StoredFloat16 | BFloat16 | Struct | Union | Enum
        | Typeof | TypeofUnqual | Const | Volatile | Restrict | Atomic | Nonnull | Nullability | Alignas
        | Attribute | Declspec | Convention | Int64 | Unaligned | SegmentFs | SegmentGs => true,
        _ => false,
    }
}

#[inline]
pub fn starts_declaration(input: &mut Input, distance: usize) -> bool {
    match input.ahead(distance).kind {
        Auto | Extern | Register | Static | Typedef | Constexpr | ThreadLocal | Inline | Noreturn | StaticAssert
        | ForceInline => true,
        _ => starts_type(input, distance) || is_unknown_type_name(input, distance),
    }
}

/// Whether an undeclared name stands where only a type makes sense, as in `name other` or `name *other`.
fn is_unknown_type_name(input: &mut Input, distance: usize) -> bool {
    let token = input.ahead(distance);
    input.meaning(token) == Some(Meaning::Undeclared) && {
        let next = input.ahead(distance + 1);
        matches!(next.kind, Identifier | Star | Const)
            && !(next.starts_line() && input.meaning(next) == Some(Meaning::Type))
    }
}

/// Consumes a type qualifier, if one is next.
#[inline]
pub fn qualifier(input: &mut Input, qualifiers: &mut Qualifiers) -> bool {
    let (is_present, is_standard) = match input.kind() {
        Const => (&mut qualifiers.is_const, true),
        Volatile => (&mut qualifiers.is_volatile, true),
        Restrict => (&mut qualifiers.is_restrict, true),
        Atomic if input.ahead(1).kind != LeftParen => (&mut qualifiers.is_atomic, true),
        Nonnull => (&mut qualifiers.is_nonnull, false),
        Unaligned => (&mut qualifiers.is_unaligned, true),
        SegmentFs => (&mut qualifiers.is_in_fs, false),
        SegmentGs => (&mut qualifiers.is_in_gs, false),
        Nullability => (&mut false, false),
        _ => return false,
    };
    if std::mem::replace(is_present, true) && is_standard {
        input.remark(Remark::RepeatedSpecifier, 0);
    }
    input.step();
    true
}

#[inline]
pub fn specifiers<'s>(input: &mut Input<'s, '_>) -> Parsed<Specifiers<'s>> {
    let mut result = Specifiers::default();
    fill_specifiers(input, &mut result).map(|()| result)
}

#[inline]
pub fn kept_specifiers<'s>(input: &mut Input<'s, '_>) -> Parsed<&'s Specifiers<'s>> {
    let result = input.shared().arena.alloc_with(Specifiers::default);
    fill_specifiers(input, result)?;
    Ok(result)
}

/// The commonest lists are a typedef's name, a keyword, or a struct's tag, and then the declarator.
#[inline]
fn fill_specifiers<'s>(input: &mut Input<'s, '_>, result: &mut Specifiers<'s>) -> Parsed<()> {
    let (first, next) = (input.ahead(0), input.ahead(1));
    let starts_declarator = |token: Token| matches!(token.kind, Identifier | Star | Comma | RightParen);
    result.location = first.location;
    result.base = match first.kind {
        Identifier if starts_declarator(next) && input.meaning(first) == Some(Meaning::Type) => {
            BaseType::Typedef(name_of(first))
        }
        Void | Char | Int if starts_declarator(next) => BaseType::Keyword(first.kind),
        Struct if next.kind == Identifier && starts_declarator(input.ahead(2)) => {
            let position = (input.shared().origin + input.position()) as u32;
            input.step();
            BaseType::Record(input.keep(syntax::Record { tag: name_of(next), position, ..syntax::Record::default() }))
        }
        _ => return any_specifiers(input, result),
    };
    input.step();
    Ok(())
}

#[inline(never)]
fn any_specifiers<'s>(input: &mut Input<'s, '_>, result: &mut Specifiers<'s>) -> Parsed<()> {
    let mut has_inline = false;
    loop {
        let token = input.ahead(0);
        if token.kind == Star || (token.kind == Identifier && result.has_type()) {
            return Ok(());
        }
        if qualifier(input, &mut result.qualifiers) {
            continue;
        }
        let (mut conflicts, mut repeats) = (false, false);
        match token.kind {
            Identifier if starts_declaration(input, 0) => result.base = BaseType::Typedef(name_of(token)),
            Typedef | Extern | Static | Register => {
                let storage = match token.kind {
                    Typedef => Storage::Typedef,
                    Extern => Storage::Extern,
                    Static => Storage::Static,
                    _ => Storage::Register,
                };
                repeats = result.storage == storage;
                conflicts = ![Storage::None, storage].contains(&std::mem::replace(&mut result.storage, storage));
            }
            Auto => repeats = std::mem::replace(&mut result.is_auto, true),
            ThreadLocal => repeats = std::mem::replace(&mut result.is_thread_local, true),
            Constexpr => repeats = std::mem::replace(&mut result.is_constexpr, true),
            Inline => {
                // `__forceinline` may go with it.
                repeats = std::mem::replace(&mut has_inline, true);
                result.is_inline = true;
            }
            ForceInline => {
                result.is_inline = true;
                result.attributes = input.keep_all(&[result.attributes, &[keyword_attribute(token)]].concat());
            }
            Int64 => (conflicts, result.longs) = (result.is_short, 2),
            Noreturn => repeats = std::mem::replace(&mut result.is_noreturn, true),
            Extension => result.is_extension = true,
            Signed | Unsigned => {
                repeats = result.is_signed == Some(token.kind == Signed);
                conflicts = result.is_signed.replace(token.kind == Signed) == Some(token.kind != Signed)
            }
            Short => (conflicts, repeats, result.is_short) = (result.longs > 0, result.is_short, true),
            Long => (conflicts, result.longs) = (result.is_short || result.longs == 2, (result.longs + 1).min(2)),
            Complex => repeats = std::mem::replace(&mut result.is_complex, true),
            Alignas => {
                input.step();
                let alignment = input.parse(parenthesized(operand(conditional)))?;
                result.alignments = input.keep_all(&[result.alignments, &[alignment]].concat());
                continue;
            }
            _ if starts_attribute(input, 0) => {
                result.attributes = attributes(input, result.attributes)?;
                continue;
            }
            kind if kind != Identifier && starts_type(input, 0) => {
                if matches!(result.base, BaseType::Record(_) | BaseType::Enum(_)) && token.starts_line() {
                    input.semicolon("after the type's definition")?;
                    result.base = BaseType::None;
                }
                let base = base_type(input, result.attributes)?;
                if !matches!(std::mem::replace(&mut result.base, base), BaseType::None) {
                    report_conflict(input, token);
                }
                continue;
            }
            _ => return Ok(()),
        }
        if conflicts {
            report_conflict(input, token);
        } else if repeats {
            input.remark(Remark::RepeatedSpecifier, 0);
        }
        input.step();
    }
}

fn report_conflict(input: &mut Input, token: Token) {
    let message = format!("cannot combine '{}' with the previous declaration specifiers", token.kind.spelling());
    input.complain(token.location, message);
}

fn base_type<'s>(input: &mut Input<'s, '_>, leading: syntax::Attributes<'s>) -> Parsed<BaseType<'s>> {
    let keyword = input.advance();
    Ok(match keyword.kind {
        Struct | Union => input.nested(|input| record(input, keyword, leading))?,
        Enum => input.nested(|input| enumeration(input, keyword))?,
        Typeof | TypeofUnqual => {
            let operand = input.parse(parenthesized(operand(expression)))?;
            BaseType::Typeof { operand, is_unqualified: keyword.kind == TypeofUnqual }
        }
        Atomic => BaseType::Atomic(input.nested(|input| input.parse(parenthesized(rule(type_name))))?),
        BitInt => BaseType::BitInt(input.parse(parenthesized(kept(conditional)))?),
        UnsupportedType => {
            input.complain(keyword.location, "decimal and imaginary types are not supported".to_owned());
            BaseType::Invalid
        }
        kind => BaseType::Keyword(kind),
    })
}

fn tag(input: &mut Input, keyword: Token) -> Parsed<Name> {
    match input.kind() {
        Identifier => identifier(input),
        LeftBrace | Colon => Ok(Name { location: keyword.location, ..Name::default() }),
        _ => input.fail("expected identifier or '{'"),
    }
}

/// After a closing brace, GNU attributes belong to the type.
fn trailing_attributes<'s>(
    input: &mut Input<'s, '_>,
    earlier: syntax::Attributes<'s>,
) -> Parsed<syntax::Attributes<'s>> {
    if input.kind() == TokenKind::Attribute { attributes(input, earlier) } else { Ok(earlier) }
}

#[inline(never)]
fn record<'s>(input: &mut Input<'s, '_>, keyword: Token, leading: syntax::Attributes<'s>) -> Parsed<BaseType<'s>> {
    let position = (input.shared().origin + input.position() - 1) as u32;
    let mut list = attributes(input, &[])?;
    let tag = tag(input, keyword)?;
    let mut members = None;
    if input.eat(LeftBrace) {
        let mut declarations = Vec::with_capacity(32);
        while !matches!(input.kind(), RightBrace | End) {
            declarations
                .push(recovering(input, Construct::Member, member_declaration).unwrap_or_else(Declaration::Invalid));
        }
        input.require(RightBrace)?;
        members = Some(input.keep_all(&declarations));
        list = trailing_attributes(input, list)?;
    }
    let stands_alone = members.is_none() && input.kind() == Semicolon;
    let is_union = keyword.kind == Union;
    Ok(BaseType::Record(input.keep(syntax::Record {
        is_union,
        tag,
        attributes: list,
        leading,
        members,
        position,
        stands_alone,
    })))
}

#[inline(never)]
fn enumeration<'s>(input: &mut Input<'s, '_>, keyword: Token) -> Parsed<BaseType<'s>> {
    let mut list = attributes(input, &[])?;
    let tag = tag(input, keyword)?;
    let mut underlying = None;
    if input.kind() == Colon && starts_type(input, 1) {
        input.step();
        underlying = Some(input.parse(kept(specifiers))?);
    }
    let mut enumerators = None;
    if input.eat(LeftBrace) {
        let mut items = Vec::with_capacity(16);
        while items.is_empty() || (input.eat(Comma) && input.kind() != RightBrace) {
            let name = identifier(input)?;
            let attributes = attributes(input, &[])?;
            let value = if input.eat(Assign) { Some(conditional(input)?) } else { None };
            input.shared().scopes.declare(name.symbol, false);
            items.push(Enumerator { name, attributes, value });
        }
        if input.tokens()[input.position() - 1].kind == Comma {
            input.remark(Remark::LastEnumeratorComma, 1);
        }
        input.require(RightBrace)?;
        enumerators = Some(input.keep_all(&items));
        list = trailing_attributes(input, list)?;
    }
    Ok(BaseType::Enum(input.keep(syntax::Enum { tag, attributes: list, underlying, enumerators })))
}
