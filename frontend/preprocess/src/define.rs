//! `#define` and `#undef`.

use crate::builtin_macros::BuiltinMacro;
use crate::token::{Token, TokenKind, flag};
use crate::{MacroSlot, Preprocessor};
use sancc_source::{Location, Symbol, Warning};
use smallvec::SmallVec;

#[derive(Clone, Copy, Default)]
pub(crate) struct Macro<'a> {
    pub location: Location,
    pub builtin: Option<BuiltinMacro>,
    pub is_function: bool,
    pub is_variadic: bool,
    pub has_pastes: bool,
    pub parameters: &'a [Symbol],
    /// The operators `#` and `##` have become flags of their operands.
    pub body: &'a [Token],
    /// The body's text and its place, if it has yet to be read. Most macros of system headers are never used.
    pub unread: Option<(&'a [u8], Location)>,
}

impl Macro<'_> {
    #[inline]
    fn as_in_body(&self, token: Token) -> Token {
        match self.parameters.iter().position(|&name| name == token.symbol) {
            Some(index) => Token { kind: TokenKind::Parameter, parameter: index as u16, ..token },
            None => token,
        }
    }

    /// C17 6.10.3p2.
    fn is_identical_to(&self, other: &Macro) -> bool {
        let essence = |token: &Token| (token.kind, token.symbol, token.flags);
        let is_code = |token: &&Token| token.kind != TokenKind::Comment;
        (self.is_function, self.is_variadic, self.parameters)
            == (other.is_function, other.is_variadic, other.parameters)
            && self.body.iter().filter(is_code).map(essence).eq(other.body.iter().filter(is_code).map(essence))
    }
}

