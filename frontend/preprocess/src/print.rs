//! The output of `-E` and of `-dM`.

use crate::define::Macro;
use crate::token::{Token, TokenKind, flag};
use crate::{Preprocessor, literal};
use sancc_source::{Location, Position, Symbol};
use std::path::Path;

/// A gap of more lines than this is bridged by a line marker.
const LONGEST_GAP: u32 = 8;

#[derive(Default)]
pub(crate) struct Printer<'a> {
    text: Vec<u8>,
    omit_markers: bool,
    line_directives: bool,
    file: &'a [u8],
    line: u32,
}

impl<'a> Printer<'a> {
    fn is_at_line_start(&self) -> bool {
        self.text.last().is_none_or(|&byte| byte == b'\n')
    }

    fn end_line(&mut self) {
        if !self.is_at_line_start() {
            self.text.push(b'\n');
            self.line = self.line.wrapping_add(1);
        }
    }

    fn marker(&mut self, position: Position<'a>, flags: &str) {
        self.end_line();
        (self.file, self.line) = (position.file, position.line);
        if self.omit_markers {
            return;
        }
        self.text.extend(format!("#{} {} ", if self.line_directives { "line" } else { "" }, position.line).bytes());
        self.text.extend(literal::quote(position.file));
        if !self.line_directives {
            self.text.extend(flags.bytes());
            self.text.extend(if position.is_system { &b" 3"[..] } else { b"" });
        }
        self.text.push(b'\n');
    }

    /// Adds text that may have line ends in its comments.
    fn add_lines(&mut self, text: &[u8]) {
        self.text.extend(text);
        self.line = self.line.wrapping_add(memchr::memchr_iter(b'\n', text).count() as u32);
    }

    fn start_line(&mut self, position: Position<'a>) {
        self.end_line();
        match position.line.checked_sub(self.line) {
            Some(gap @ 0..=LONGEST_GAP) if position.file == self.file && !self.omit_markers => {
                self.text.extend(std::iter::repeat_n(b'\n', gap as usize));
                self.line = position.line;
            }
            _ => self.marker(position, ""),
        }
    }
}

/// Whether the two tokens would be read as something else if nothing stood between them.
fn would_merge(previous: TokenKind, last: u8, next: &[u8]) -> bool {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80;
    let Some(&first) = next.first() else { return false };
    match previous {
        TokenKind::Identifier => is_word(first) || first == b'"' || first == b'\'',
        TokenKind::Number => is_word(first) || first == b'.' || (b"eEpP".contains(&last) && b"+-".contains(&first)),
        TokenKind::String | TokenKind::Character | TokenKind::Stray | TokenKind::Comment => false,
        _ => match (last, first) {
            (b'.', b'.' | b'0'..=b'9')
            | (b'-' | b':' | b'%', b'>')
            | (b'/', b'*')
            | (b'<' | b'%', b':')
            | (b'<' | b':', b'%') => true,
            (_, b'=') => b"+-*/%&|^<>=!".contains(&last),
            _ => last == first && b"+-&|<>/#".contains(&last),
        },
    }
}

