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

#[derive(Clone)]
pub struct Cursor<'t> {
    source: &'t str,
    pub token: Token<'t>,
    /// Where `token` starts and ends.
    start: usize,
    end: usize,
    /// Where the token before it ends.
    previous_end: usize,
}

impl<'t> Cursor<'t> {
    pub fn at(source: &'t str, offset: usize) -> Self {
        let mut cursor = Self { source, token: Token::End, start: offset, end: offset, previous_end: offset };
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
                let mut end = run(start, is_name_byte);
                if bytes[end - 1..].starts_with(b"e+") {
                    end = run(end + 1, is_name_byte);
                }
                (Token::Word(&self.source[start..end]), end)
            }
            [other, ..] => (Token::Punctuation(other), start + 1),
        };
        (self.previous_end, self.start, self.end) = (self.end, start, end);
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

    pub fn starts_line(&self) -> bool {
        self.source.as_bytes()[self.previous_end..self.start].contains(&b'\n')
    }

    /// Skips from an opening mark, if one of these is next, to the one that closes it.
    fn skip_group(&mut self, openers: &[u8]) {
        let mut depth = 0u32;
        while depth > 0 || matches!(self.token, Token::Punctuation(mark) if openers.contains(&mark)) {
            match self.advance() {
                Token::Punctuation(b'(' | b'[' | b'{' | b'<') => depth += 1,
                Token::Punctuation(b')' | b']' | b'}' | b'>') if depth > 1 => depth -= 1,
                Token::Punctuation(b')' | b']' | b'}' | b'>') | Token::End => break,
                _ => {}
            }
        }
    }

    pub fn skip_parentheses(&mut self) {
        self.skip_group(b"(");
    }

    pub fn skip_brackets(&mut self) {
        self.skip_group(b"[{<");
    }

    /// Takes what makes a pointer to a function of the type before it, if that is next.
    pub fn eat_parameters_of_pointer(&mut self) -> bool {
        let mut ahead = self.clone();
        ahead.skip_parentheses();
        let is_pointer = ahead.eat("*");
        if is_pointer {
            *self = ahead;
        }
        is_pointer
    }

    fn error_at<T>(&self, offset: usize, message: String) -> Parsed<T> {
        let before = &self.source.as_bytes()[..offset];
        let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        let column = before.iter().rev().take_while(|&&byte| byte != b'\n').count() + 1;
        Err(ParseError { line, column, message })
    }

    pub fn error<T>(&self, message: impl Into<String>) -> Parsed<T> {
        self.error_at(self.start, message.into())
    }

    /// At the end of what has been read, since the next token may be on a later line.
    pub fn error_before<T>(&self, message: impl Into<String>) -> Parsed<T> {
        self.error_at(self.previous_end.saturating_sub(1), message.into())
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        self.error(format!("expected {what}"))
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

    /// Takes the tokens of this text, if all are next.
    pub fn eat_verbatim(&mut self, text: &str) -> bool {
        let (mut ahead, mut wanted) = (self.clone(), Cursor::at(text, 0));
        while wanted.token != Token::End {
            if ahead.advance() != wanted.advance() {
                return false;
            }
        }
        *self = ahead;
        true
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
