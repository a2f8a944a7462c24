//! Recovery from a syntax error, so that one mistake gives one message.
//!
//! A construct that cannot be read is tried again with each likely punctuator put in. One that mends it gives the
//! message, the fix and the construct's end. Otherwise the end is guessed from brackets and lines. Either way semantic
//! analysis gets only the tokens, and keeps quiet about the names in them.

use crate::input::{Input, Meaning, Parsed, Scopes, State, Tokens, run};
use crate::messages::SyntaxError;
use crate::{declarations, statements};
use sancc_preprocess::Token;
use sancc_preprocess::TokenKind::{self, *};

/// A longer construct is not tried again.
const LONGEST_TRIAL: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Construct {
    External,
    BlockItem,
    Member,
}

/// Runs `rule`. If it fails, reports why, skips to the end of the construct, and gives its tokens.
#[inline]
pub fn recovering<'s, T>(
    input: &mut Input<'s, '_>,
    construct: Construct,
    rule: impl FnOnce(&mut Input<'s, '_>) -> Parsed<T>,
) -> Result<T, &'s [Token]> {
    let (checkpoint, start) = (input.save(), input.position());
    rule(input).map_err(|_| {
        let _ = input.fail::<()>("syntax error");
        // At the end there is nothing to skip, and every construct around this one is about to fail there too.
        if input.kind() != End {
            input.rewind(checkpoint);
        }
        recover(input, construct, start)
    })
}

#[cold]
fn recover<'s>(input: &mut Input<'s, '_>, construct: Construct, start: usize) -> &'s [Token] {
    let (tokens, is_at_end) = (input.tokens(), input.kind() == End);
    let (failed_at, mut error) = input.shared().failure.take().expect("a rule that fails says why");
    let mut end = tokens.len() - 1;
    if failed_at < tokens.len() {
        let rest = &tokens[start..];
        let mended = (!is_at_end && !input.shared().is_trial)
            .then(|| mend(input.shared(), construct, rest, failed_at - start, &mut error));
        if !is_at_end {
            end = start + mended.flatten().unwrap_or_else(|| guess_length(rest, failed_at - start, construct));
        }
        let errors = &mut input.shared().errors;
        if errors.last().is_none_or(|last| last.location != error.location) {
            error.opener = error.expected.and_then(|closer| opener(&tokens[start..failed_at], closer));
            errors.push(error);
        }
    }
    while input.position() < end {
        input.step();
    }
    let remarks = &mut input.shared().remarks;
    while remarks.pop_if(|remark| remark.1 >= start).is_some() {}
    declare_lost_types(&mut input.shared().scopes, &tokens[start..end]);
    &tokens[start..end]
}

/// The last bracket that `closer` would close.
fn opener(tokens: &[Token], closer: TokenKind) -> Option<Token> {
    let pairs = [(RightParen, LeftParen), (RightBracket, LeftBracket), (RightBrace, LeftBrace)];
    let (opener, mut depth) = (pairs.into_iter().find(|pair| pair.0 == closer)?.1, 1);
    tokens.iter().rev().copied().find(|token| {
        depth += i32::from(token.kind == closer) - i32::from(token.kind == opener);
        depth == 0
    })
}

/// Looks for the punctuator that is missing at `gap`, and makes the error say so. Gives the construct's length.
fn mend(
    state: &mut State,
    construct: Construct,
    tokens: &[Token],
    gap: usize,
    error: &mut SyntaxError,
) -> Option<usize> {
    let (previous, found) = (tokens[gap.checked_sub(1)?], tokens[gap]);
    // Room for the clauses of a `for`, or for a statement that ends in a later line than the guess.
    let horizon = (0..4).fold(gap, |end, _| end + guess_length(&tokens[end..], 0, construct));
    if horizon > LONGEST_TRIAL {
        return None;
    }
    let mut copy = [&tokens[..=gap], &tokens[gap..horizon.max(gap + 1)], &tokens[tokens.len() - 1..]].concat();
    let expected = error.expected.filter(|kind| !kind.is_keyword() && !matches!(kind, LeftBrace | RightBrace));
    // In the middle of a line, either of these would often part what belongs together.
    let may_end = found.starts_line() || found.kind == RightBrace || tokens[0].kind == For;
    let has_comma = |kind: TokenKind| {
        kind != Comma || matches!(error.expected, Some(RightParen | RightBrace)) || construct != Construct::BlockItem
    };
    let before_list =
        (found.kind == LeftBrace && expected == Some(Semicolon) && previous.kind == RightBracket).then_some(Assign);
    for kind in before_list.into_iter().chain(expected).chain([Comma, RightParen, RightBracket, Semicolon]) {
        if (kind == Semicolon && !may_end) || !has_comma(kind) {
            continue;
        }
        copy[gap] = Token::punctuator(kind, found.location);
        let Some(length) = trial(state, construct, &copy, found).filter(|&length| length > gap) else { continue };
        if error.expected != Some(kind) {
            error.message = format!("expected '{}'", kind.spelling());
        }
        (error.expected, error.missing) = (Some(kind), Some((kind, previous)));
        return Some(length - 1);
    }
    None
}

