//! Macro expansion (C17 6.10.3).
//!
//! A macro's result is pushed on the pending stack above an end marker. The macro is disabled until the marker is
//! popped, and a use of its name in the meantime is painted so that it is never expanded.

use crate::Preprocessor;
use crate::define::Macro;
use crate::lexer::Lexer;
use crate::token::{Token, TokenKind, flag};
use sancc_source::{Location, Symbol, Warning, limits};
use smallvec::SmallVec;
use std::ops::Range;

/// One use of a macro.
struct Call<'a> {
    definition: &'a Macro<'a>,
    location: Location,
    /// Where the expansion's own locations start, unless they have run out.
    base: Option<Location>,
    /// The arguments as written, followed by their expansions as those are needed.
    tokens: Vec<Token>,
    written: SmallVec<[Range<u32>; 6]>,
    expanded: SmallVec<[Option<Range<u32>>; 6]>,
    omits_variable_arguments: bool,
    close: Option<Token>,
}

impl Call<'_> {
    #[inline]
    fn relocate(&self, mut token: Token) -> Token {
        let offset = token.location.distance_from(self.definition.location);
        token.location = self.base.map_or(self.location, |base| base.advanced(offset));
        token
    }

    fn slice(&self, range: &Range<u32>) -> &[Token] {
        &self.tokens[range.start as usize..range.end as usize]
    }
}

