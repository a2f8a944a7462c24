//! Expressions (C17 6.5), with a precedence climber for the binary operators.

use crate::declarators::type_name;
use crate::initializers::{designators, initializer};
use crate::input::*;
use crate::remarks::Remark;
use crate::specifiers::starts_type;
use crate::statements::block;
use crate::syntax::*;
use chumsky::Parser;
use sancc_preprocess::TokenKind::{self, *};

const COMMA: u8 = 1;
const ASSIGNMENT: u8 = 2;
const CONDITIONAL: u8 = 3;

pub fn expression<'s>(input: &mut Input<'s, '_>) -> Parsed<Expr<'s>> {
    climb(input, COMMA)
}

pub fn assignment<'s>(input: &mut Input<'s, '_>) -> Parsed<Expr<'s>> {
    climb(input, ASSIGNMENT)
}

pub fn conditional<'s>(input: &mut Input<'s, '_>) -> Parsed<Expr<'s>> {
    climb(input, CONDITIONAL)
}

/// The precedence of an infix token (0 if it is none), and its operator unless it is `=` or `?`.
#[inline]
fn infix(kind: TokenKind) -> (u8, Option<BinaryOperator>) {
    use BinaryOperator as Op;
    let (level, operator) = match kind {
        Comma => (COMMA, Op::Comma),
        Assign => return (ASSIGNMENT, None),
        StarAssign => (ASSIGNMENT, Op::Multiply),
        SlashAssign => (ASSIGNMENT, Op::Divide),
        PercentAssign => (ASSIGNMENT, Op::Remainder),
        PlusAssign => (ASSIGNMENT, Op::Add),
        MinusAssign => (ASSIGNMENT, Op::Subtract),
        ShiftLeftAssign => (ASSIGNMENT, Op::ShiftLeft),
        ShiftRightAssign => (ASSIGNMENT, Op::ShiftRight),
        AmpersandAssign => (ASSIGNMENT, Op::And),
        CaretAssign => (ASSIGNMENT, Op::Xor),
        PipeAssign => (ASSIGNMENT, Op::Or),
        Question => return (CONDITIONAL, None),
        OrOr => (4, Op::LogicalOr),
        AndAnd => (5, Op::LogicalAnd),
        Pipe => (6, Op::Or),
        Caret => (7, Op::Xor),
        Ampersand => (8, Op::And),
        EqualEqual => (9, Op::Equal),
        NotEqual => (9, Op::NotEqual),
        Less => (10, Op::Less),
        Greater => (10, Op::Greater),
        LessEqual => (10, Op::LessEqual),
        GreaterEqual => (10, Op::GreaterEqual),
        ShiftLeft => (11, Op::ShiftLeft),
        ShiftRight => (11, Op::ShiftRight),
        Plus => (12, Op::Add),
        Minus => (12, Op::Subtract),
        Star => (13, Op::Multiply),
        Slash => (13, Op::Divide),
        Percent => (13, Op::Remainder),
        _ => return (0, None),
    };
    (level, Some(operator))
}

/// Reads an expression whose operators have at least the precedence `floor`.
fn climb<'s>(input: &mut Input<'s, '_>, floor: u8) -> Parsed<Expr<'s>> {
    let first = input.ahead(0);
    if first.kind == Number && floor > COMMA && matches!(input.ahead(1).kind, Comma | RightBracket | Semicolon) {
        let position = input.index();
        input.step();
        return Ok(Expr { kind: ExprKind::Number(first.symbol), location: first.location, position });
    }
    let outer_chain = input.shared().chain;
    let mut left = unary(input)?;
    loop {
        let (level, operator) = infix(input.kind());
        if level < floor {
            input.shared().chain = outer_chain;
            return Ok(left);
        }
        let (position, location) = (input.index(), input.advance().location);
        input.lengthen_chain()?;
        let kind = match (level, operator) {
            (ASSIGNMENT, _) => {
                let right = climb(input, ASSIGNMENT)?;
                ExprKind::Assign(operator, input.keep(left), input.keep(right))
            }
            (_, Some(operator)) => {
                let right = climb(input, level + 1)?;
                ExprKind::Binary(operator, input.keep(left), input.keep(right))
            }
            (_, None) => {
                let then = if input.kind() == Colon { None } else { Some(expression(input)?) };
                let otherwise = input.parse(required(Colon).ignore_then(rule(conditional)))?;
                ExprKind::Conditional(input.keep(Conditional { condition: left, then, otherwise }))
            }
        };
        left = Expr { kind, location, position };
    }
}

fn opens_type_name(input: &mut Input) -> bool {
    input.kind() == LeftParen && starts_type(input, 1)
}

