//! Statements (C17 6.8), and GNU's `asm`.

use crate::attributes::{attributes, distance_past_attributes, starts_attribute};
use crate::declarations::declaration;
use crate::expressions::{expression, kept, string};
use crate::initializers::range;
use crate::input::*;
use crate::recovery::{Construct, recovering};
use crate::remarks::Remark;
use crate::specifiers::starts_declaration;
use crate::syntax::{self, AsmOperand, Block, Branch, Declaration, Expr, Statement, StatementKind};
use chumsky::Parser;
use sancc_preprocess::TokenKind::{self, *};
use sancc_source::Symbol;
use smallvec::SmallVec;

pub fn block<'s>(input: &mut Input<'s, '_>) -> Parsed<Block<'s>> {
    let open = input.require(LeftBrace)?;
    let mut statements = SmallVec::<[Statement; 8]>::new();
    if input.shared().is_trial {
        pass_over_block(input);
    }
    input.scoped(|input| {
        while !matches!(input.kind(), RightBrace | End) {
            let (location, position, chain) = (input.location(), input.index(), input.shared().chain);
            let kind = recovering(input, Construct::BlockItem, block_item)
                .unwrap_or_else(|skipped| StatementKind::Declaration(Declaration::Invalid(skipped)));
            input.shared().chain = chain;
            statements.push(Statement { kind, location, position });
        }
    });
    Ok(Block { open, close: input.require(RightBrace)?, statements: input.keep_all(&statements) })
}

#[cold]
fn pass_over_block(input: &mut Input) {
    let mut depth = 0;
    while input.kind() != End && (depth > 0 || input.kind() != RightBrace) {
        depth += input.advance().nesting();
    }
}

fn starts_label(input: &mut Input) -> bool {
    match input.kind() {
        Identifier => input.ahead(1).kind == Colon,
        kind => matches!(kind, Case | Default),
    }
}

fn is_declaration(input: &mut Input) -> bool {
    let mut distance = 0;
    while input.ahead(distance).kind == Extension {
        distance += 1;
    }
    let past_attributes = distance_past_attributes(input, distance);
    starts_declaration(input, past_attributes)
}

pub fn block_item<'s>(input: &mut Input<'s, '_>) -> Parsed<StatementKind<'s>> {
    if starts_label(input) {
        let label = label(input)?;
        if input.kind() == RightBrace {
            input.remark(Remark::LabelAtEnd, 0);
        } else if !starts_label(input) && is_declaration(input) {
            input.remark(Remark::DeclarationAfterLabel, 0);
        }
        Ok(label)
    } else if input.eat(Label) {
        input.parse(comma_separated(rule(identifier)).then_ignore(required(Semicolon)).map(StatementKind::LocalLabels))
    } else if is_declaration(input) {
        declaration(input).map(StatementKind::Declaration)
    } else {
        input.nested(unlabelled_statement)
    }
}

fn label<'s>(input: &mut Input<'s, '_>) -> Parsed<StatementKind<'s>> {
    let token = input.advance();
    match token.kind {
        Case => {
            input.parse(rule(range).then_ignore(required(Colon)).map(|(first, last)| StatementKind::Case(first, last)))
        }
        Default => input.require(Colon).map(|_| StatementKind::Default),
        _ => {
            input.require(Colon)?;
            let list = if input.kind() == Attribute && !is_declaration(input) { attributes(input, &[])? } else { &[] };
            Ok(StatementKind::Label(token.symbol, list))
        }
    }
}

/// The body of another statement.
fn statement<'s>(input: &mut Input<'s, '_>) -> Parsed<Statement<'s>> {
    let mut labels = Vec::new();
    loop {
        let (location, position) = (input.location(), input.index());
        if starts_label(input) {
            labels.push(Statement { kind: label(input)?, location, position });
            continue;
        }
        let last = Statement { kind: input.nested(|input| input.scoped(unlabelled_statement))?, location, position };
        let Some(&Statement { location, position, .. }) = labels.first() else { return Ok(last) };
        labels.push(last);
        return Ok(Statement { kind: StatementKind::Labelled(input.keep_all(&labels)), location, position });
    }
}

fn branch<'s>(input: &mut Input<'s, '_>) -> Parsed<Branch<'s>> {
    input.parse(
        parenthesized(rule(expression)).then(rule(statement)).map(|(condition, body)| Branch { condition, body }),
    )
}

fn optional_expression<'s>(input: &mut Input<'s, '_>, end: TokenKind) -> Parsed<Option<Expr<'s>>> {
    if input.kind() == end { Ok(None) } else { expression(input).map(Some) }
}

fn unlabelled_statement<'s>(input: &mut Input<'s, '_>) -> Parsed<StatementKind<'s>> {
    if !starts_attribute(input, 0) {
        return plain_statement(input);
    }
    let (list, location, position) = (attributes(input, &[])?, input.location(), input.index());
    if input.eat(Semicolon) {
        return Ok(StatementKind::Empty(list));
    } else if starts_label(input) {
        return label(input);
    }
    let kind = plain_statement(input)?;
    Ok(StatementKind::Attributed(list, input.keep(Statement { kind, location, position })))
}

