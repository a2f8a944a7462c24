//! Declarations and function definitions (C17 6.7, 6.9).

use crate::attributes::{attributes, starts_attribute};
use crate::declarators::{Naming, declarator};
use crate::expressions::{conditional, kept, string};
use crate::initializers::initializer;
use crate::input::*;
use crate::messages::SyntaxError;
use crate::recovery::{Construct, recovering};
use crate::remarks::Remark;
use crate::specifiers::{kept_specifiers, starts_declaration};
use crate::statements::block;
use crate::syntax::{
    Declaration, Declarator, Derivation, ExternalDeclaration, FunctionDefinition, InitDeclarator, Name, Parameters,
    Specifiers, Storage,
};
use chumsky::Parser;
use sancc_preprocess::TokenKind::*;
use smallvec::SmallVec;

pub fn external_declaration<'s>(input: &mut Input<'s, '_>) -> ExternalDeclaration<'s> {
    recovering(input, Construct::External, external)
        .unwrap_or_else(|skipped| ExternalDeclaration::Declaration(Declaration::Invalid(skipped)))
}

pub fn external<'s>(input: &mut Input<'s, '_>) -> Parsed<ExternalDeclaration<'s>> {
    if input.kind() == Extension && input.ahead(1).kind == Asm {
        input.step();
    }
    if input.eat(Asm) {
        return input.parse(parenthesized(rule(string)).then_ignore(required(Semicolon)).map(ExternalDeclaration::Asm));
    }
    let (specifiers, first) = match declaration_start(input)? {
        Start::Finished(declaration) => return Ok(ExternalDeclaration::Declaration(declaration)),
        Start::Specifiers(specifiers) => (specifiers, named_declarator(input, specifiers)?),
    };
    if let Some(Derivation::Function(parameters)) = first.derivations.first()
        && (input.kind() == LeftBrace || (!parameters.names.is_empty() && starts_declaration(input, 0)))
    {
        return input.scoped(|input| function_definition(input, specifiers, first, parameters));
    }
    init_declarators(input, specifiers, first).map(ExternalDeclaration::Declaration)
}

fn function_definition<'s>(
    input: &mut Input<'s, '_>,
    specifiers: &'s Specifiers<'s>,
    declarator: Declarator<'s>,
    parameters: &Parameters,
) -> Parsed<ExternalDeclaration<'s>> {
    for name in parameters.declarations.iter().map(|parameter| &parameter.declarator.name).chain(parameters.names) {
        input.shared().scopes.declare(name.symbol, false);
    }
    let mut declarations = Vec::new();
    while starts_declaration(input, 0) {
        declarations.push(declaration(input)?);
    }
    let old_style_declarations = input.keep_all(&declarations);
    let definition = FunctionDefinition { specifiers, declarator, old_style_declarations, body: block(input)? };
    Ok(ExternalDeclaration::Function(input.keep(definition)))
}

enum Start<'s> {
    Finished(Declaration<'s>),
    /// Declarators follow.
    Specifiers(&'s Specifiers<'s>),
}

#[inline]
fn declaration_start<'s>(input: &mut Input<'s, '_>) -> Parsed<Start<'s>> {
    if matches!(input.kind(), Extension | Semicolon | StaticAssert)
        && let Some(declaration) = nameless_declaration(input)?
    {
        return Ok(Start::Finished(declaration));
    }
    let specifiers = kept_specifiers(input)?;
    Ok(if input.eat(Semicolon) {
        Start::Finished(Declaration::Names(specifiers, &[]))
    } else {
        Start::Specifiers(specifiers)
    })
}