/// The length of the construct, if it has no error outside its blocks but a `;` that is missing elsewhere.
fn trial(state: &mut State, construct: Construct, tokens: &[Token], after_gap: Token) -> Option<usize> {
    let arena = bumpalo::Bump::new();
    let mut own = State::new(&arena, 0, std::mem::take(&mut state.scopes));
    own.is_trial = true;
    let (is_read, length, own) = run(tokens, own, |input| {
        input.scoped(|input| match construct {
            Construct::External => declarations::external(input).is_ok(),
            Construct::BlockItem => statements::block_item(input).is_ok(),
            Construct::Member => declarations::member_declaration(input).is_ok(),
        })
    });
    state.scopes = own.scopes;
    (is_read && own.errors.iter().all(|error| error.missing.is_some() && error.found != Some(after_gap)))
        .then_some(length)
}

/// The length of a construct that cannot be read from `failed_at` on.
fn guess_length(tokens: &[Token], failed_at: usize, construct: Construct) -> usize {
    let (mut braces, mut parens, mut semicolons) = (0u32, 0u32, 0);
    let (mut in_for, mut in_do) = (false, tokens[0].kind == Do);
    for (index, token) in tokens.iter().enumerate() {
        let is_past_failure = index >= failed_at;
        if token.kind == End || (token.kind == RightBrace && braces == 0 && is_past_failure && index > 0) {
            return index;
        }
        let next = tokens[index + 1];
        match token.kind {
            LeftBrace => braces += 1,
            RightBrace => braces = braces.saturating_sub(1),
            _ if braces > 0 => {}
            LeftParen => parens += 1,
            RightParen => parens = parens.saturating_sub(1),
            For => (in_for, semicolons) = (true, 0),
            While => in_do = false,
            Semicolon => semicolons += 1,
            _ => {}
        }
        let may_end = match token.kind {
            Semicolon if in_for && parens > 0 && semicolons <= 2 => false,
            Semicolon if next.starts_line() => next.kind != LeftBrace || construct == Construct::BlockItem,
            Semicolon => parens == 0 && index > failed_at && next.kind.is_keyword(),
            RightBrace => next.starts_line() && !matches!(next.kind, Semicolon | Comma | RightParen),
            _ => false,
        };
        if may_end && braces == 0 && is_past_failure && next.kind != Else && !(in_do && next.kind == While) {
            return index + 1;
        }
    }
    tokens.len() - 1
}

/// Later casts and declarations can be read only if the names of a skipped `typedef` are types.
pub fn declare_lost_types(scopes: &mut Scopes, tokens: &[Token]) {
    let Some(keyword) = tokens.iter().take(3).position(|token| token.kind == Typedef) else { return };
    let last_brace = tokens.iter().rposition(|token| token.kind == RightBrace).unwrap_or(keyword);
    let mut in_parameters = false;
    for pair in tokens[last_brace..].windows(2) {
        in_parameters |= (pair[0].kind, pair[1].kind) == (RightParen, LeftParen);
        let is_tag = matches!(pair[0].kind, Struct | Union | Enum);
        if pair[1].kind == Identifier
            && !is_tag
            && !in_parameters
            && scopes.meaning(pair[1].symbol) == Meaning::Undeclared
        {
            scopes.declare(pair[1].symbol, true);
        }
    }
}