/// A cast expression, which includes the unary and postfix ones.
fn unary<'s>(input: &mut Input<'s, '_>) -> Parsed<Expr<'s>> {
    let token = input.ahead(0);
    let (location, position) = (token.location, input.index());
    let operator = match token.kind {
        Identifier | Number => {
            input.step();
            let kind =
                if token.kind == Number { ExprKind::Number(token.symbol) } else { ExprKind::Identifier(token.symbol) };
            return postfix(input, Expr { kind, location, position });
        }
        Plus => UnaryOperator::Plus,
        Minus => UnaryOperator::Minus,
        Tilde => UnaryOperator::Complement,
        Bang => UnaryOperator::Not,
        Ampersand => UnaryOperator::AddressOf,
        Star => UnaryOperator::Dereference,
        PlusPlus => UnaryOperator::PreIncrement,
        MinusMinus => UnaryOperator::PreDecrement,
        Real => UnaryOperator::Real,
        Imaginary => UnaryOperator::Imaginary,
        Extension => UnaryOperator::Extension,
        Sizeof | Alignof | GnuAlignof => {
            input.step();
            let operand = input.nested(size_operand)?;
            let kind = if token.kind == Sizeof { ExprKind::Sizeof(operand) } else { ExprKind::Alignof(operand) };
            return Ok(Expr { kind, location, position });
        }
        VectorElements => {
            input.step();
            return Ok(Expr { kind: ExprKind::VectorElements(input.nested(size_operand)?), location, position });
        }
        _ if opens_type_name(input) => return input.nested(cast),
        _ => {
            let kind = input.nested(primary)?;
            return postfix(input, Expr { kind, location, position });
        }
    };
    input.step();
    let operand = input.nested(unary)?;
    Ok(Expr { kind: ExprKind::Unary(operator, input.keep(operand)), location, position })
}

fn cast<'s>(input: &mut Input<'s, '_>) -> Parsed<Expr<'s>> {
    let (location, position) = (input.location(), input.index());
    let target = input.parse(parenthesized(rule(type_name)))?;
    if input.kind() == LeftBrace {
        return compound_literal(input, target, location, position);
    }
    let operand = unary(input)?;
    Ok(Expr { kind: ExprKind::Cast(target, input.keep(operand)), location, position })
}

fn compound_literal<'s>(
    input: &mut Input<'s, '_>,
    ty: &'s TypeName<'s>,
    location: sancc_source::Location,
    position: u32,
) -> Parsed<Expr<'s>> {
    let list = initializer(input)?;
    let kind = ExprKind::CompoundLiteral(ty, input.keep(list));
    postfix(input, Expr { kind, location, position })
}

fn size_operand<'s>(input: &mut Input<'s, '_>) -> Parsed<Operand<'s>> {
    let (location, position) = (input.location(), input.index());
    let operand = if opens_type_name(input) {
        let ty = input.parse(parenthesized(rule(type_name)))?;
        if input.kind() != LeftBrace {
            return Ok(Operand::Type(ty));
        }
        compound_literal(input, ty, location, position)?
    } else {
        unary(input)?
    };
    Ok(Operand::Expression(input.keep(operand)))
}

#[inline]
fn postfix<'s>(input: &mut Input<'s, '_>, mut operand: Expr<'s>) -> Parsed<Expr<'s>> {
    while matches!(input.kind(), LeftBracket | LeftParen | Dot | Arrow | PlusPlus | MinusMinus) {
        operand = postfix_operator(input, operand)?;
    }
    Ok(operand)
}

fn postfix_operator<'s>(input: &mut Input<'s, '_>, operand: Expr<'s>) -> Parsed<Expr<'s>> {
    let (position, token) = (input.index(), input.advance());
    input.lengthen_chain()?;
    let kind = match token.kind {
        LeftBracket => {
            let index = input.nested(|input| input.parse(rule(expression).then_ignore(required(RightBracket))))?;
            ExprKind::Index(input.keep(operand), input.keep(index))
        }
        LeftParen => {
            let arguments = match input.kind() {
                RightParen => &[],
                _ => input.nested(|input| input.parse(comma_separated(rule(assignment))))?,
            };
            let close = input.require(RightParen)?;
            ExprKind::Call(input.keep(Call { callee: operand, arguments, close }))
        }
        PlusPlus => ExprKind::Unary(UnaryOperator::PostIncrement, input.keep(operand)),
        MinusMinus => ExprKind::Unary(UnaryOperator::PostDecrement, input.keep(operand)),
        _ => ExprKind::Member { base: input.keep(operand), name: identifier(input)?, is_arrow: token.kind == Arrow },
    };
    Ok(Expr { kind, location: token.location, position })
}

