//! The pragmas that restrict a name: `poison`, and clang's `deprecated`, `restrict_expansion` and `final` for macros.

use crate::Preprocessor;
use crate::pragma::Line;
use crate::token::{Token, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};
use sancc_source::{Location, Symbol, Warning};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Mark {
    Deprecated,
    /// It may be expanded in the main file only.
    Restricted,
    Final,
}

#[derive(Default)]
pub(crate) struct Marks {
    poisoned: FxHashSet<Symbol>,
    /// Where each mark was set, and the reason that was given. It outlasts the macro's definition.
    of_macros: FxHashMap<(Symbol, Mark), (Location, String)>,
    /// For `-Wunused-macros`: the definitions that have yet to be used.
    pub unused: FxHashMap<Symbol, Location>,
}

impl Marks {
    pub fn has_poison(&self) -> bool {
        !self.poisoned.is_empty()
    }
}

impl Preprocessor<'_, '_> {
    pub(crate) fn poison(&mut self, line: &Line) {
        for token in &line.tokens {
            if token.kind != TokenKind::Identifier {
                return self.context.error(token.location, "can only poison identifier tokens");
            }
            if self.marks.poisoned.insert(token.symbol) && self.definition(token.symbol).is_some() {
                self.context.warn(Warning::Unnamed, token.location, "poisoning existing macro");
            }
        }
    }

    /// Checks a token as it is written or pasted, so a macro that was defined earlier may still use the name.
    #[inline]
    pub(crate) fn unless_poisoned(&mut self, token: Token) -> Token {
        if !self.marks.poisoned.is_empty() {
            self.check_for_poison(token);
        }
        token
    }

    #[cold]
    fn check_for_poison(&mut self, token: Token) {
        if token.kind == TokenKind::Identifier && self.marks.poisoned.contains(&token.symbol) {
            self.context
                .error(token.location, format!("attempt to use the poisoned identifier '{}'", self.text(token)));
        }
    }

    pub(crate) fn without_poison<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let poisoned = std::mem::take(&mut self.marks.poisoned);
        let result = read(self);
        self.marks.poisoned = poisoned;
        result
    }

    pub(crate) fn mark_macro(&mut self, line: &Line, mark: Mark) {
        let reason = match line.words[..] {
            [b"(", _, b")"] => Some(String::new()),
            [b"(", _, b",", ref reason @ .., b")"] if mark != Mark::Final => {
                Self::strings(reason).map(|text| format!(": {}", String::from_utf8_lossy(&text)))
            }
            _ => None,
        };
        let Some(reason) = reason else {
            return self.context.error(line.location, "this pragma takes a macro's name in parentheses");
        };
        let name = line.tokens[1];
        if name.kind != TokenKind::Identifier || self.definition(name.symbol).is_none() {
            return self.context.error(name.location, format!("no macro named '{}'", self.text(name)));
        }
        self.marks.of_macros.insert((name.symbol, mark), (name.location, reason));
    }

    /// The name is expanded or tested.
    #[inline]
    pub(crate) fn note_macro_use(&mut self, name: Token) {
        if !self.marks.unused.is_empty() {
            self.marks.unused.remove(&name.symbol);
        }
        if !self.marks.of_macros.is_empty() {
            self.warn_of_mark(name, Mark::Deprecated, Warning::DeprecatedPragma, "deprecated");
            if self.files.len() > 1 {
                self.warn_of_mark(name, Mark::Restricted, Warning::RestrictExpansion, "unsafe for use in headers");
            }
        }
    }

    #[inline]
    pub(crate) fn note_macro_change(&mut self, name: Token, change: &str) {
        if !self.marks.of_macros.is_empty() {
            self.warn_of_mark(name, Mark::Final, Warning::FinalMacro, &format!("final and should not be {change}"));
        }
    }

    #[cold]
    fn warn_of_mark(&mut self, name: Token, mark: Mark, warning: Warning, what: &str) {
        if let Some((location, reason)) = self.marks.of_macros.get(&(name.symbol, mark)) {
            let message = format!("macro '{}' has been marked as {what}{reason}", self.text(name));
            self.context.warn(warning, name.location, message);
            self.context.note(*location, "macro marked here");
        }
    }
}
