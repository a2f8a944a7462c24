//! Prints diagnostics: the line that editors parse, an excerpt, and the include and macro chains.

use crate::excerpt::Excerpts;
use crate::{Diagnostic, Diagnostics, Location, Names, Severity, Sources, Span};
use ariadne::{Color, Fmt};
use sancc_options::DiagnosticStyle;
use std::ffi::OsStr;
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;

const MACRO_NOTE_LIMIT: usize = 6;

pub fn render(diagnostics: &Diagnostics, sources: &Sources, names: &Names) -> String {
    let mut renderer = Renderer {
        sources,
        names,
        color: diagnostics.color,
        style: diagnostics.style,
        last_drawn: Location::NONE,
        output: String::new(),
    };
    let mut last_includer = Location::NONE;
    for diagnostic in &diagnostics.list {
        if diagnostic.location != Location::NONE && diagnostic.severity != Severity::Note {
            let includer = sources.file(diagnostic.location).included_at;
            if std::mem::replace(&mut last_includer, includer) != includer {
                renderer.include_chain(includer);
            }
        }
        renderer.diagnostic(diagnostic);
    }
    renderer.output
}

/// Makes one line of foreign text safe for a terminal, and shows the characters in it that cannot be seen.
pub fn printable(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            let is_invisible = matches!(character, '\u{a0}' | '\u{2000}'..='\u{200f}' | '\u{2028}'..='\u{202f}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
                || matches!(character, '\u{1680}' | '\u{180e}' | '\u{205f}' | '\u{3000}');
            if (character.is_control() && character != '\t') || is_invisible {
                let _ = write!(text, "<U+{:04X}>", u32::from(character));
            } else {
                text.push(character);
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(text, "<{byte:02X}>");
        }
    }
    text
}

struct Renderer<'r, 'a> {
    sources: &'r Sources<'a>,
    names: &'r Names<'a>,
    color: bool,
    style: DiagnosticStyle,
    /// A note at the same place needs no second excerpt.
    last_drawn: Location,
    output: String,
}

impl<'a> Renderer<'_, 'a> {
    fn file_name(&self, name: &[u8]) -> String {
        let absolute = self.style.absolute_paths.then(|| std::fs::canonicalize(OsStr::from_bytes(name)).ok()).flatten();
        printable(absolute.as_ref().map_or(name, |path| path.as_os_str().as_bytes()))
    }

    fn include_chain(&mut self, includer: Location) {
        if includer != Location::NONE {
            self.include_chain(self.sources.file(includer).included_at);
            let position = self.sources.position(includer);
            let _ = writeln!(self.output, "In file included from {}:{}:", self.file_name(position.file), position.line);
        }
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        let mut message = printable(diagnostic.message.as_bytes());
        if let Some(warning) = diagnostic.warning
            && !warning.name().is_empty()
            && !self.style.no_option_name
        {
            let promoted = diagnostic.severity == Severity::Error && warning.level() != crate::Level::Error;
            let _ = write!(message, " [{}-W{}]", if promoted { "-Werror," } else { "" }, warning.name());
        }
        self.entry(diagnostic.severity, diagnostic.location, &message, &diagnostic.ranges);
        if !self.style.no_excerpt && !self.style.no_fix {
            self.excerpts().draw_fix(&diagnostic.fix);
        }
        if self.style.parseable_fixes {
            diagnostic.fix.iter().for_each(|(span, text)| self.parseable_edit(*span, text));
        }
        let first = self.sources.expansion_step(diagnostic.location);
        let steps: Vec<_> = std::iter::successors(first, |step| self.sources.expansion_step(step.call)).collect();
        for step in steps.iter().take(MACRO_NOTE_LIMIT).rev() {
            let message = format!("expanded from macro '{}'", printable(self.names.bytes(step.name)));
            self.entry(Severity::Note, step.spelling, &message, &[]);
        }
    }

    fn entry(&mut self, severity: Severity, location: Location, message: &str, ranges: &[(Span, String)]) {
        let (word, color) = match severity {
            Severity::Note => ("note:", Color::Cyan),
            Severity::Warning => ("warning:", Color::Magenta),
            Severity::Error => ("error:", Color::Red),
            Severity::Fatal => ("fatal error:", Color::Red),
        };
        let word = word.fg(self.color.then_some(color));
        if location == Location::NONE {
            let _ = writeln!(self.output, "sancc: {word} {message}");
            return;
        }
        let position = self.sources.position(location);
        let file = self.file_name(position.file);
        let column = if self.style.no_column { String::new() } else { format!("{}:", position.column) };
        let _ = writeln!(self.output, "{file}:{}:{column} {word} {message}", position.line);
        let is_repeated = std::mem::replace(&mut self.last_drawn, location) == location && severity == Severity::Note;
        if !(self.style.no_excerpt || (is_repeated && ranges.is_empty())) {
            self.excerpts().draw(location, ranges, color);
        }
    }

    fn excerpts(&mut self) -> Excerpts<'_, 'a> {
        Excerpts { sources: self.sources, color: self.color, output: &mut self.output }
    }

    /// An edit in the form that editors read from clang. Columns count bytes, and the end is past the last.
    fn parseable_edit(&mut self, span: Span, text: &str) {
        let place = |location: Location| {
            let position = self.sources.saved_position(location);
            let has_mark = position.line == 1 && self.sources.file(location).text.had_byte_order_mark;
            format!("{}:{}", position.line, position.column + if has_mark { 3 } else { 0 })
        };
        let (file, text) = (escaped(self.sources.file(span.start).name), escaped(text.as_bytes()));
        let line = format!("fix-it:\"{file}\":{{{}-{}}}:\"{text}\"\n", place(span.start), place(span.end));
        self.output += &line;
    }
}

fn escaped(bytes: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b'\\' | b'"' | b'\n' | b'\t' => byte.escape_ascii().to_string(),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    bytes.iter().map(escape).collect()
}
