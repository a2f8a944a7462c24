//! The short way for the tokens that the preprocessor leaves as they are, which is nearly all of a header of types.

use super::Lexer;
use crate::token::{Token, TokenKind, flag};
use sancc_source::{Location, Names, Symbol};
use wide::u8x16;

/// The length of the run of letters, digits and underscores that a text starts with.
#[inline(always)]
pub fn word_length(text: &[u8]) -> usize {
    let mut length = 0;
    while let Some(&chunk) = text[length..].first_chunk::<16>() {
        let (bytes, each) = (u8x16::new(chunk), u8x16::splat);
        let is_within = |bytes: u8x16, first: u8, last: u8| bytes.max(each(first)).min(each(last)).cmp_eq(bytes);
        let marks = is_within(bytes | each(32), b'a', b'z') | is_within(bytes, b'0', b'9') | bytes.cmp_eq(each(b'_'));
        let run = marks.move_mask().trailing_ones() as usize;
        length += run;
        if run < 16 {
            return length;
        }
    }
    length + text[length..].iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()
}

impl<'a> Lexer<'a> {
    /// Takes the rest of a directive's line, if it has no `#` and no comment that goes on, so that it cannot be in error.
    #[inline]
    pub fn take_plain_line(&mut self) -> Option<(&'a [u8], Location)> {
        let rest = &self.text[self.position..];
        let length = memchr::memchr3(b'\n', b'#', b'%', rest).filter(|&length| rest[length] == b'\n')?;
        let (line, start) = (&rest[..length], self.location());
        // A comment at the end is the common case. An earlier one, or one that quotes hide, takes the long way.
        if let Some(slash) = memchr::memchr(b'/', line) {
            let comment = line[slash..].strip_prefix(b"/*")?.trim_ascii_end().strip_suffix(b"*/")?;
            if memchr::memchr(b'/', comment).is_some() || memchr::memchr2(b'"', b'\'', &line[..slash]).is_some() {
                return None;
            }
        }
        self.position += length;
        Some((line, start))
    }

    pub fn for_macro_body(&self, text: &'a [u8], start: Location) -> Self {
        Self { in_directive: true, in_macro_body: true, at_line_start: false, ..Self::new(text, start, self.dialect) }
    }

    /// Hands on tokens up to the first that needs more: a macro's name, for which `kind_of` gives nothing, a directive,
    /// a comment, a literal in quotes, an initializer's brace, a digraph, or a character beyond ASCII.
    /// Gives the change in the depth of braces.
    #[inline(never)]
    pub fn take_plain_tokens(
        &mut self,
        names: &mut Names<'a>,
        output: &mut Vec<Token>,
        kind_of: impl Fn(Symbol) -> Option<TokenKind>,
    ) -> i32 {
        if self.at_line_start || self.in_directive {
            return 0;
        }
        let (text, start, mut taken) = (self.text, self.start, self.position);
        let mut braces = 0;
        'tokens: loop {
            let (mut position, mut flags) = (taken, 0);
            let first = loop {
                match text.get(position) {
                    Some(b' ' | b'\t') => flags |= flag::SPACE_BEFORE,
                    Some(b'\n') => flags |= flag::SPACING,
                    Some(&byte) => break byte,
                    None => break 'tokens,
                }
                position += 1;
            };
            let mut symbol = Symbol::EMPTY;
            let (kind, length) = match first {
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'0'..=b'9' => {
                    let rest = &text[position..];
                    let length = word_length(rest);
                    let is_number = first.is_ascii_digit();
                    match rest.get(length) {
                        Some(b'"' | b'\'' | b'$' | b'\\' | 0x80..) => break,
                        Some(b'.' | b'+' | b'-') if is_number => break,
                        _ => symbol = names.intern_start(rest, length),
                    }
                    let Some(kind) = (if is_number { Some(TokenKind::Number) } else { kind_of(symbol) }) else { break };
                    (kind, length)
                }
                b';' => (TokenKind::Semicolon, 1),
                b',' => (TokenKind::Comma, 1),
                b'(' => (TokenKind::LeftParen, 1),
                b')' => (TokenKind::RightParen, 1),
                b'*' if self.byte(position + 1) != b'=' => (TokenKind::Star, 1),
                b'{' if output.last().is_some_and(|last| last.kind == TokenKind::Assign) => break,
                b'{' => {
                    braces += 1;
                    (TokenKind::LeftBrace, 1)
                }
                b'}' => {
                    braces -= 1;
                    (TokenKind::RightBrace, 1)
                }
                b'/' => break,
                b'.' if self.byte(position + 1).is_ascii_digit() => break,
                _ => {
                    self.position = position;
                    let mut digraph = 0;
                    match self.punctuator(first, &mut digraph) {
                        None | Some((TokenKind::Hash, _)) => break,
                        Some(_) if digraph != 0 => break,
                        Some(found) => found,
                    }
                }
            };
            output.push(Token { flags, ..Token::new(kind, symbol, start.advanced(position as u32)) });
            taken = position + length;
        }
        self.position = taken;
        braces
    }
}

#[cfg(test)]
mod tests {
    use super::super::Dialect;
    use super::*;
    use sancc_source::{Context, Text};
    use sancc_tests::Random;

    const PIECES: &str = "a|L|u8|macro|long_name_of_many_letters_9|fifteen_letters|e|p|0|1|0x|.|+|-|>|<|=|:|%|#|*|/|&|{|}|(|)|;|,\
        |$|@|\\u00e9|é|\u{a0}|'|\"| | |\t|\n|\n|\x0c|/*|*/|//";

    #[test]
    fn the_short_way_gives_the_tokens_of_the_long_one() {
        let (pieces, mut taken) = (Vec::from_iter(PIECES.split('|')), 0);
        for seed in 0..3000 {
            let mut random = Random(seed);
            let text: String = (0..random.below(60)).map(|_| random.pick(&pieces)).collect();
            let mut options = sancc_options::FrontendOptions::default();
            options.language.standard = random.pick(&[sancc_options::Standard::C11, sancc_options::Standard::C23]);
            let arena = bumpalo::Bump::new();
            let mut context = Context::new(&arena, &options.diagnostics);
            let start =
                context.sources.add_file(b"a.c", Text::plain(text.as_bytes()).into(), Location::NONE, false).unwrap();
            let defined = context.names.intern(b"macro");
            let [long, short] = [false, true].map(|takes_short_way| {
                let mut lexer = Lexer::new(text.as_bytes(), start, Dialect::new(&options));
                let mut tokens = Vec::<Token>::new();
                while tokens.last().is_none_or(|last| last.kind != TokenKind::End) {
                    let before = tokens.len();
                    if takes_short_way {
                        let kind_of = |word: Symbol| (word != defined).then_some(TokenKind::Identifier);
                        lexer.take_plain_tokens(&mut context.names, &mut tokens, kind_of);
                    }
                    assert!(tokens[before..].iter().all(|it| it.symbol != defined && it.kind != TokenKind::Hash));
                    taken += tokens.len() - before;
                    tokens.push(lexer.next(&mut context));
                }
                tokens
            });
            assert_eq!(short, long, "{text:?}");
        }
        assert!(taken > 10_000);
    }
}
