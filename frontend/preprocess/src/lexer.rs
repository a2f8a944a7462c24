//! Splits normalized text into preprocessing tokens.

mod checks;
mod plain;

use crate::token::{Token, TokenKind, flag};
use sancc_options::{FrontendOptions, Standard};
use sancc_source::{Context, Location, Names, Symbol, Warning};

#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    line_comments: bool,
    digraphs: bool,
    unicode_literals: bool,
    c23: bool,
    assembly: bool,
    dollars: bool,
    traditional: bool,
    /// Whether a comment is a token: outside directives, and in a macro's body.
    comments: bool,
    macro_comments: bool,
    /// `-E`.
    pub is_printed: bool,
}

impl Dialect {
    pub fn new(options: &FrontendOptions) -> Self {
        let (language, preprocessor) = (&options.language, &options.preprocessor);
        let past_c89 = language.standard > Standard::C89 || language.gnu_extensions;
        Self {
            line_comments: past_c89,
            digraphs: preprocessor.digraphs.unwrap_or(past_c89 || language.amendment_1),
            unicode_literals: language.standard >= Standard::C11,
            c23: language.standard >= Standard::C23,
            assembly: preprocessor.assembly,
            dollars: preprocessor.dollars.unwrap_or(!preprocessor.assembly),
            traditional: preprocessor.traditional,
            comments: preprocessor.kept.comments || preprocessor.kept.macro_comments || preprocessor.traditional,
            macro_comments: preprocessor.kept.macro_comments,
            is_printed: false,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Lexer<'a> {
    text: &'a [u8],
    position: usize,
    start: Location,
    dialect: Dialect,
    at_line_start: bool,
    /// While set, the end of the line is a token, and the lexer does not move past it.
    pub in_directive: bool,
    pub in_macro_body: bool,
    /// Whether it warns, which it does not in a system header or a skipped group.
    pub is_checked: bool,
    has_line_comment: bool,
    /// Those that have yet to be passed.
    oddities: &'a [(u32, checks::Oddity)],
}

/// The characters of the first plane that C11 and C17 allow in identifiers (annex D.1), but for the invisible ones.
fn is_in_annex_d(character: char) -> bool {
    matches!(
        u32::from(character),
        0xa8 | 0xaa | 0xaf | 0xb2..=0xb5 | 0xb7..=0xba | 0xbc..=0xbe | 0xc0..=0xd6 | 0xd8..=0xf6 | 0xf8..=0x167f
            | 0x1681..=0x180d | 0x180f..=0x1fff | 0x203f..=0x2040 | 0x2054 | 0x2070..=0x218f | 0x2460..=0x24ff
            | 0x2776..=0x2793 | 0x2c00..=0x2dff | 0x2e80..=0x2fff | 0x3004..=0x3007 | 0x3021..=0x302f | 0x3031..=0xd7ff
            | 0xf900..=0xfd3d | 0xfd40..=0xfdcf | 0xfdf0..=0xfe44 | 0xfe47..=0xfefe | 0xff00..=0xfffd
    )
}

static IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
        byte += 1;
    }
    table
};