#[inline(never)]
fn nameless_declaration<'s>(input: &mut Input<'s, '_>) -> Parsed<Option<Declaration<'s>>> {
    while input.kind() == Extension && matches!(input.ahead(1).kind, Extension | StaticAssert) {
        input.step();
    }
    let location = input.location();
    if input.eat(Semicolon) {
        return Ok(Some(Declaration::Empty(location)));
    }
    if input.eat(StaticAssert) {
        let message = rule(|input| if input.eat(Comma) { input.parse(kept(string)).map(Some) } else { Ok(None) });
        let (condition, message) = input.parse(parenthesized(kept(conditional).then(message)))?;
        input.semicolon("after static assertion")?;
        return Ok(Some(Declaration::StaticAssert { location, condition, message }));
    }
    Ok(None)
}

pub fn declaration<'s>(input: &mut Input<'s, '_>) -> Parsed<Declaration<'s>> {
    let (specifiers, first) = match declaration_start(input)? {
        Start::Finished(declaration) => return Ok(declaration),
        Start::Specifiers(specifiers) => (specifiers, named_declarator(input, specifiers)?),
    };
    if input.kind() == LeftBrace && matches!(first.derivations.first(), Some(Derivation::Function(_))) {
        let error = SyntaxError::new(input.location(), "function definition is not allowed here");
        return input.fail_with(error);
    }
    init_declarators(input, specifiers, first)
}

/// A name's scope starts right after its declarator (C17 6.2.1p7).
fn named_declarator<'s>(input: &mut Input<'s, '_>, specifiers: &Specifiers) -> Parsed<Declarator<'s>> {
    let declarator = declarator(input, Naming::Required)?;
    input.shared().scopes.declare(declarator.name.symbol, specifiers.storage == Storage::Typedef);
    Ok(declarator)
}

fn init_declarators<'s>(
    input: &mut Input<'s, '_>,
    specifiers: &'s Specifiers<'s>,
    mut declarator: Declarator<'s>,
) -> Parsed<Declaration<'s>> {
    let mut list = SmallVec::<[InitDeclarator; 2]>::new();
    loop {
        let asm_label = if input.eat(Asm) { Some(input.parse(parenthesized(kept(string)))?) } else { None };
        declarator.attributes = attributes(input, declarator.attributes)?;
        let initializer = if input.eat(Assign) { Some(input.parse(kept(initializer))?) } else { None };
        list.push(InitDeclarator { declarator, asm_label, initializer, width: None });
        if !input.eat(Comma) {
            break;
        }
        declarator = named_declarator(input, specifiers)?;
    }
    input.semicolon("at end of declaration")?;
    Ok(Declaration::Names(specifiers, input.keep_all(&list)))
}

pub fn member_declaration<'s>(input: &mut Input<'s, '_>) -> Parsed<Declaration<'s>> {
    if !(starts_declaration(input, 0) || starts_attribute(input, 0) || matches!(input.kind(), Semicolon | Extension)) {
        return input.fail("expected the type of a member");
    }
    let specifiers = match declaration_start(input)? {
        Start::Finished(declaration) => return Ok(declaration),
        Start::Specifiers(specifiers) => specifiers,
    };
    let first = member(input)?;
    let members = match input.eat(Comma) {
        true => {
            let others = input.parse(comma_separated(rule(member)))?;
            input.keep_all(&[&[first], others].concat())
        }
        false => std::slice::from_ref(input.keep(first)),
    };
    if input.kind() == RightBrace {
        input.remark(Remark::LastMemberSemicolon, 1);
    } else {
        input.semicolon("at end of declaration list")?;
    }
    Ok(Declaration::Names(specifiers, members))
}

#[inline]
fn member<'s>(input: &mut Input<'s, '_>) -> Parsed<InitDeclarator<'s>> {
    let mut declarator = match input.kind() {
        Colon => Declarator { name: Name { location: input.location(), ..Name::default() }, ..Declarator::default() },
        _ => declarator(input, Naming::Required)?,
    };
    let width = if input.eat(Colon) { Some(input.parse(kept(conditional))?) } else { None };
    declarator.attributes = attributes(input, declarator.attributes)?;
    Ok(InitDeclarator { declarator, asm_label: None, initializer: None, width })
}