type Failure = (Location, &'static str);

impl<'a> Preprocessor<'_, 'a> {
    #[inline]
    pub(crate) fn definition(&self, name: Symbol) -> Option<&'a Macro<'a>> {
        self.macros.get(name).definition
    }

    pub(crate) fn set_definition(&mut self, name: Symbol, definition: Option<&'a Macro<'a>>) {
        self.macros.set(name, MacroSlot { definition, ..self.macros.get(name) });
    }

    #[inline]
    pub(crate) fn set_expanding(&mut self, name: Symbol, is_expanding: bool) {
        self.macros.set(name, MacroSlot { is_expanding, ..self.macros.get(name) });
    }

    pub(crate) fn macro_name(&mut self) -> Option<Token> {
        let token = self.lex();
        let message = match token.kind {
            TokenKind::Identifier if token.symbol == self.words.defined => "'defined' cannot be used as a macro name",
            TokenKind::Identifier => return Some(token),
            TokenKind::LineEnd => "macro name missing",
            _ => "macro name must be an identifier",
        };
        self.context.error(token.location, message);
        None
    }

    pub(crate) fn undefine(&mut self) {
        let Some(name) = self.macro_name() else { return };
        if self.definition(name.symbol).is_some_and(|old| old.builtin.is_some()) {
            self.context.warn(Warning::BuiltinMacroRedefined, name.location, "undefining builtin macro");
        }
        self.note_macro_change(name, "undefined");
        self.report_if_unused(name.symbol);
        self.set_definition(name.symbol, None);
        self.print_macro_change(name);
        self.expect_line_end("undef");
    }

    pub(crate) fn define(&mut self) {
        let Some(name) = self.macro_name() else { return };
        let mut body = self.take_buffer();
        let may_wait = !self.lexer.is_checked && self.printer.is_none() && self.definition(name.symbol).is_none();
        let result = self.read_definition(name.location, &mut body, may_wait && !self.marks.has_poison());
        self.lexer.in_macro_body = false;
        self.return_buffer(body);
        let definition = match result {
            Ok(definition) => definition,
            Err((location, message)) => return self.context.error(location, message),
        };
        self.note_macro_change(name, "redefined");
        if self.lexer.is_checked {
            self.report_if_unused(name.symbol);
            self.check_definition(name, &definition);
        }
        match self.definition(name.symbol) {
            Some(old) if old.builtin.is_some() => {
                self.context.warn(Warning::BuiltinMacroRedefined, name.location, "redefining builtin macro");
            }
            Some(old) if !self.with_body(name.symbol, old).is_identical_to(&definition) => {
                let message = format!("'{}' macro redefined", self.text(name));
                self.context.warn(Warning::MacroRedefined, name.location, message);
                self.context.note(old.location, "previous definition is here");
            }
            _ => {}
        }
        self.set_definition(name.symbol, Some(self.context.arena.alloc(definition)));
        self.print_macro_change(name);
    }

    /// The definition that `name` has, with its body read.
    #[inline]
    pub(crate) fn with_body(&mut self, name: Symbol, definition: &'a Macro<'a>) -> &'a Macro<'a> {
        definition.unread.map_or(definition, |(text, start)| self.read_late(name, definition, text, start))
    }

    #[inline(never)]
    fn read_late(&mut self, name: Symbol, unread: &Macro<'a>, text: &'a [u8], start: Location) -> &'a Macro<'a> {
        let (mut lexer, mut body) = (self.lexer.for_macro_body(text, start), self.take_buffer());
        let tokens = std::iter::repeat_with(|| lexer.next(self.context));
        body.extend(tokens.take_while(|token| token.kind != TokenKind::LineEnd).map(|token| unread.as_in_body(token)));
        body.iter_mut().take(1).for_each(|first| first.flags &= !flag::SPACING);
        let arena = self.context.arena;
        let definition = arena.alloc(Macro { body: arena.alloc_slice_copy(&body), unread: None, ..*unread });
        self.return_buffer(body);
        self.set_definition(name, Some(definition));
        definition
    }

    fn read_definition(
        &mut self,
        location: Location,
        body: &mut Vec<Token>,
        may_wait: bool,
    ) -> Result<Macro<'a>, Failure> {
        let mut definition = Macro { location, ..Macro::default() };
        if self.lexer.take_byte(b'(') {
            self.read_parameters(&mut definition)?;
        }
        if may_wait && !definition.is_variadic {
            definition.unread = self.lexer.take_plain_line();
            if definition.unread.is_some() {
                return Ok(definition);
            }
        }
        self.lexer.in_macro_body = true;
        let mut token = self.lex();
        token.flags &= !flag::SPACING;
        // The open `__VA_OPT__`: its index in the body, and the depth of parentheses inside it.
        let mut group: Option<(usize, u32)> = None;
        let has_operators = !self.options.preprocessor.traditional;
        let stringizes = has_operators && definition.is_function;
        while token.kind != TokenKind::LineEnd {
            let mut keep = true;
            match token.kind {
                TokenKind::Identifier if token.symbol == self.words.va_opt && definition.is_variadic => {
                    if group.is_some() {
                        return Err((token.location, "__VA_OPT__ cannot be nested"));
                    }
                    if self.lex().kind != TokenKind::LeftParen {
                        return Err((token.location, "missing '(' following __VA_OPT__"));
                    }
                    token.kind = TokenKind::OptionalGroup;
                }
                TokenKind::Identifier => token = definition.as_in_body(token),
                TokenKind::LeftParen => group = group.map(|(start, depth)| (start, depth + 1)),
                TokenKind::RightParen => match group {
                    Some((start, 0)) => {
                        let inner = &body[start + 1..];
                        if inner.last().is_some_and(|last| last.has(flag::PASTE_AFTER)) {
                            return Err((token.location, "'##' cannot appear at end of __VA_OPT__ argument"));
                        }
                        body[start].parameter =
                            u16::try_from(inner.len()).map_err(|_| (token.location, "__VA_OPT__ is too long"))?;
                        // The group's end stays as a token so that a following `##` has something to mark.
                        (token.kind, group) = (TokenKind::Placemarker, None);
                    }
                    _ => group = group.map(|(start, depth)| (start, depth - 1)),
                },
                // A comment is no operand of `#` or `##`.
                TokenKind::Comment
                    if has_operators
                        && body
                            .last()
                            .is_some_and(|last| last.kind == TokenKind::Hash || last.has(flag::PASTE_AFTER)) =>
                {
                    token = self.lex();
                    continue;
                }
                TokenKind::HashHash if has_operators => {
                    while body.pop_if(|last| last.kind == TokenKind::Comment).is_some() {}
                    let Some(last) = body.last_mut().filter(|last| last.kind != TokenKind::OptionalGroup) else {
                        return Err((token.location, "'##' cannot appear at start of macro expansion"));
                    };
                    last.flags |= flag::PASTE_AFTER;
                    (definition.has_pastes, keep) = (true, false);
                }
                _ => {}
            }
            let is_operand = matches!(token.kind, TokenKind::Parameter | TokenKind::OptionalGroup);
            if let Some(hash) = body.last().copied().filter(|last| last.kind == TokenKind::Hash && stringizes) {
                if is_operand {
                    body.pop();
                    token.flags = flag::STRINGIZE | (hash.flags & flag::SPACING);
                } else if !self.options.preprocessor.assembly {
                    return Err((hash.location, "'#' is not followed by a macro parameter"));
                }
            }
            if token.kind == TokenKind::OptionalGroup {
                (group, definition.has_pastes) = (Some((body.len(), 0)), true);
            }
            if keep {
                body.push(token);
            }
            token = self.lex();
        }
        match body.last() {
            _ if group.is_some() => return Err((token.location, "unterminated __VA_OPT__")),
            Some(last) if last.has(flag::PASTE_AFTER) => {
                return Err((last.location, "'##' cannot appear at end of macro expansion"));
            }
            Some(last) if last.kind == TokenKind::Hash && stringizes && !self.options.preprocessor.assembly => {
                return Err((last.location, "'#' is not followed by a macro parameter"));
            }
            _ => {}
        }
        definition.body = self.context.arena.alloc_slice_copy(body);
        Ok(definition)
    }

    fn read_parameters(&mut self, definition: &mut Macro<'a>) -> Result<(), Failure> {
        let mut names = SmallVec::<[Symbol; 8]>::new();
        loop {
            let mut token = self.lex();
            match token.kind {
                TokenKind::RightParen if names.is_empty() => break,
                TokenKind::Ellipsis => names.push(self.words.va_args),
                TokenKind::Identifier if names.contains(&token.symbol) => {
                    return Err((token.location, "duplicate macro parameter name"));
                }
                TokenKind::Identifier if names.len() == usize::from(u16::MAX) => {
                    return Err((token.location, "macro has more parameters than the limit of 65535"));
                }
                TokenKind::Identifier => {
                    names.push(token.symbol);
                    token = self.lex();
                }
                _ => return Err((token.location, "expected a name in macro parameter list")),
            }
            if token.kind == TokenKind::Ellipsis {
                definition.is_variadic = true;
                token = self.lex();
            }
            match token.kind {
                TokenKind::RightParen => break,
                TokenKind::Comma if !definition.is_variadic => {}
                _ => return Err((token.location, "missing ')' in macro parameter list")),
            }
        }
        definition.is_function = true;
        definition.parameters = self.context.arena.alloc_slice_copy(&names);
        Ok(())
    }
}
