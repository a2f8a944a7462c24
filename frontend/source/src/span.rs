//! Stretches of a file's text, to underline or to replace.

use crate::{Context, Location};

/// Both ends are in a file, not in a macro's expansion. `end` is just past the last byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: Location,
    pub end: Location,
    /// If not, an end is that of a macro's call, whose text is more than was meant.
    pub is_exact: bool,
}

impl Span {
    /// For an insertion.
    pub fn before(self) -> Self {
        Self { end: self.start, ..self }
    }

    pub fn after(self) -> Self {
        Self { start: self.end, ..self }
    }
}

/// The length of the macro's call that `text` starts with, or of its name if the rest is on another line.
fn call_length(text: &[u8]) -> usize {
    let name = text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || b"_$".contains(&byte) || byte >= 0x80);
    let (name, mut depth) = (name.count(), 0);
    let closes = |byte: &u8| {
        depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
        depth == 0
    };
    let arguments = if text.get(name) == Some(&b'(') { text[name..].iter().position(closes) } else { None };
    name + arguments.map_or(0, |close| close + 1)
}

impl Context<'_> {
    /// From the token at `first` through the one at `last`, which has `length` bytes.
    pub fn span(&self, first: Location, last: Location, length: usize) -> Span {
        let sources = &self.sources;
        let (start, last_start) = (sources.file_location(first), sources.file_location(last));
        if start == Location::NONE || last_start == Location::NONE {
            return Span { start, end: start, is_exact: false };
        }
        let line = sources.line_text(last_start);
        let rest = line.get(sources.position(last_start).column as usize - 1..).unwrap_or_default();
        let length = if last.is_in_macro_body() { call_length(rest) } else { length };
        let is_in_order = start <= last_start && sources.file(start).start == sources.file(last_start).start;
        Span {
            start: if is_in_order { start } else { last_start },
            end: last_start.advanced(length as u32),
            is_exact: is_in_order && !first.is_in_macro_body() && !last.is_in_macro_body(),
        }
    }

    /// Of the identifier `name` at `location`.
    pub fn name_span(&self, name: crate::Symbol, location: Location) -> Span {
        self.span(location, location, self.names.bytes(name).len())
    }
}
