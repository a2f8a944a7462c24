//! The output of `-E` and of `-dM`.

use crate::token::{Token, TokenKind, flag};
use crate::{Preprocessor, literal};
use sancc_source::{Location, Position};
use std::path::Path;

/// A gap of more lines than this is bridged by a line marker.
const LONGEST_GAP: u32 = 8;

#[derive(Default)]
pub(crate) struct Printer<'a> {
    text: Vec<u8>,
    omit_markers: bool,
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
        if !self.omit_markers {
            self.text.extend(format!("# {} ", position.line).bytes());
            self.text.extend(literal::quote(position.file));
            self.text.extend(flags.bytes());
            self.text.extend(if position.is_system { &b" 3\n"[..] } else { b"\n" });
        }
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
        TokenKind::String | TokenKind::Character | TokenKind::Stray => false,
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
        self.printer = Some(Printer { omit_markers: options.omit_line_markers, ..Printer::default() });
        self.start(path, contents);
        let mut previous = Token::default();
        let mut previous_end = Location::NONE;
        loop {
            let token = self.next_expanded();
            let spelling = self.spelling(token);
            let Some(printer) = self.printer.as_mut().filter(|_| token.kind != TokenKind::End) else { break };
            if token.has(flag::LINE_START) || token.kind == TokenKind::Pragma || printer.is_at_line_start() {
                let is_result = token.location.is_in_macro() && token.kind != TokenKind::Pragma;
                let position = self.context.sources.position(if is_result { self.call_start } else { token.location });
                printer.start_line(position);
                let least = u32::from(token.kind == TokenKind::Hash && !options.assembly);
                let indent = if token.kind == TokenKind::Pragma { 0 } else { position.column.saturating_sub(1) };
                printer.text.extend(std::iter::repeat_n(b' ', indent.clamp(least, 200) as usize));
            } else if token.has(flag::SPACE_BEFORE)
                || (token.location != previous_end
                    && would_merge(previous.kind, printer.text[printer.text.len() - 1], spelling))
            {
                printer.text.push(b' ');
            }
            printer.text.extend(spelling);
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

    fn list_macros(&self) -> Vec<u8> {
        let mut lines = Vec::new();
        for (name, slot) in self.macros.iter() {
            let Some(definition) = slot.definition.filter(|definition| definition.builtin.is_none()) else { continue };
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
            line.push(b'\n');
            lines.push(line);
        }
        lines.sort();
        lines.concat()
    }
}