impl<'a> Preprocessor<'_, 'a> {
    #[inline]
    pub(crate) fn next_expanded(&mut self) -> Token {
        loop {
            let mut token = self.next_unexpanded();
            token.flags |= std::mem::take(&mut self.carried_spacing);
            if token.kind != TokenKind::Identifier || token.has(flag::NO_EXPAND) {
                return token;
            }
            let slot = self.macros.get(token.symbol);
            let Some(definition) = slot.definition else { return token };
            if slot.is_expanding {
                token.flags |= flag::NO_EXPAND;
                return token;
            }
            if let Some(result) = self.expand(token, definition) {
                return result;
            }
        }
    }

    /// Returns a token if it is the final result; otherwise the result is pending.
    #[inline(never)]
    fn expand(&mut self, name: Token, definition: &'a Macro<'a>) -> Option<Token> {
        let is_outermost = self.pending.is_empty() && self.argument_depth == 0;
        if is_outermost {
            (self.expanded_tokens, self.call_start, self.call_end) = (0, name.location, name.location);
            if let Some(trace) = &mut self.trace {
                trace.start_outermost_call(name.location);
            }
        }
        if let Some(builtin) = definition.builtin {
            return self.expand_builtin(builtin, name);
        }
        if self.context.diagnostics.is_stopped() || (definition.is_function && !self.take_left_paren()) {
            return Some(name);
        }
        self.note_macro_use(name);
        let definition = self.with_body(name.symbol, definition);
        let mut call = Call {
            definition,
            location: name.location,
            base: None,
            tokens: self.take_buffer(),
            written: SmallVec::new(),
            expanded: SmallVec::new(),
            omits_variable_arguments: false,
            close: None,
        };
        let mut result = self.take_buffer();
        if !definition.is_function || self.read_arguments(name, &mut call) {
            if let Some(last) = definition.body.last() {
                let length = last.location.distance_from(definition.location) + 1;
                call.base = self.context.sources.add_expansion(name.symbol, definition.location, length, name.location);
            }
            if let (Some(trace), Some(base)) = (&mut self.trace, call.base) {
                trace.expand(definition, base, trace.place_of(name), call.close.map(|close| trace.place_of(close)));
            }
            self.substitute(&mut call, definition.body, [false; 2], &mut result);
            if definition.has_pastes {
                result.retain(|token| token.kind != TokenKind::Placemarker);
            }
            if self.options.preprocessor.kept.macro_comments && (self.lexer.in_directive || self.argument_depth > 0) {
                result.retain(|token| token.kind != TokenKind::Comment);
            }
        }
        self.expanded_tokens += result.len() + call.tokens.len() + 1;
        if self.expanded_tokens > limits::MACRO_TOKENS {
            let message = format!("macro expansion exceeds the limit of {} tokens", limits::MACRO_TOKENS);
            self.abandon(self.context.sources.file_location(name.location), message);
        } else if let Some(first) = result.first_mut() {
            first.flags = (first.flags & !flag::SPACING) | (name.flags & flag::SPACING);
            self.set_expanding(name.symbol, true);
            self.pending.push(Token::new(TokenKind::ExpansionEnd, name.symbol, name.location));
            self.pending.extend(result.iter().rev());
        } else {
            self.carried_spacing = name.flags & flag::SPACING;
        }
        self.return_buffer(result);
        self.return_buffer(call.tokens);
        None
    }

    pub(crate) fn take_left_paren(&mut self) -> bool {
        while let Some(&token) = self.pending.last() {
            match token.kind {
                TokenKind::ExpansionEnd => self.set_expanding(token.symbol, false),
                TokenKind::LeftParen => return self.pending.pop().is_some(),
                _ => return false,
            }
            self.pending.pop();
        }
        let mut ahead = self.lexer;
        let mut next = ahead.next(self.context).kind;
        while next == TokenKind::Comment {
            next = ahead.next(self.context).kind;
        }
        let found = next == TokenKind::LeftParen;
        if found {
            self.lexer = ahead;
        }
        found
    }

    fn read_arguments(&mut self, name: Token, call: &mut Call<'a>) -> bool {
        let definition = call.definition;
        let expected = definition.parameters.len();
        let (mut depth, mut start) = (0u32, 0);
        self.argument_depth += 1;
        let close = loop {
            let mut token = self.next_unexpanded();
            match token.kind {
                TokenKind::End | TokenKind::LineEnd => break token,
                TokenKind::RightParen if depth == 0 => break token,
                TokenKind::Comment => {
                    let next = self.next_unexpanded();
                    self.pending.push(Token { flags: next.flags | flag::SPACE_BEFORE, ..next });
                    continue;
                }
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen => depth -= 1,
                TokenKind::Comma if depth == 0 && !(definition.is_variadic && call.written.len() + 1 == expected) => {
                    if self.checks_calls && start == call.tokens.len() as u32 {
                        self.check_empty_argument(token.location);
                    }
                    call.written.push(start..call.tokens.len() as u32);
                    start = call.tokens.len() as u32;
                    continue;
                }
                TokenKind::Identifier if self.macros.get(token.symbol).is_expanding => token.flags |= flag::NO_EXPAND,
                _ => {}
            }
            if token.has(flag::LINE_START) {
                token.flags = (token.flags & !flag::LINE_START) | flag::SPACE_BEFORE;
            }
            token.location = token.location.as_argument();
            call.tokens.push(token);
        };
        self.argument_depth -= 1;
        if close.kind != TokenKind::RightParen {
            self.pending.push(close);
            let message = format!("unterminated call of macro '{}'", self.text(name));
            // It has swallowed the rest of the file.
            match close.kind == TokenKind::End && self.argument_depth == 0 {
                true => self.context.fatal(name.location, message),
                false => self.context.error(name.location, message),
            }
            return false;
        }
        call.close = Some(close);
        if !close.location.is_in_macro() {
            self.call_end = close.location;
        }
        let end = call.tokens.len() as u32;
        if expected > 0 || end > 0 || !call.written.is_empty() {
            call.written.push(start..end);
        }
        if self.checks_calls {
            let lengths: Vec<usize> = call.written.iter().map(|range| range.len()).collect();
            self.check_call(definition, if lengths.is_empty() { &[0] } else { &lengths }, close.location);
        }
        if definition.is_variadic && call.written.len() + 1 == expected {
            call.written.push(end..end);
            call.omits_variable_arguments = true;
        }
        call.omits_variable_arguments |= expected == 1 && end == 0 && self.options.language.gnu_extensions;
        if call.written.len() != expected {
            let amount = if call.written.len() > expected { "many" } else { "few" };
            self.context
                .error(name.location, format!("too {amount} arguments provided to function-like macro invocation"));
            self.context.note(definition.location, format!("macro '{}' defined here", self.text(name)));
            // A stand-in for the call keeps the parser from adding errors of its own.
            let zero = self.context.names.intern(b"0");
            self.pending.push(Token::new(TokenKind::Number, zero, name.location));
            return false;
        }
        call.expanded.resize(expected, None);
        true
    }

    /// Where the fully expanded argument is in `call.tokens`.
    fn expanded_argument(&mut self, call: &mut Call<'a>, index: usize) -> Range<u32> {
        if let Some(range) = &call.expanded[index] {
            return range.clone();
        }
        let mut range = call.written[index].clone();
        let is_macro = |token: &Token| token.kind == TokenKind::Identifier && self.definition(token.symbol).is_some();
        if call.slice(&range).iter().any(is_macro) {
            if self.argument_depth >= limits::MACRO_NESTING {
                let message = format!("macro calls are nested deeper than the limit of {}", limits::MACRO_NESTING);
                self.abandon(call.location, message);
                return 0..0;
            }
            self.expanded_tokens += range.len();
            self.pending.push(Token::new(TokenKind::End, Symbol::EMPTY, call.location));
            self.pending.extend(call.slice(&range).iter().rev());
            range.start = call.tokens.len() as u32;
            self.argument_depth += 1;
            loop {
                let token = self.next_expanded();
                if token.kind == TokenKind::End {
                    break;
                }
                call.tokens.push(token);
            }
            self.argument_depth -= 1;
            range.end = call.tokens.len() as u32;
        }
        call.expanded[index] = Some(range.clone());
        range
    }

    /// `is_pasted` says whether a `##` stands before and after `body`, as it may around a `__VA_OPT__`.
    fn substitute(&mut self, call: &mut Call<'a>, body: &[Token], is_pasted: [bool; 2], output: &mut Vec<Token>) {
        let (mut index, mut pastes_on, mut spacing) = (0, false, 0);
        while index < body.len() && self.expanded_tokens + output.len() <= limits::MACRO_TOKENS {
            let token = call.relocate(body[index]);
            let is_plain = !matches!(token.kind, TokenKind::Parameter | TokenKind::OptionalGroup)
                && !token.has(flag::PASTE_AFTER | flag::STRINGIZE);
            if is_plain && !pastes_on {
                output.push(Token { flags: token.flags | std::mem::take(&mut spacing), ..token });
                index += 1;
                continue;
            }
            let start = output.len();
            match token.kind {
                TokenKind::Parameter => {
                    let parameter = usize::from(token.parameter);
                    let is_variable = call.definition.is_variadic && parameter + 1 == call.written.len();
                    // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if the arguments are left out.
                    let follows_comma = pastes_on && is_variable && body[index - 1].kind == TokenKind::Comma;
                    let range = if pastes_on || token.has(flag::PASTE_AFTER | flag::STRINGIZE) {
                        call.written[parameter].clone()
                    } else {
                        self.expanded_argument(call, parameter)
                    };
                    output.extend(call.slice(&range));
                    if let Some(trace) = &mut self.trace {
                        trace.substitute(&mut output[start..], token.location);
                    }
                    if follows_comma {
                        pastes_on = false;
                        spacing |= output.get(start).map_or(0, |first| first.flags & flag::SPACING);
                        if call.omits_variable_arguments {
                            output[start - 1].kind = TokenKind::Placemarker;
                        }
                    }
                }
                TokenKind::OptionalGroup => {
                    let inner = &body[index + 1..][..usize::from(token.parameter)];
                    if !self.expanded_argument(call, call.written.len() - 1).is_empty() {
                        let is_pasted = [pastes_on, body[index + inner.len() + 1].has(flag::PASTE_AFTER)];
                        self.substitute(call, inner, is_pasted, output);
                    }
                    index += inner.len() + 1;
                }
                _ => output.push(Token { flags: token.flags & !flag::PASTE_AFTER, ..token }),
            }
            if token.has(flag::STRINGIZE) {
                let string = self.stringize(&output[start..], token.location);
                output.truncate(start);
                output.push(string);
            }
            let pastes_next = body[index].has(flag::PASTE_AFTER);
            let is_at_pasted_edge = (index == 0 && is_pasted[0]) || (index + 1 == body.len() && is_pasted[1]);
            if output.len() == start && (pastes_on || pastes_next || is_at_pasted_edge) {
                output.push(Token::new(TokenKind::Placemarker, Symbol::EMPTY, token.location));
            }
            spacing |= token.flags & flag::SPACING;
            if let Some(first) = output.get_mut(start) {
                first.flags = (first.flags & !flag::SPACING) | std::mem::take(&mut spacing);
            }
            if pastes_on && let Some(joined) = self.paste(output[start - 1], output[start], token.location) {
                output[start - 1] = joined;
                output.remove(start);
            }
            pastes_on = pastes_next;
            index += 1;
        }
        self.expanded_tokens += if index < body.len() { limits::MACRO_TOKENS } else { 0 };
    }

    /// C17 6.10.3.2.
    fn stringize(&mut self, tokens: &[Token], location: Location) -> Token {
        let mut text = vec![b'"'];
        for &token in tokens.iter().filter(|token| token.kind != TokenKind::Placemarker) {
            if token.has(flag::SPACING) && text.len() > 1 {
                text.push(b' ');
            }
            let is_literal = matches!(token.kind, TokenKind::String | TokenKind::Character);
            for &byte in self.spelling(token) {
                if byte == b'"' || (is_literal && byte == b'\\') {
                    text.push(b'\\');
                }
                text.push(byte);
            }
            if !self.fits_in_token(&text, location) {
                text.truncate(1);
                break;
            }
        }
        if text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            self.context.warn(
                Warning::Unnamed,
                location,
                "the last backslash is dropped, since it would leave the string open",
            );
            text.pop();
        }
        text.push(b'"');
        Token { flags: flag::MADE, ..Token::new(TokenKind::String, self.context.names.intern(&text), location) }
    }

    fn fits_in_token(&mut self, text: &[u8], location: Location) -> bool {
        if text.len() > limits::TOKEN_LENGTH {
            self.abandon(location, format!("token is longer than the limit of {} bytes", limits::TOKEN_LENGTH));
        }
        text.len() <= limits::TOKEN_LENGTH
    }

    /// C17 6.10.3.3.
    fn paste(&mut self, left: Token, right: Token, location: Location) -> Option<Token> {
        let spacing = left.flags & flag::SPACING;
        if right.kind == TokenKind::Placemarker {
            return Some(left);
        }
        if left.kind == TokenKind::Placemarker {
            return Some(Token { flags: (right.flags & !flag::SPACING) | spacing, ..right });
        }
        let text = [self.spelling(left), self.spelling(right)].concat();
        if !self.fits_in_token(&text, location) {
            return Some(left);
        }
        let symbol = self.context.names.intern(&text);
        if !matches!(text[..], [b'/', b'/' | b'*', ..]) {
            let mut lexer = Lexer::new(self.context.names.bytes(symbol), Location::NONE, self.dialect);
            let token = lexer.next(self.context);
            if lexer.is_exhausted() && token.kind != TokenKind::Stray {
                let mut joined =
                    Token { flags: (token.flags & flag::DIGRAPH) | flag::MADE | spacing, location, ..token };
                if let Some(trace) = &mut self.trace {
                    trace.paste(left, &mut joined);
                }
                return Some(self.unless_poisoned(joined));
            }
        }
        if !self.options.preprocessor.assembly {
            let text = String::from_utf8_lossy(&text);
            self.context.error(location, format!("pasting formed '{text}', an invalid preprocessing token"));
        }
        None
    }
}