/// One copy serves all but the plain tokens.
#[inline(never)]
fn intern<'a>(names: &mut Names<'a>, text: &'a [u8], length: usize) -> Symbol {
    names.intern_start(text, length)
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8], start: Location, dialect: Dialect) -> Self {
        Self {
            text,
            position: 0,
            start,
            dialect,
            at_line_start: true,
            in_directive: false,
            in_macro_body: false,
            is_checked: false,
            has_line_comment: false,
            oddities: &[],
        }
    }

    #[inline]
    fn byte(&self, position: usize) -> u8 {
        self.text.get(position).copied().unwrap_or(0)
    }

    #[inline]
    pub fn location(&self) -> Location {
        self.start.advanced(self.position as u32)
    }

    /// Moves past the very next byte, if it is this one.
    pub fn take_byte(&mut self, byte: u8) -> bool {
        let is_next = self.byte(self.position) == byte;
        self.position += usize::from(is_next);
        is_next
    }

    /// The end of the last line, if the lexer is past that.
    pub fn last_line_end(&self) -> Location {
        self.start.advanced(self.position as u32 - u32::from(self.text[..self.position].ends_with(b"\n")))
    }

    /// A lexer for the same text, from its start and with no warnings.
    pub fn restarted(&self) -> Self {
        Self::new(self.text, self.start, self.dialect)
    }

    pub fn is_exhausted(&self) -> bool {
        self.position >= self.text.len()
    }

    /// The blanks before a token of this file.
    pub fn blanks_before(&self, location: Location) -> Option<&'a [u8]> {
        let before = self.text.get(..(location >= self.start).then(|| location.distance_from(self.start))? as usize)?;
        Some(&before[before.iter().rposition(|byte| !b" \t".contains(byte)).map_or(0, |last| last + 1)..])
    }

    fn line_end(&self, from: usize) -> usize {
        memchr::memchr(b'\n', &self.text[from..]).map_or(self.text.len(), |distance| from + distance)
    }

    /// The position after the comment that starts at `from`, if one does.
    fn comment_end(&mut self, from: usize, context: &mut Context) -> Option<usize> {
        let end = self.find_comment_end(from, context)?;
        if self.is_checked {
            self.check_comment(from..end, context);
        }
        Some(end)
    }

    #[inline]
    fn find_comment_end(&self, from: usize, context: &mut Context) -> Option<usize> {
        match self.byte(from + 1) {
            b'/' if self.dialect.traditional && (self.in_macro_body || !self.in_directive) => None,
            // In C89, `a //* b */ c` is a division.
            b'/' if self.dialect.line_comments || self.byte(from + 2) != b'*' => Some(self.line_end(from)),
            b'*' => {
                let body = &self.text[from + 2..];
                let end = memchr::memchr_iter(b'/', body).find(|&slash| {
                    let is_end = slash > 0 && body[slash - 1] == b'*';
                    if !is_end && slash > 0 && body.get(slash + 1) == Some(&b'*') && body.get(slash + 2) != Some(&b'/')
                    {
                        self.warn(
                            Warning::NestedComment,
                            from + 2 + slash,
                            "'/*' inside a comment starts no other",
                            context,
                        );
                    }
                    is_end
                });
                if end.is_none() {
                    context.fatal(self.start.advanced(from as u32), "unterminated /* comment");
                }
                Some(end.map_or(self.text.len(), |slash| from + slash + 3))
            }
            _ => None,
        }
    }

    #[inline]
    pub fn next(&mut self, context: &mut Context<'a>) -> Token {
        let mut flags = if std::mem::take(&mut self.at_line_start) { flag::LINE_START } else { 0 };
        let mut position = self.position;
        let first = loop {
            let Some(&byte) = self.text.get(position) else { return self.end_at(position) };
            match byte {
                b' ' | b'\t' | 0 | 11 | 12 => position += 1,
                b'\n' if self.in_directive => return self.end_at(position),
                b'\n' => {
                    flags |= flag::LINE_START;
                    position += 1;
                }
                b'/' => match self.comment_end(position, context) {
                    Some(end) if self.dialect.comments => {
                        return self.at_comment(position..end, flags, context);
                    }
                    Some(end) => position = end,
                    None => break byte,
                },
                0x80.. => match self.unicode_space_end(position) {
                    Some(end) => {
                        let (location, message) =
                            (self.start.advanced(position as u32), "treating Unicode character as whitespace");
                        context.warn_once(Warning::UnicodeWhitespace, location, message);
                        position = end;
                    }
                    None => break byte,
                },
                _ => break byte,
            }
            flags |= flag::SPACE_BEFORE;
        };
        self.position = position;
        let mut token =
            Token { kind: TokenKind::End, flags, parameter: 0, symbol: Symbol::EMPTY, location: self.location() };
        if first.is_ascii_digit() || (first == b'.' && self.byte(position + 1).is_ascii_digit()) {
            self.spelled(&mut token, TokenKind::Number, self.number_end(), context);
        } else if IS_WORD_BYTE[usize::from(first)] {
            self.word(&mut token, context);
        } else if let Some((kind, length)) = self.punctuator(first, &mut token.flags) {
            token.kind = kind;
            self.position += length;
        } else if first == b'"' || first == b'\'' {
            self.quoted(&mut token, position, context);
        } else {
            self.extended_word(&mut token, context);
        }
        token
    }

    /// The comment, or the next token after it, in a mode that keeps some comments.
    #[cold]
    fn at_comment(&mut self, mut range: std::ops::Range<usize>, mut flags: u8, context: &mut Context<'a>) -> Token {
        if !self.in_directive || (self.in_macro_body && self.dialect.macro_comments) {
            return self.comment(range, flags, context);
        }
        // The whole run is skipped here, so that a line of many comments needs no deep stack.
        loop {
            // This is how macros pasted before there was `##`.
            flags |= if self.dialect.traditional && self.in_macro_body { 0 } else { flag::SPACE_BEFORE };
            let blanks = self.text[range.end..].iter().take_while(|byte| b" \t\0\x0b\x0c".contains(byte)).count();
            flags |= if blanks > 0 { flag::SPACE_BEFORE } else { 0 };
            self.position = range.end + blanks;
            match (self.byte(self.position) == b'/').then(|| self.comment_end(self.position, context)).flatten() {
                Some(end) => range = self.position..end,
                None => break,
            }
        }
        let token = self.next(context);
        Token { flags: token.flags | flags, ..token }
    }

    #[cold]
    fn comment(&mut self, range: std::ops::Range<usize>, flags: u8, context: &mut Context<'a>) -> Token {
        let location = self.start.advanced(range.start as u32);
        self.position = range.end;
        let symbol = match &self.text[range] {
            // It would hide what follows the macro's use.
            [b'/', b'/', words @ ..] if self.in_directive => {
                let words = String::from_utf8_lossy(words).replace("*/", "* /");
                context.names.intern(format!("/*{words}*/").as_bytes())
            }
            text => context.names.intern(text),
        };
        Token { flags, ..Token::new(TokenKind::Comment, symbol, location) }
    }

    /// The position after the white space beyond ASCII at `position`, such as the no-break space of a web page.
    #[cold]
    fn unicode_space_end(&self, position: usize) -> Option<usize> {
        let (character, length) = self.character_at(position)?;
        (character.is_whitespace() || character == '\u{180e}').then_some(position + length)
    }

    fn end_at(&mut self, position: usize) -> Token {
        self.position = position;
        let kind = if self.in_directive { TokenKind::LineEnd } else { TokenKind::End };
        Token::new(kind, Symbol::EMPTY, self.location())
    }

    #[inline]
    fn spelled(&mut self, token: &mut Token, kind: TokenKind, end: usize, context: &mut Context<'a>) {
        token.kind = kind;
        token.symbol = intern(&mut context.names, &self.text[self.position..], end - self.position);
        self.position = end;
    }

    fn number_end(&self) -> usize {
        let mut end = self.position + 1;
        loop {
            match self.byte(end) {
                byte if IS_WORD_BYTE[usize::from(byte)] || byte == b'.' => end += 1,
                b'+' | b'-' if matches!(self.text[end - 1], b'e' | b'E' | b'p' | b'P') => end += 1,
                b'\'' if self.dialect.c23 && IS_WORD_BYTE[usize::from(self.byte(end + 1))] => end += 2,
                _ => return end,
            }
        }
    }

    #[inline]
    fn word(&mut self, token: &mut Token, context: &mut Context<'a>) {
        let rest = &self.text[self.position..];
        let length = plain::word_length(rest);
        let end = self.position + length;
        match self.byte(end) {
            quote @ (b'"' | b'\'') if self.is_literal_prefix(&rest[..length], quote) => {
                self.quoted(token, end, context)
            }
            b'$' | b'\\' | 0x80.. => self.extended_word(token, context),
            _ => self.spelled(token, TokenKind::Identifier, end, context),
        }
    }

    fn is_literal_prefix(&self, word: &[u8], quote: u8) -> bool {
        match word {
            b"L" => true,
            b"u" | b"U" => self.dialect.unicode_literals,
            b"u8" => self.dialect.c23 || (self.dialect.unicode_literals && quote == b'"'),
            _ => false,
        }
    }

    /// The character at `position`, written in UTF-8 or as a universal character name, and its length.
    fn character_at(&self, position: usize) -> Option<(char, usize)> {
        let rest = &self.text[position..];
        if let [b'\\', letter @ (b'u' | b'U'), digits @ ..] = rest {
            let count = if *letter == b'u' { 4 } else { 8 };
            let code = digits
                .get(..count)?
                .iter()
                .try_fold(0, |code, &digit| Some(code << 4 | char::from(digit).to_digit(16)?));
            return char::from_u32(code?)
                .filter(|character| !character.is_ascii())
                .map(|character| (character, count + 2));
        }
        let character = rest[..rest.len().min(4)].utf8_chunks().next()?.valid().chars().next()?;
        Some((character, character.len_utf8()))
    }

    /// An identifier with characters beyond the basic set, or else a stray character.
    #[cold]
    fn extended_word(&mut self, token: &mut Token, context: &mut Context<'a>) {
        let mut name = String::new();
        while let Some((character, length)) = self.character_at(self.position) {
            // C23 has Unicode's rule, to which clang adds the signs of mathematics.
            let is_sign = matches!(character, '²' | '³' | '¹' | '⁰' | '⁴'..='⁾' | '₀'..='₎' | '∂' | '∇' | '∞');
            let is_standard = match character {
                '$' => self.dialect.dollars,
                '\u{10000}'.. => true,
                _ => unicode_ident::is_xid_continue(character) || (!self.dialect.c23 && is_in_annex_d(character)),
            };
            if !is_standard && !is_sign {
                break;
            }
            if character == '$' || !character.is_ascii() {
                self.check_letter(character, !is_standard, context);
            }
            name.push(character);
            self.position += length;
        }
        if name.is_empty() {
            if let [b'\\', b'u' | b'U', digits @ ..] = &self.text[self.position..]
                && !digits.get(..4).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
            {
                self.check_bad_token(Warning::Unicode, "this universal character name lacks digits", context);
            }
            let length = self.character_at(self.position).map_or(1, |(_, length)| length);
            return self.spelled(token, TokenKind::Stray, self.position + length, context);
        }
        token.kind = TokenKind::Identifier;
        token.symbol = context.names.intern(name.as_bytes());
    }

    /// The position after the quote that closes the one at `open`, on the same line.
    fn quote_end(&self, open: usize) -> Option<usize> {
        let mut position = open + 1;
        loop {
            match *self.text.get(position)? {
                b'\n' => return None,
                b'\\' if self.byte(position + 1) != b'\n' => position += 2,
                byte if byte == self.text[open] => return Some(position + 1),
                _ => position += 1,
            }
        }
    }

    fn quoted(&mut self, token: &mut Token, open: usize, context: &mut Context<'a>) {
        let (kind, end) = match self.quote_end(open) {
            Some(end) if self.text[open] == b'"' => (TokenKind::String, end),
            Some(end) => (TokenKind::Character, end),
            None if self.dialect.assembly => (TokenKind::Stray, open + 1),
            None => (TokenKind::Stray, self.line_end(open)),
        };
        if kind == TokenKind::Stray {
            self.check_bad_token(Warning::InvalidPpToken, "this quote is not closed", context);
        } else if kind == TokenKind::Character && end == open + 2 {
            self.check_bad_token(Warning::InvalidPpToken, "this character constant is empty", context);
        }
        self.spelled(token, kind, end, context);
    }

    #[inline]
    fn punctuator(&self, first: u8, flags: &mut u8) -> Option<(TokenKind, usize)> {
        use TokenKind::*;
        let after = |distance: usize| self.byte(self.position + distance);
        let second = after(1);
        let or_assign = |plain: TokenKind, assign: TokenKind| if second == b'=' { (assign, 2) } else { (plain, 1) };
        let mut digraph = |kind: TokenKind, length: usize| {
            *flags |= flag::DIGRAPH;
            (kind, length)
        };
        Some(match first {
            b'(' => (LeftParen, 1),
            b')' => (RightParen, 1),
            b'[' => (LeftBracket, 1),
            b']' => (RightBracket, 1),
            b'{' => (LeftBrace, 1),
            b'}' => (RightBrace, 1),
            b',' => (Comma, 1),
            b';' => (Semicolon, 1),
            b'?' => (Question, 1),
            b'~' => (Tilde, 1),
            b'.' if second == b'.' && after(2) == b'.' => (Ellipsis, 3),
            b'.' => (Dot, 1),
            b':' if second == b'>' && self.dialect.digraphs => digraph(RightBracket, 2),
            b':' => (Colon, 1),
            b'#' if second == b'#' => (HashHash, 2),
            b'#' => (Hash, 1),
            b'+' if second == b'+' => (PlusPlus, 2),
            b'+' => or_assign(Plus, PlusAssign),
            b'-' if second == b'>' => (Arrow, 2),
            b'-' if second == b'-' => (MinusMinus, 2),
            b'-' => or_assign(Minus, MinusAssign),
            b'*' => or_assign(Star, StarAssign),
            b'/' => or_assign(Slash, SlashAssign),
            b'^' => or_assign(Caret, CaretAssign),
            b'!' => or_assign(Bang, NotEqual),
            b'=' => or_assign(Assign, EqualEqual),
            b'&' if second == b'&' => (AndAnd, 2),
            b'&' => or_assign(Ampersand, AmpersandAssign),
            b'|' if second == b'|' => (OrOr, 2),
            b'|' => or_assign(Pipe, PipeAssign),
            b'%' if self.dialect.digraphs && second == b'>' => digraph(RightBrace, 2),
            b'%' if self.dialect.digraphs && second == b':' && (after(2), after(3)) == (b'%', b':') => {
                digraph(HashHash, 4)
            }
            b'%' if self.dialect.digraphs && second == b':' => digraph(Hash, 2),
            b'%' => or_assign(Percent, PercentAssign),
            b'<' if second == b'<' && after(2) == b'=' => (ShiftLeftAssign, 3),
            b'<' if second == b'<' => (ShiftLeft, 2),
            b'<' if self.dialect.digraphs && second == b':' => digraph(LeftBracket, 2),
            b'<' if self.dialect.digraphs && second == b'%' => digraph(LeftBrace, 2),
            b'<' => or_assign(Less, LessEqual),
            b'>' if second == b'>' && after(2) == b'=' => (ShiftRightAssign, 3),
            b'>' if second == b'>' => (ShiftRight, 2),
            b'>' => or_assign(Greater, GreaterEqual),
            _ => return None,
        })
    }

    fn skip_blanks(&mut self, context: &mut Context) {
        loop {
            match self.byte(self.position) {
                b' ' | b'\t' | 11 | 12 => self.position += 1,
                b'/' if self.byte(self.position + 1) == b'*' => {
                    self.position = self.comment_end(self.position, context).unwrap_or(self.text.len());
                }
                0x80.. => match self.unicode_space_end(self.position) {
                    Some(end) => self.position = end,
                    None => return,
                },
                _ => return,
            }
        }
    }

    /// Reads `<name>` or `"name"` as it stands, if one comes next. Says whether it had angle brackets.
    pub fn header_name(&mut self, context: &mut Context) -> Option<(&'a [u8], bool)> {
        self.skip_blanks(context);
        let close = match self.byte(self.position) {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let line = &self.text[self.position + 1..self.line_end(self.position)];
        let length = memchr::memchr(close, line)?;
        self.position += length + 2;
        Some((&line[..length], close == b'>'))
    }

    /// Moves to the end of the line without making tokens, and returns the text passed over.
    pub fn rest_of_line(&mut self, context: &mut Context) -> &'a [u8] {
        let from = self.position;
        let mut end = self.line_end(from);
        // Only a comment can carry the line on, and quotes matter only because they can hide one.
        while memchr::memchr(b'/', &self.text[self.position..end]).is_some() {
            let line = &self.text[self.position..end];
            let found = self.position + memchr::memchr3(b'/', b'"', b'\'', line).unwrap_or(0);
            self.position = match self.text[found] {
                b'/' => self.comment_end(found, context).unwrap_or(found + 1),
                _ => self.quote_end(found).unwrap_or(end),
            };
            if self.position > end {
                end = self.line_end(self.position);
            }
        }
        self.position = end;
        &self.text[from..end]
    }

    /// Skips the rest of this line and all lines up to the next directive, stopping after its `#`.
    pub fn skip_to_directive(&mut self, context: &mut Context) -> bool {
        loop {
            self.rest_of_line(context);
            if self.is_exhausted() {
                return false;
            }
            self.position += 1;
            self.skip_blanks(context);
            match self.text[self.position..] {
                [b'#', ..] => self.position += 1,
                [b'%', b':', ..] => self.position += 2,
                _ => continue,
            }
            return true;
        }
    }
}