pub fn string<'s>(input: &mut Input<'s, '_>) -> Parsed<Expr<'s>> {
    if input.kind() != String {
        return input.fail("expected string literal");
    }
    let position = input.index();
    let tokens = input.parse(token(String).repeated().to_slice())?;
    Ok(Expr { kind: ExprKind::String(tokens), location: tokens[0].location, position })
}

/// Lifts a rule to one whose result is in the arena.
pub fn kept<'s, T: Copy + 's>(function: impl Fn(&mut Input<'s, '_>) -> Parsed<T> + Copy) -> impl Rule<'s, &'s T> {
    rule(move |input| function(input).map(|value| input.keep(value)))
}

/// A type name, or else what `otherwise` reads.
pub fn operand<'s>(otherwise: fn(&mut Input<'s, '_>) -> Parsed<Expr<'s>>) -> impl Rule<'s, Operand<'s>> {
    rule(move |input| {
        input.nested(|input| match starts_type(input, 0) {
            true => type_name(input).map(Operand::Type),
            false => input.parse(kept(otherwise)).map(Operand::Expression),
        })
    })
}

fn primary<'s>(input: &mut Input<'s, '_>) -> Parsed<ExprKind<'s>> {
    let token = input.ahead(0);
    let simple = match token.kind {
        String => return Ok(string(input)?.kind),
        LeftParen if input.ahead(1).kind == LeftBrace => {
            input.remark(Remark::SplitPair, 0);
            let statements = input.parse(parenthesized(kept(block)))?;
            input.remark(Remark::SplitPair, 2);
            return Ok(ExprKind::Statements(statements));
        }
        LeftParen => return input.parse(parenthesized(kept(expression)).map(ExprKind::Paren)),
        AndAnd => return input.parse(required(AndAnd).ignore_then(rule(identifier)).map(ExprKind::LabelAddress)),
        TokenKind::Generic
        | VaArg
        | Offsetof
        | TypesCompatible
        | ChooseExpression
        | ConvertVector
        | BitCast
        | Available => {
            input.step();
            return input.parse(parenthesized(rule(move |input| keyword_operands(input, token.kind))));
        }
        Character => ExprKind::Character(token.symbol),
        True | False => ExprKind::Boolean(token.kind == True),
        Nullptr => ExprKind::Nullptr,
        FunctionName => ExprKind::FunctionName(token.symbol),
        _ => return input.fail("expected expression"),
    };
    input.step();
    Ok(simple)
}

/// What stands in the parentheses of a keyword that looks like a function.
fn keyword_operands<'s>(input: &mut Input<'s, '_>, keyword: TokenKind) -> Parsed<ExprKind<'s>> {
    let (value, ty) = (kept(assignment), rule(type_name));
    match keyword {
        VaArg => input.parse(pair(value, ty).map(|(list, ty)| ExprKind::VaArg(list, ty))),
        ConvertVector => input.parse(pair(value, ty).map(|(vector, ty)| ExprKind::ConvertVector(vector, ty))),
        BitCast => input.parse(pair(ty, value).map(|(ty, value)| ExprKind::BitCast(ty, value))),
        TypesCompatible => input.parse(pair(ty, ty).map(|(first, second)| ExprKind::TypesCompatible(first, second))),
        ChooseExpression => {
            let (condition, (first, second)) = input.parse(pair(value, pair(value, value)))?;
            Ok(ExprKind::Choose(input.keep([*condition, *first, *second])))
        }
        Available => {
            let mut platforms = Vec::new();
            while !input.eat(Star) {
                let (position, name) = (input.index(), identifier(input)?);
                let version = input.ahead(0);
                input.require(Number)?;
                input.require(Comma)?;
                platforms.push([
                    Expr { kind: ExprKind::Identifier(name.symbol), location: name.location, position },
                    Expr { kind: ExprKind::Number(version.symbol), location: version.location, position: position + 1 },
                ]);
            }
            Ok(ExprKind::Available(input.keep_all(&platforms)))
        }
        Offsetof => {
            let (ty, (first, rest)) = input.parse(pair(ty, rule(identifier).then(rule(designators))))?;
            let path = input.keep_all(&[&[Designator::Member(first)], rest].concat());
            Ok(ExprKind::Offsetof(ty, input.keep(path)))
        }
        _ => {
            if starts_type(input, 0) {
                input.remark(Remark::GenericOfType, 0);
            }
            let label = rule(|input| if input.eat(Default) { Ok(None) } else { type_name(input).map(Some) });
            let association = label.then_ignore(required(Colon)).then(rule(assignment));
            let (controlling, associations) = input.parse(pair(operand(assignment), comma_separated(association)))?;
            Ok(ExprKind::Generic(input.keep(crate::syntax::Generic { controlling, associations })))
        }
    }
}