impl<'a> Preprocessor<'_, 'a> {
    /// Preprocesses a file to text.
    pub fn print(&mut self, path: &Path, contents: &'a mut [u8]) -> Vec<u8> {
        let options = &self.options.preprocessor;
        let (omit_markers, line_directives) = (options.omit_line_markers, options.line_directives);
        self.dialect.is_printed = true;
        self.printer = Some(Printer { omit_markers, line_directives, ..Printer::default() });
        self.start(path, contents);
        let mut previous = Token::default();
        let (mut previous_end, mut previous_call) = (Location::NONE, Location::NONE);
        loop {
            let token = self.next_expanded();
            let spelling = self.spelling(token);
            let Some(printer) = self.printer.as_mut().filter(|_| token.kind != TokenKind::End) else { break };
            let written_blanks = match (options.traditional, token.location.is_in_macro()) {
                (false, _) => None,
                (true, false) => self.lexer.blanks_before(token.location),
                (true, true) if std::mem::replace(&mut previous_call, self.call_start) == self.call_start => None,
                (true, true) => self.lexer.blanks_before(self.call_start),
            };
            if token.has(flag::LINE_START) || token.kind == TokenKind::Pragma || printer.is_at_line_start() {
                let is_result = token.location.is_in_macro() && token.kind != TokenKind::Pragma;
                let position = self.context.sources.position(if is_result { self.call_start } else { token.location });
                printer.start_line(position);
                let least = u32::from(token.kind == TokenKind::Hash && !options.assembly);
                let indent = if token.kind == TokenKind::Pragma { 0 } else { position.column.saturating_sub(1) };
                match written_blanks.filter(|_| token.kind != TokenKind::Pragma) {
                    Some(blanks) => printer.text.extend(blanks),
                    None => printer.text.extend(std::iter::repeat_n(b' ', indent.clamp(least, 200) as usize)),
                }
            } else if let Some(blanks) = written_blanks {
                printer.text.extend(blanks);
            } else if token.has(flag::SPACE_BEFORE)
                || (token.location != previous_end
                    && !options.traditional
                    && would_merge(previous.kind, printer.text[printer.text.len() - 1], spelling))
            {
                printer.text.push(b' ');
            }
            match token.kind {
                TokenKind::Comment if options.kept.comments => printer.add_lines(spelling),
                TokenKind::Comment => {}
                _ => printer.text.extend(spelling),
            }
            if token.kind == TokenKind::Pragma {
                printer.end_line();
            }
            (previous, previous_end) = (token, token.location.advanced(spelling.len() as u32));
        }
        if options.list_macros {
            return self.list_macros();
        }
        let mut printer = self.printer.take().unwrap_or_default();
        printer.end_line();
        printer.text
    }

    pub(crate) fn print_file_change(&mut self, included_at: Location, flags: &str) {
        let Some(printer) = &mut self.printer else { return };
        if included_at != Location::NONE {
            printer.start_line(self.context.sources.position(included_at));
        }
        printer.marker(self.context.sources.position(self.lexer.location()), flags);
    }

    fn print_directive(&mut self, location: Location, text: &[u8]) {
        let Some(printer) = &mut self.printer else { return };
        printer.start_line(self.context.sources.position(location));
        printer.add_lines(text);
        printer.end_line();
    }

    /// Follows a `#define` or an `#undef`.
    #[inline]
    pub(crate) fn print_macro_change(&mut self, name: Token) {
        let kept = &self.options.preprocessor.kept;
        if !kept.definitions && !kept.macro_names {
            return;
        }
        let text = match self.definition(name.symbol) {
            Some(definition) if kept.definitions => self.definition_text(name.symbol, definition),
            Some(_) => [b"#define ", self.spelling(name)].concat(),
            None => [b"#undef ", self.spelling(name)].concat(),
        };
        self.print_directive(name.location, &text);
    }

    pub(crate) fn print_include(&mut self, directive: Token, name: &[u8], is_angled: bool) {
        if self.options.preprocessor.kept.includes {
            let (open, close) = if is_angled { (b" <", b">") } else { (b" \"", b"\"") };
            self.print_directive(directive.location, &[b"#", self.spelling(directive), open, name, close].concat());
        }
    }

    fn definition_text(&self, name: Symbol, definition: &Macro) -> Vec<u8> {
        let mut line = [b"#define ", self.context.names.bytes(name)].concat();
        if definition.is_function {
            let names = definition
                .parameters
                .iter()
                .map(|&name| if name == self.words.va_args { &[][..] } else { self.context.names.bytes(name) });
            line.push(b'(');
            line.extend(names.collect::<Vec<_>>().join(&b','));
            line.extend(if definition.is_variadic { &b"...)"[..] } else { b")" });
        }
        line.push(b' ');
        for &token in definition.body {
            line.extend(token.has(flag::SPACE_BEFORE).then_some(b' '));
            line.extend(token.has(flag::STRINGIZE).then_some(b'#'));
            line.extend(if token.kind == TokenKind::Placemarker { b")" } else { self.spelling(token) });
            line.extend((token.kind == TokenKind::OptionalGroup).then_some(b'('));
            line.extend(if token.has(flag::PASTE_AFTER) { &b" ##"[..] } else { b"" });
        }
        line
    }

    fn list_macros(&self) -> Vec<u8> {
        let mut lines = Vec::new();
        for (name, slot) in self.macros.iter() {
            let Some(definition) = slot.definition.filter(|definition| definition.builtin.is_none()) else { continue };
            lines.push([self.definition_text(name, definition), vec![b'\n']].concat());
        }
        lines.sort();
        lines.concat()
    }
}
