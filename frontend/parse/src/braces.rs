//! Finds a brace too many or too few by the indentation. The grammar notices one only far from the mistake, after
//! much has been taken for what it is not.

use crate::messages::SyntaxError;
use sancc_preprocess::Token;
use sancc_preprocess::TokenKind::*;
use sancc_source::Sources;

pub enum Survey {
    /// The braces of so many tokens match.
    Sound(usize),
    /// Those of a declaration of this length do not. The error is at the token of that index.
    Broken { length: usize, index: usize, error: SyntaxError },
}

/// Of a token that starts a line.
fn indentation(token: Token, sources: &Sources) -> Option<usize> {
    let line = token.starts_line().then(|| sources.line_text(token.location))?;
    let blanks = line.iter().take_while(|byte| matches!(byte, b' ' | b'\t'));
    Some(blanks.fold(0, |width, &byte| if byte == b'\t' { width / 8 * 8 + 8 } else { width + 1 }))
}

fn starts_label(tokens: &[Token]) -> bool {
    matches!(
        tokens,
        [Token { kind: Case | Default, .. }, ..] | [Token { kind: Identifier, .. }, Token { kind: Colon, .. }, ..]
    )
}

/// Looks at the declaration that the tokens start with.
#[cold]
pub fn survey(tokens: &[Token], sources: &Sources) -> Survey {
    let (mut is_indented, mut depth, mut has_surplus) = (false, 0, false);
    let starts_next = |&index: &usize| {
        let (previous, token) = (tokens[index - 1], tokens[index]);
        depth += previous.nesting();
        has_surplus |= depth < 0;
        let width = indentation(token, sources);
        is_indented |= width > Some(0);
        let follows_end = previous.kind == RightBrace
            || (previous.kind == Semicolon
                && (is_indented || depth <= 0 || tokens[index.saturating_sub(2)].kind == RightBrace));
        let is_statement = matches!(token.kind, LeftBrace | RightBrace | If | Else | For | While | Return)
            || starts_label(&tokens[index..]);
        token.kind == End || (width == Some(0) && follows_end && !is_statement)
    };
    let length = (1..tokens.len()).find(starts_next).unwrap_or(1);
    if !has_surplus {
        // A body may have lines that are not indented.
        let mut end = length;
        while depth > 0 && end < tokens.len() {
            (depth, end) = (depth + tokens[end].nesting(), end + 1);
        }
        if depth == 0 {
            return Survey::Sound(end);
        }
    }
    let (index, error) = first_misfit(&tokens[..=length], has_surplus, sources);
    Survey::Broken { length, index, error }
}

/// The first token whose indentation does not fit the braces around it, or else the last.
fn first_misfit(tokens: &[Token], has_surplus: bool, sources: &Sources) -> (usize, SyntaxError) {
    // Each open brace, with the indentation of its statement.
    let (mut open, mut statement, mut parens) = (Vec::<(Token, usize)>::new(), 0, 0);
    let mut misfit = tokens.len() - 1;
    for (index, &token) in tokens.iter().enumerate().take(misfit) {
        let width = indentation(token, sources).filter(|_| parens <= 0);
        statement = width.unwrap_or(statement);
        let is_misfit = match (width, open.last()) {
            (_, None) => token.kind == RightBrace,
            (Some(width), Some(&(_, outer))) if token.kind == RightBrace => {
                if has_surplus {
                    width > outer
                } else {
                    width < outer
                }
            }
            (Some(width), Some(&(_, outer))) => {
                !has_surplus && width <= outer && outer > 0 && !starts_label(&tokens[index..])
            }
            (None, _) => false,
        };
        if is_misfit {
            misfit = index;
            break;
        }
        match token.kind {
            LeftBrace => open.push((token, statement)),
            RightBrace => statement = open.pop().map_or(0, |entry| entry.1),
            LeftParen => parens += 1,
            RightParen => parens -= 1,
            _ => {}
        }
    }
    let token = tokens[misfit];
    let error = match has_surplus {
        true => SyntaxError::new(token.location, "this '}' has no '{' to match"),
        false => SyntaxError {
            found: Some(token),
            opener: open.pop().map(|entry| entry.0),
            ..SyntaxError::new(token.location, "expected '}'")
        },
    };
    (misfit, error)
}
