//! Splits IR text into tokens, and steps through them.

use super::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'t> {
    /// A keyword, a number or a label's name.
    Word(&'t str),
    /// The text between quotes, with its escapes.
    Text(&'t str),
    /// A name after `%`, `@`, `$`, `!` or `#`, with its escapes.
    Named(u8, &'t str),
    Punctuation(u8),
    End,
}

pub struct Cursor<'t> {
    source: &'t str,
    pub token: Token<'t>,
    /// Where `token` starts and ends.
    start: usize,
    end: usize,
}

impl<'t> Cursor<'t> {
    pub fn at(source: &'t str, offset: usize) -> Self {
        let mut cursor = Self { source, token: Token::End, start: offset, end: offset };
        cursor.advance();
        cursor
    }

    pub fn offset(&self) -> usize {
        self.start
    }

    /// Moves on, and gives the token that was current.
    pub fn advance(&mut self) -> Token<'t> {
        let bytes = self.source.as_bytes();
        let run =
            |from: usize, holds: fn(u8) -> bool| from + bytes[from..].iter().take_while(|&&byte| holds(byte)).count();
        let mut start = run(self.end, |byte| byte.is_ascii_whitespace());
        while bytes.get(start) == Some(&b';') {
            start = run(run(start, |byte| byte != b'\n'), |byte| byte.is_ascii_whitespace());
        }
        let text = |quote: usize| {
            let close = run(quote + 1, |byte| byte != b'"');
            (&self.source[quote + 1..close], bytes.len().min(close + 1))
        };
        let (token, end) = match bytes[start..] {
            [] => (Token::End, start),
            [b'"', ..] => (Token::Text(text(start).0), text(start).1),
            [sigil @ (b'%' | b'@' | b'$'), b'"', ..] => (Token::Named(sigil, text(start + 1).0), text(start + 1).1),
            [sigil @ (b'%' | b'@' | b'$' | b'!' | b'#'), next, ..] if is_name_byte(next) => {
                let end = run(start + 1, is_name_byte);
                (Token::Named(sigil, &self.source[start + 1..end]), end)
            }
            [first, ..] if is_name_byte(first) => {
                let end = run(start, is_name_byte);
                (Token::Word(&self.source[start..end]), end)
            }
            [other, ..] => (Token::Punctuation(other), start + 1),
        };
        (self.start, self.end) = (start, end);
        std::mem::replace(&mut self.token, token)
    }

    pub fn peek(&self) -> Token<'t> {
        Self::at(self.source, self.end).token
    }

    pub fn skip_line(&mut self) {
        self.end = self.source.as_bytes()[self.start..]
            .iter()
            .position(|&byte| byte == b'\n')
            .map_or(self.source.len(), |length| self.start + length);
        self.advance();
    }

    pub fn error<T>(&self, message: impl Into<String>) -> Parsed<T> {
        let before = &self.source.as_bytes()[..self.start];
        let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        let column = before.iter().rev().take_while(|&&byte| byte != b'\n').count() + 1;
        Err(ParseError { line, column, message: message.into() })
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        self.error(format!("expected {what}; sancc reads only the subset of LLVM IR that it prints"))
    }

    fn eat_token(&mut self, token: Token) -> bool {
        let matches = self.token == token;
        if matches {
            self.advance();
        }
        matches
    }

    /// Takes a word or one punctuation mark, if it is next.
    pub fn eat(&mut self, text: &str) -> bool {
        match *text.as_bytes() {
            [mark] if !is_name_byte(mark) => self.eat_token(Token::Punctuation(mark)),
            _ => self.eat_token(Token::Word(text)),
        }
    }

    /// Takes this very text, if it is next.
    pub fn eat_verbatim(&mut self, text: &str) -> bool {
        let is_next = self.source[self.start..].starts_with(text);
        if is_next {
            *self = Self::at(self.source, self.start + text.len());
        }
        is_next
    }

    /// Takes a run of words and marks, given with spaces between them.
    pub fn expect(&mut self, texts: &str) -> Parsed<()> {
        match texts.split(' ').find(|text| !self.eat(text)) {
            Some(missing) => self.expected(&format!("'{missing}'")),
            None => Ok(()),
        }
    }

    /// Takes the next word if `lookup` knows it.
    pub fn try_word<T>(&mut self, lookup: impl FnOnce(&'t str) -> Option<T>) -> Option<T> {
        let Token::Word(word) = self.token else { return None };
        lookup(word).inspect(|_| _ = self.advance())
    }

    pub fn word<T>(&mut self, what: &str, lookup: impl FnOnce(&'t str) -> Option<T>) -> Parsed<T> {
        self.try_word(lookup).map_or_else(|| self.expected(what), Ok)
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        self.word("a number in range", |word| word.parse().ok())
    }

    pub fn alignment(&mut self) -> Parsed<u32> {
        self.word("a power of two", |word| word.parse().ok().filter(|number: &u32| number.is_power_of_two()))
    }

    pub fn named_if(&mut self, sigil: u8) -> Option<&'t str> {
        let Token::Named(found, name) = self.token else { return None };
        (found == sigil).then_some(name).inspect(|_| _ = self.advance())
    }

    pub fn named(&mut self, sigil: u8) -> Parsed<&'t str> {
        self.named_if(sigil).map_or_else(|| self.expected(&format!("a name after '{}'", char::from(sigil))), Ok)
    }

    /// A string, with its escapes.
    pub fn quoted(&mut self) -> Parsed<&'t str> {
        let Token::Text(text) = self.token else { return self.expected("a string") };
        self.advance();
        Ok(text)
    }

    pub fn bytes(&mut self) -> Parsed<Vec<u8>> {
        self.quoted().map(unescape)
    }

    pub fn string(&mut self) -> Parsed<String> {
        self.quoted().map(unescaped_string)
    }
}

pub fn unescaped_string(text: &str) -> String {
    String::from_utf8_lossy(&unescape(text)).into_owned()
}

pub fn unescape(text: &str) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text.as_bytes());
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    loop {
        let (byte, length) = match *rest {
            [] => return bytes,
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), 3)
            }
            [b'\\', b'\\', ..] => (b'\\', 2),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
