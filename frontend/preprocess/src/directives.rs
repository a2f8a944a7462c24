//! Dispatch of directives; conditional groups; `#line`, `#error` and `#warning`.

use crate::token::{Token, TokenKind};
use crate::{Preprocessor, literal};
use sancc_source::{LineOverride, Location, Symbol, Warning};

pub(crate) struct Conditional {
    pub location: Location,
    was_taken: bool,
    has_else: bool,
    /// The macro of an `#ifndef` that opens its file and has had no other branch.
    guard: Option<Symbol>,
}

impl Preprocessor<'_, '_> {
    #[inline(never)]
    pub(crate) fn directive(&mut self, hash: Token) {
        if self.context.diagnostics.is_stopped() {
            return self.stop_reading();
        }
        let after_hash = self.lexer;
        // Macros in a directive expand on their own, even among the arguments of a call.
        let argument_depth = std::mem::take(&mut self.argument_depth);
        self.lexer.in_directive = true;
        let name = self.lexer.next(self.context);
        if self.lexer.is_checked {
            self.lexer.report_oddities(self.context);
            self.check_directive_name(name);
            if argument_depth > 0 {
                self.context.warn(
                    Warning::EmbeddedDirective,
                    name.location,
                    "the effect of a directive among a macro's arguments is undefined",
                );
            }
        }
        let mut included = None;
        match self.spelling(name) {
            b"define" => self.define(),
            b"undef" => self.undefine(),
            b"include" => included = self.include(name, false),
            b"import" => included = self.include(name, false).filter(|&header| !self.has_read(header)),
            b"include_next" => included = self.include(name, true),
            b"if" | b"ifdef" | b"ifndef" => self.open_conditional(hash, name),
            b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" => {
                if !self.continue_conditional(name) {
                    self.skip_group(hash);
                }
            }
            b"line" => self.line_directive(None),
            b"error" => {
                let text = String::from_utf8_lossy(self.lexer.rest_of_line(self.context).trim_ascii());
                self.context.error(name.location, text);
            }
            b"warning" => {
                let text = String::from_utf8_lossy(self.lexer.rest_of_line(self.context).trim_ascii());
                self.context.warn(Warning::WarningDirective, name.location, text);
            }
            b"pragma" => {
                let pragma = self.pragma(hash.location);
                self.finish_directive(argument_depth);
                return self.pending.extend(pragma);
            }
            b"embed" => {
                let tokens = self.embed(name);
                self.finish_directive(argument_depth);
                return self.pending.extend(tokens.iter().rev());
            }
            b"ident" | b"sccs" if self.options.preprocessor.assembly => {}
            b"ident" | b"sccs" => {
                let line = self.ident(name);
                self.finish_directive(argument_depth);
                return self.pending.extend(line);
            }
            b"" => {}
            _ if self.options.preprocessor.assembly => {
                (self.lexer, self.argument_depth) = (after_hash, argument_depth);
                return self.pending.push(hash);
            }
            _ if name.kind == TokenKind::Number => self.line_directive(Some(name)),
            _ => self.context.error(name.location, format!("invalid preprocessing directive '#{}'", self.text(name))),
        }
        self.finish_directive(argument_depth);
        if let Some(header) = included {
            self.enter_header(header, name.location);
            if self.spelling(name) == b"import" {
                self.mark_once_only();
            }
        }
    }

    /// As in clang, it adds nothing to the object. Under `-E`, gives the line to print.
    fn ident(&mut self, name: Token) -> Option<Token> {
        let string = self.next_expanded();
        if string.kind != TokenKind::String {
            self.context.error(name.location, format!("#{} needs a string literal", self.text(name)));
            return None;
        }
        self.expect_line_end(&self.text(name));
        self.printer.as_ref()?;
        let text = [b"#ident ", self.spelling(string)].concat();
        Some(Token::new(TokenKind::Pragma, self.context.names.intern(&text), name.location))
    }

    fn finish_directive(&mut self, argument_depth: u32) {
        while !self.pending.is_empty() {
            self.next_unexpanded();
        }
        self.lexer.rest_of_line(self.context);
        self.lexer.in_directive = false;
        (self.argument_depth, self.carried_spacing) = (argument_depth, 0);
    }

    pub(crate) fn expect_line_end(&mut self, directive: &str) {
        let token = self.next_unexpanded();
        if token.kind != TokenKind::LineEnd {
            self.context.warn(
                Warning::ExtraTokens,
                token.location,
                format!("extra tokens at end of #{directive} directive"),
            );
        }
    }

    /// The remaining tokens of the directive.
    pub(crate) fn read_line(&mut self, expand: bool) -> Vec<Token> {
        let next = || Some(if expand { self.next_expanded() } else { self.next_unexpanded() });
        std::iter::from_fn(next).take_while(|token| token.kind != TokenKind::LineEnd).collect()
    }

    /// The truth of the condition of any `#if` or `#elif` form, and the macro that it names, if it is of that kind.
    fn branch_condition(&mut self, name: Token) -> (bool, Option<Symbol>) {
        let directive = self.text(name);
        if !directive.ends_with("def") {
            return (self.evaluate_condition(), None);
        }
        let Some(tested) = self.macro_name() else { return (false, None) };
        self.note_macro_use(tested);
        self.expect_line_end(&directive);
        (self.definition(tested.symbol).is_some() != directive.ends_with("ndef"), Some(tested.symbol))
    }

    fn open_conditional(&mut self, hash: Token, name: Token) {
        let (was_taken, tested) = self.branch_condition(name);
        let opens_file = self.files.last().is_some_and(|file| file.first_token == hash.location);
        let guard = tested.filter(|_| opens_file && self.spelling(name) == b"ifndef");
        self.conditionals.push(Conditional { location: name.location, was_taken, has_else: false, guard });
        if !was_taken {
            self.skip_group(hash);
        }
    }

    /// Handles `#elif`, `#else` or `#endif`, and says whether the lines after it are to be read.
    fn continue_conditional(&mut self, name: Token) -> bool {
        let directive = self.text(name);
        let outer = self.files.last().map_or(0, |file| file.outer_conditionals);
        let Some(mut conditional) = (self.conditionals.len() > outer).then(|| self.conditionals.pop()).flatten() else {
            self.context.error(name.location, format!("#{directive} without #if"));
            return true;
        };
        if directive == "endif" {
            self.expect_line_end("endif");
            if let Some(guard) = conditional.guard {
                self.note_guard_end(guard);
            }
            return true;
        }
        if conditional.has_else {
            self.context.error(name.location, format!("#{directive} after #else"));
        }
        let is_taken = if directive == "else" {
            conditional.has_else = true;
            self.expect_line_end("else");
            !conditional.was_taken
        } else {
            !conditional.was_taken && self.branch_condition(name).0
        };
        conditional.was_taken |= is_taken;
        conditional.guard = None;
        self.conditionals.push(conditional);
        is_taken
    }

    fn skip_group(&mut self, hash: Token) {
        self.lexer.report_oddities(self.context);
        let (mut depth, is_checked) = (0u32, std::mem::take(&mut self.lexer.is_checked));
        while self.lexer.skip_to_directive(self.context) {
            let name = self.lexer.next(self.context);
            if is_checked {
                match self.spelling(name) {
                    b"if" | b"ifdef" | b"ifndef" | b"elif" | b"else" | b"endif" => {}
                    b"elifdef" | b"elifndef" => self.check_directive_name(name),
                    _ => self.check_skipped_name(name),
                }
            }
            match self.spelling(name) {
                b"if" | b"ifdef" | b"ifndef" => depth += 1,
                b"endif" if depth > 0 => depth -= 1,
                b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif"
                    if depth == 0 && self.continue_conditional(name) =>
                {
                    if let Some(trace) = &mut self.trace {
                        trace.skipped.push(hash.location..self.lexer.location());
                    }
                    break;
                }
                _ => {}
            }
        }
        self.lexer.report_oddities(self.context);
        self.lexer.is_checked = is_checked;
    }

    /// `#line`, or a line marker whose number has been read.
    fn line_directive(&mut self, marker_number: Option<Token>) {
        let number = marker_number.unwrap_or_else(|| self.next_expanded());
        let line = self.text(number).replace('\'', "").parse::<u32>();
        let (TokenKind::Number, Ok(line)) = (number.kind, line) else {
            return self.context.error(number.location, "#line directive requires a positive integer argument");
        };
        self.check_line_number(number, line, marker_number.is_some());
        let rest = self.read_line(marker_number.is_none());
        if let (None, Some(extra)) = (marker_number, rest.get(1)) {
            self.context.warn(Warning::ExtraTokens, extra.location, "extra tokens at end of #line directive");
        }
        let position = self.context.sources.position(number.location);
        let (mut name, mut is_system) = (position.file, position.is_system);
        if let Some((&file, flags)) = rest.split_first() {
            let Some(bytes) = literal::plain_string(self.spelling(file)) else {
                return self.context.error(file.location, "invalid filename for #line directive");
            };
            name = self.context.arena.alloc_slice_copy(&bytes);
            if marker_number.is_some() {
                is_system = flags.iter().any(|&flag| self.spelling(flag) == b"3");
            }
        }
        if !self.lexer.is_exhausted() {
            let from = self.lexer.location().advanced(1);
            self.context.sources.add_override(LineOverride { from, name, line, is_system });
        }
    }
}