fn plain_statement<'s>(input: &mut Input<'s, '_>) -> Parsed<StatementKind<'s>> {
    let keyword = input.kind();
    if matches!(keyword, Semicolon | If | Switch | While | Do | For | Goto | Break | Continue | Return | Asm) {
        input.step();
    }
    let (kind, context) = match keyword {
        Semicolon => return Ok(StatementKind::Empty(&[])),
        LeftBrace => return input.parse(kept(block).map(StatementKind::Block)),
        If => return input.scoped(if_chain),
        Switch => return input.scoped(|input| input.parse(kept(branch).map(StatementKind::Switch))),
        While => return input.scoped(|input| input.parse(kept(branch).map(StatementKind::While))),
        For => return input.scoped(for_loop),
        Do => {
            let (body, condition) =
                input.parse(rule(statement).then_ignore(required(While)).then(parenthesized(rule(expression))))?;
            (StatementKind::DoWhile(input.keep(Branch { condition, body })), "after do/while statement")
        }
        Goto if input.eat(Star) => (StatementKind::ComputedGoto(expression(input)?), "after goto statement"),
        Goto => (StatementKind::Goto(identifier(input)?), "after goto statement"),
        Break => (StatementKind::Break, "after break statement"),
        Continue => (StatementKind::Continue, "after continue statement"),
        Return => (StatementKind::Return(optional_expression(input, Semicolon)?), "after return statement"),
        Asm => (StatementKind::Asm(input.parse(kept(asm))?), "after asm statement"),
        _ => (StatementKind::Expression(expression(input)?), "after expression"),
    };
    input.semicolon(context).map(|()| kind)
}

fn if_chain<'s>(input: &mut Input<'s, '_>) -> Parsed<StatementKind<'s>> {
    let mut branches = SmallVec::<[Branch; 2]>::new();
    let otherwise = loop {
        branches.push(branch(input)?);
        if !input.eat(Else) {
            break None;
        }
        if !input.eat(If) {
            break Some(input.parse(kept(statement))?);
        }
    };
    Ok(StatementKind::If(input.keep_all(&branches), otherwise))
}

fn for_loop<'s>(input: &mut Input<'s, '_>) -> Parsed<StatementKind<'s>> {
    input.require(LeftParen)?;
    let (location, position) = (input.location(), input.index());
    let kind = if is_declaration(input) {
        input.remark(Remark::DeclarationInFor, 0);
        StatementKind::Declaration(declaration(input)?)
    } else {
        let start = optional_expression(input, Semicolon)?;
        input.require(Semicolon)?;
        start.map_or(StatementKind::Empty(&[]), StatementKind::Expression)
    };
    let clause = |end: TokenKind| rule(move |input| optional_expression(input, end)).then_ignore(required(end));
    let ((condition, step), body) = input.parse(clause(Semicolon).then(clause(RightParen)).then(rule(statement)))?;
    Ok(StatementKind::For(input.keep(syntax::For {
        start: Statement { kind, location, position },
        condition,
        step,
        body,
    })))
}

fn asm<'s>(input: &mut Input<'s, '_>) -> Parsed<syntax::Asm<'s>> {
    let (mut is_volatile, mut is_goto) = (false, false);
    while matches!(input.kind(), Volatile | Inline | Goto) {
        let qualifier = input.advance().kind;
        is_volatile |= qualifier == Volatile;
        is_goto |= qualifier == Goto;
    }
    let template = input.parse(required(LeftParen).ignore_then(rule(string)))?;
    let is_basic = input.kind() != Colon;
    let outputs = asm_section(input, rule(asm_operand))?;
    let inputs = asm_section(input, rule(asm_operand))?;
    let clobbers = asm_section(input, rule(string))?;
    let labels = if is_goto { asm_section(input, rule(identifier))? } else { &[] };
    input.require(RightParen)?;
    Ok(syntax::Asm { template, is_volatile, is_basic, outputs, inputs, clobbers, labels })
}

fn asm_section<'s, T: Copy + 's>(input: &mut Input<'s, '_>, item: impl Rule<'s, T>) -> Parsed<&'s [T]> {
    if input.eat(Colon) && !matches!(input.kind(), Colon | RightParen) {
        input.parse(comma_separated(item))
    } else {
        Ok(&[])
    }
}

fn asm_operand<'s>(input: &mut Input<'s, '_>) -> Parsed<AsmOperand<'s>> {
    let mut name = Symbol::EMPTY;
    if input.eat(LeftBracket) {
        name = input.parse(rule(identifier).then_ignore(required(RightBracket)))?.symbol;
    }
    let (constraint, value) = input.parse(rule(string).then(parenthesized(rule(expression))))?;
    Ok(AsmOperand { name, constraint, value })
}
