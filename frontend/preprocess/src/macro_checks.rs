//! Warnings about the definitions and calls of macros.

use crate::Preprocessor;
use crate::define::Macro;
use crate::token::{self, Token, TokenKind, flag};
use sancc_options::Standard;
use sancc_source::{Location, Symbol, Warning};

/// The parameter after each `, ##` of a variadic macro.
fn comma_pastes<'m>(definition: &'m Macro) -> impl Iterator<Item = Token> + 'm {
    let is_variable = |token: Token| {
        token.kind == TokenKind::Parameter && usize::from(token.parameter) + 1 == definition.parameters.len()
    };
    let is_paste = move |pair: &&[Token]| {
        pair[0].kind == TokenKind::Comma && pair[0].has(flag::PASTE_AFTER) && is_variable(pair[1])
    };
    definition.body.windows(2).filter(is_paste).map(|pair| pair[1])
}

impl Preprocessor<'_, '_> {
    pub(crate) fn check_definition(&mut self, name: Token, definition: &Macro) {
        if definition.is_variadic {
            if definition.parameters.last() != Some(&self.words.va_args) {
                self.context.warn(
                    Warning::VariadicMacros,
                    name.location,
                    "a name for the variable arguments is a GNU extension",
                );
            } else if self.is_before(Standard::C99) {
                self.context.warn(Warning::VariadicMacros, name.location, "variadic macros are a C99 extension");
            }
        }
        for token in definition.body.iter().filter(|token| token.kind == TokenKind::Identifier) {
            if token.symbol == self.words.va_args {
                self.context.warn(Warning::Pedantic, token.location, "'__VA_ARGS__' has no meaning in this macro");
            } else if token.symbol == self.words.va_opt {
                self.context.warn(
                    Warning::VaOptOutsideVariadicMacro,
                    token.location,
                    "'__VA_OPT__' has no meaning in this macro",
                );
            }
        }
        if let (false, Some(first)) = (definition.is_function, definition.body.first())
            && first.location == name.location.advanced(self.spelling(name).len() as u32)
            && first.kind != TokenKind::Comment
        {
            let warning = if self.is_before(Standard::C99) { Warning::Unnamed } else { Warning::C99DefaultExtensions };
            self.context.warn(warning, first.location, "a blank must follow the name of a macro");
            self.context.fix(&[(self.context.name_span(name.symbol, name.location).after(), " ")]);
        }
        if self.context.diagnostics.may_warn(Warning::KeywordMacro) && self.hides_keyword(name, definition) {
            self.context.warn(
                Warning::KeywordMacro,
                name.location,
                format!("this macro hides the keyword '{}'", self.text(name)),
            );
        }
        if self.files.len() == 1 && self.context.warns(Warning::UnusedMacros, name.location) {
            self.marks.unused.insert(name.symbol, name.location);
        }
    }

    /// What `configure` scripts do to make up for a keyword is allowed.
    fn hides_keyword(&self, name: Token, definition: &Macro) -> bool {
        let is_keyword = |word: &str| {
            token::KEYWORDS.iter().any(|row| row.0 == word) && token::is_keyword_in(word, &self.options.language)
        };
        let word = self.text(name);
        let is_stand_in = match *definition.body {
            [] => matches!(&*word, "extern" | "inline" | "static" | "const"),
            [only] => is_keyword(&self.text(only)) && self.text(only).trim_matches('_') == word,
            _ => false,
        };
        is_keyword(&word) && !is_stand_in
    }

    /// The definition is about to end.
    pub(crate) fn report_if_unused(&mut self, name: Symbol) {
        if !self.marks.unused.is_empty()
            && let Some(location) = self.marks.unused.remove(&name)
        {
            self.context.warn(
                Warning::UnusedMacros,
                location,
                format!("the macro '{}' is never used", self.context.names.text(name)),
            );
        }
    }

    pub(crate) fn report_unused_macros(&mut self) {
        let mut unused: Vec<(Location, Symbol)> =
            self.marks.unused.iter().map(|(&name, &location)| (location, name)).collect();
        unused.sort();
        unused.into_iter().for_each(|(_, name)| self.report_if_unused(name));
    }

    pub(crate) fn note_enabled_warnings(&mut self) {
        let warnings = [Warning::C99Extensions, Warning::C23PedanticExtensions, Warning::GnuZeroVariadicMacroArguments];
        self.checks_calls = warnings.into_iter().any(|warning| self.context.diagnostics.may_warn(warning));
    }

    #[cold]
    pub(crate) fn check_empty_argument(&mut self, end: Location) {
        if self.is_before(Standard::C99) {
            self.context.warn(Warning::C99Extensions, end, "an empty argument of a macro is a C99 extension");
        }
    }

    /// `written` has each argument's length, and lacks the variable ones if they are left out.
    #[cold]
    pub(crate) fn check_call(&mut self, definition: &Macro, written: &[usize], close: Location) {
        if let [_, .., 0] = written {
            self.check_empty_argument(close);
        }
        if !definition.is_variadic {
            return;
        }
        let is_left_out = written.len() < definition.parameters.len();
        if is_left_out
            && self.is_before(Standard::C23)
            && !comma_pastes(definition).any(|token| token.symbol == self.words.va_args)
        {
            self.context.warn(
                Warning::C23PedanticExtensions,
                close,
                "to give no argument for '...' is a C23 extension",
            );
            self.context.note(definition.location, "the macro is defined here");
        }
        if is_left_out || written.last() != Some(&0) || (written == [0] && self.options.language.gnu_extensions) {
            for token in comma_pastes(definition) {
                let message = "to paste ',' and the variable arguments is a GNU extension";
                self.context.warn_once(Warning::GnuZeroVariadicMacroArguments, token.location, message);
            }
        }
    }
}
