//! Warnings about directives, other than those that define macros.

use crate::Preprocessor;
use crate::token::{Token, TokenKind};
use sancc_options::Standard;
use sancc_source::{Location, Symbol, Warning};

impl Preprocessor<'_, '_> {
    pub(crate) fn is_before(&self, standard: Standard) -> bool {
        self.options.language.standard < standard
    }

    /// Whether the text is that of a main file which is not compiled as a header.
    pub(crate) fn is_outside_headers(&self) -> bool {
        self.files.len() == 1 && !self.options.preprocessor.is_header
    }

    /// Of a directive that the chosen standard may lack.
    pub(crate) fn check_directive_name(&mut self, name: Token) {
        let (warning, origin) = match self.spelling(name) {
            b"elifdef" | b"elifndef" | b"embed" if self.is_before(Standard::C23) => (Warning::C23Extensions, "a C23"),
            b"warning" if self.is_before(Standard::C23) => (Warning::Pedantic, "a C23"),
            b"ident" | b"sccs" => (Warning::Pedantic, "an"),
            b"import" => (Warning::ImportPreprocessorDirectivePedantic, "an"),
            b"include_next" => (Warning::GnuIncludeNext, "a GNU"),
            _ => return,
        };
        self.context.warn(warning, name.location, format!("'#{}' is {origin} extension", self.text(name)));
    }

    /// A misspelt conditional in a skipped group changes where that ends, and draws no error.
    pub(crate) fn check_skipped_name(&mut self, name: Token) {
        let written = self.text(name);
        if name.kind != TokenKind::Identifier
            || self.options.preprocessor.assembly
            || written.starts_with(|first: char| first.is_ascii_lowercase() && first != 'i' && first != 'e')
            || matches!(&*written, "include" | "error")
            || written.len() >= 20
        {
            return;
        }
        let names = ["if", "ifdef", "ifndef", "elif", "else", "endif", "elifdef", "elifndef"];
        let names = names[..if self.is_before(Standard::C23) { 6 } else { 8 }].iter();
        let distance =
            |known: &str| if known.eq_ignore_ascii_case(&written) { 0 } else { strsim::levenshtein(known, &written) };
        let most = if written.len() < 3 { written.len() - 1 } else { written.len() / 3 };
        if let Some(known) = names.min_by_key(|known| distance(known)).filter(|known| distance(known) <= most) {
            self.context.warn(
                Warning::UnknownDirectives,
                name.location,
                format!("'#{written}' is no directive; did you mean '#{known}'?"),
            );
            self.context.fix(&[(self.context.name_span(name.symbol, name.location), known)]);
        }
    }

    pub(crate) fn check_line_number(&mut self, number: Token, line: u32, is_marker: bool) {
        let limit = if self.is_before(Standard::C99) { 1 << 15 } else { 1 << 31 };
        if line != 0 && self.spelling(number).starts_with(b"0") {
            self.context.warn(Warning::Unnamed, number.location, "a line's number is decimal, even after a 0");
        }
        let (warning, message) = match line {
            _ if is_marker && self.options.preprocessor.preprocessed => return,
            _ if is_marker => (Warning::GnuLineMarker, "a line marker is a GNU extension"),
            0 => (Warning::GnuZeroLineDirective, "the line number 0 is a GNU extension"),
            _ if line >= limit => (Warning::Pedantic, "so large a line number is an extension"),
            _ => return,
        };
        self.context.warn(warning, number.location, message);
    }

    /// The file is all within an `#ifndef`, whose macro it has not defined.
    #[cold]
    pub(crate) fn check_guard(&mut self, guard: Symbol) {
        let mut lexer = self.lexer.restarted();
        let [_, _, tested, hash, directive, defined] = [(); 6].map(|()| lexer.next(self.context));
        if hash.kind != TokenKind::Hash || self.spelling(directive) != b"define" || defined.symbol == guard {
            return;
        }
        let (wanted, written) = (self.text(tested), self.text(defined));
        // A name that is far off is meant for something else.
        if strsim::levenshtein(&wanted, &written) <= wanted.len().max(written.len()) / 2 {
            self.context.warn(
                Warning::HeaderGuard,
                tested.location,
                format!("the guard '{wanted}' is tested, but never defined"),
            );
            self.context.note(defined.location, format!("'{written}' is defined instead"));
            self.context.fix(&[(self.context.name_span(defined.symbol, defined.location), &wanted)]);
        }
    }

    /// `defined` has come out of a macro, and compilers differ on what that means.
    #[cold]
    pub(crate) fn check_made_defined(&mut self, location: Location) {
        let step = self.context.sources.expansion_step(location).filter(|_| !location.is_argument());
        let is_of_function = step.and_then(|step| self.definition(step.name)).is_some_and(|it| it.is_function);
        let warning =
            if is_of_function { Warning::ExpansionToDefinedInFunctionMacro } else { Warning::ExpansionToDefined };
        self.context.warn(warning, location, "the effect of a 'defined' that comes from a macro is undefined");
    }
}
