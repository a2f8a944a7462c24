//! The pragmas that stand before a loop: `clang loop`, `unroll` and their kin.

use crate::pragma::Line;
use crate::token::{Token, TokenKind};
use crate::{PragmaKind, Preprocessor};
use sancc_source::{Symbol, Warning};

#[derive(Clone, Copy)]
pub enum LoopRequest {
    Vectorize(bool),
    AssumeIndependence,
    Interleave(bool),
    Unroll(bool),
    UnrollFully,
    Count(Counted, Count),
}

#[derive(Clone, Copy)]
pub enum Counted {
    Lanes,
    Vectors,
    Copies,
}

#[derive(Clone, Copy)]
pub enum Count {
    Number(u64),
    /// A constant that the compiler knows, and the preprocessor does not.
    Name(Symbol),
}

impl Preprocessor<'_, '_> {
    pub(crate) fn request_of_loop(&mut self, request: LoopRequest, line: &Line) {
        self.hand_on(PragmaKind::Loop(request), line.location);
    }

    pub(crate) fn unroll_pragma(&mut self, line: &Line) {
        match line.tokens.is_empty() {
            true => self.request_of_loop(LoopRequest::Unroll(true), line),
            false => self.request_count(Counted::Copies, &line.tokens, line),
        }
    }

    pub(crate) fn clang_loop_pragma(&mut self, line: &Line) {
        let mut start = 0;
        loop {
            let Some(end) = end_of_option(&line.words, start) else { return self.ignore_malformed(line) };
            let (tokens, words) = (&line.tokens[start + 2..end], &line.words[start + 2..end]);
            match (line.words[start], words) {
                (b"vectorize", [state @ (b"enable" | b"disable")]) => {
                    self.request_of_loop(LoopRequest::Vectorize(state == b"enable"), line)
                }
                (b"interleave", [state @ (b"enable" | b"disable")]) => {
                    self.request_of_loop(LoopRequest::Interleave(state == b"enable"), line)
                }
                (b"vectorize" | b"interleave", [b"assume_safety"]) => {
                    self.request_of_loop(LoopRequest::Vectorize(true), line);
                    self.request_of_loop(LoopRequest::AssumeIndependence, line);
                }
                (b"unroll", [state @ (b"enable" | b"disable")]) => {
                    self.request_of_loop(LoopRequest::Unroll(state == b"enable"), line)
                }
                (b"unroll", [b"full"]) => self.request_of_loop(LoopRequest::UnrollFully, line),
                (b"vectorize_width", [b"fixed"]) => {}
                (b"vectorize_width", [count @ .., b",", b"fixed"]) => {
                    self.request_count(Counted::Lanes, &tokens[..count.len()], line)
                }
                (b"vectorize_width", _) => self.request_count(Counted::Lanes, tokens, line),
                (b"interleave_count", _) => self.request_count(Counted::Vectors, tokens, line),
                (b"unroll_count", _) => self.request_count(Counted::Copies, tokens, line),
                // These turn off what sancc never does.
                (b"distribute" | b"pipeline" | b"vectorize_predicate", [b"disable"]) => {}
                _ => {
                    let option = line.words[start..=end].concat();
                    let message = format!("'{}' is not supported, and is ignored", String::from_utf8_lossy(&option));
                    self.context.warn(Warning::IgnoredPragmas, line.location, message);
                }
            }
            start = end + 1;
            if start == line.words.len() {
                return;
            }
        }
    }

    fn request_count(&mut self, counted: Counted, tokens: &[Token], line: &Line) {
        let words: Vec<Token> =
            tokens.iter().copied().filter(|&token| !matches!(self.spelling(token), b"(" | b")")).collect();
        let is_name = |token: &Token| {
            self.spelling(*token).first().is_some_and(|&first| first.is_ascii_alphabetic() || first == b'_')
        };
        let count = match words[..] {
            [] => return self.ignore_malformed(line),
            [name] if is_name(&name) => Count::Name(self.context.names.intern(self.spelling(name))),
            _ if words.iter().any(is_name) => {
                let message = "pragma ignored: its count must be made of numbers and macros, or be one named constant";
                return self.context.warn(Warning::IgnoredPragmas, line.location, message);
            }
            _ => {
                let end = Token::new(TokenKind::LineEnd, Symbol::EMPTY, line.location);
                let Some(number) = self.evaluate_tokens(&[tokens, &[end]].concat()) else { return };
                Count::Number(number)
            }
        };
        self.request_of_loop(LoopRequest::Count(counted, count), line);
    }
}

/// The index of the parenthesis that closes `name(...)`.
fn end_of_option(words: &[&[u8]], start: usize) -> Option<usize> {
    let mut depth = 0;
    for (index, &word) in words.iter().enumerate().skip(start + 1) {
        depth += i32::from(word == b"(") - i32::from(word == b")");
        if depth <= 0 {
            return (index > start + 1).then_some(index);
        }
    }
    None
}
