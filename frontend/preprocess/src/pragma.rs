//! `#pragma` and `_Pragma`. Those that concern declarations are handed on in a list beside the tokens.

use crate::float_pragma::FloatPragmas;
use crate::lexer::Lexer;
use crate::token::{Token, TokenKind};
use crate::{Preprocessor, literal};
use sancc_options::Visibility;
use sancc_source::{LineOverride, Location, Severity, Symbol, Text, Warning};
use std::rc::Rc;

#[derive(Clone, Copy)]
pub struct Pragma {
    /// The index of the first token after the pragma.
    pub position: u32,
    pub location: Location,
    pub kind: PragmaKind,
}

#[derive(Clone, Copy)]
pub enum PragmaKind {
    /// The largest alignment of a member from here on; 0 lifts the limit.
    Pack(u32),
    Visibility(Option<Visibility>),
    Weak {
        name: Symbol,
        target: Option<Symbol>,
    },
    Rename {
        name: Symbol,
        external: Symbol,
    },
    /// `STDC FENV_ACCESS`. Here and below, `None` goes back to what the command line says.
    FloatEnvironment(Option<bool>),
    /// Whether the program looks at floating-point exceptions: `clang fp exceptions` and `float_control(except)`.
    FloatExceptions(Option<bool>),
    /// `clang optimize`, for the functions that are defined from here on.
    Optimize(bool),
}

#[derive(Default)]
pub(crate) struct Pragmas {
    pub list: Vec<Pragma>,
    pack: u32,
    pushed_packs: Vec<(Symbol, u32)>,
    visibilities: Vec<Visibility>,
    pub floating_point: FloatPragmas,
    /// From which token on each diagnostic state holds.
    diagnostic_states: Vec<(usize, u32)>,
}

impl Pragmas {
    /// Whether a pragma stands among the tokens from `start` on, or sets their warnings.
    pub fn count_on_tokens_from(&self, start: usize) -> bool {
        self.list.last().is_some_and(|last| last.position as usize > start)
            || self.diagnostic_states.last().is_some_and(|&(position, state)| position > start || state != 0)
    }

    pub fn governed_tokens(&self, tokens: &[Token]) -> Vec<(Location, u32)> {
        let mut governed = Vec::new();
        for (index, &(start, state)) in self.diagnostic_states.iter().enumerate().filter(|(_, entry)| entry.1 != 0) {
            let end = self.diagnostic_states.get(index + 1).map_or(tokens.len(), |next| next.0);
            governed.extend(tokens[start..end].iter().map(|token| (token.location, state)));
        }
        governed
    }
}

impl Preprocessor<'_, '_> {
    /// C17 6.10.9.
    pub(crate) fn pragma_operator(&mut self, name: Token) -> Option<Token> {
        let operand = if self.take_left_paren() { self.read_to_right_paren(name, true)? } else { Vec::new() };
        let [string @ Token { kind: TokenKind::String, .. }] = operand[..] else {
            self.context.error(name.location, "_Pragma takes a parenthesized string literal");
            return None;
        };
        let mut text = Vec::new();
        let mut bytes = self.spelling(string).iter().copied().skip_while(|&byte| byte != b'"').skip(1).peekable();
        while let Some(byte) = bytes.next() {
            text.push(bytes.next_if(|next| byte == b'\\' && matches!(next, b'"' | b'\\')).unwrap_or(byte));
        }
        let text = &*self.context.arena.alloc_slice_copy(&text[..text.len().saturating_sub(1)]);
        let is_system = self.context.sources.is_in_system_header(name.location);
        let start =
            self.context.sources.add_file(b"<_Pragma>", Rc::new(Text::plain(text)), name.location, is_system)?;
        let mut lexer = Lexer::new(text, start, self.dialect);
        lexer.in_directive = true;
        // The text starts no line, so a `#` in it is no directive.
        let first = Token { flags: 0, ..lexer.next(self.context) };
        let outer = (std::mem::replace(&mut self.lexer, lexer), std::mem::replace(&mut self.pending, vec![first]));
        let passed_on = self.pragma(name.location);
        (self.lexer, self.pending) = outer;
        passed_on
    }

    /// Carries out the pragma on the rest of the line. Under `-E`, returns it if it is to be printed.
    pub(crate) fn pragma(&mut self, location: Location) -> Option<Token> {
        let tokens = self.read_line(false);
        let words: Vec<&[u8]> = tokens.iter().map(|&token| self.spelling(token)).collect();
        match words[..] {
            [b"once"] => self.mark_once_only(),
            [b"GCC" | b"clang", b"system_header"] => {
                let position = self.context.sources.position(location);
                let from = self.context.sources.file_location(location);
                self.context.sources.add_override(LineOverride {
                    from,
                    name: position.file,
                    line: position.line,
                    is_system: true,
                });
            }
            [operation @ (b"push_macro" | b"pop_macro"), b"(", [b'"', name @ .., b'"'], b")"] => {
                let name = self.context.names.intern(name);
                let current = self.definition(name);
                let stack = self.pushed_macros.entry(name).or_default();
                if operation == b"push_macro" {
                    stack.push(current);
                } else if let Some(definition) = stack.pop() {
                    self.set_definition(name, definition);
                }
            }
            _ => {
                if let [b"GCC" | b"clang", b"diagnostic", ref rest @ ..] = words[..] {
                    self.diagnostic_pragma(rest, location);
                } else if self.printer.is_none() {
                    self.compiler_pragma(&words, &tokens, location);
                }
                self.printer.as_ref()?;
                let is_expanded = matches!(words[..], [b"pack" | b"message", ..]);
                let operands = if is_expanded { self.expand_tokens(&tokens) } else { tokens };
                let text = [b"#pragma ", &self.join(&operands)[..]].concat();
                return Some(Token::new(TokenKind::Pragma, self.context.names.intern(&text), location));
            }
        }
        None
    }

    fn expand_tokens(&mut self, tokens: &[Token]) -> Vec<Token> {
        self.pending.extend(tokens.iter().rev());
        self.read_line(true)
    }

    fn compiler_pragma(&mut self, words: &[&[u8]], tokens: &[Token], location: Location) {
        let kind = match *words {
            [b"pack", ..] => {
                let operands = self.expand_tokens(&tokens[1..]);
                self.pack_pragma(&operands)
            }
            [b"weak", _] => Some(PragmaKind::Weak { name: tokens[1].symbol, target: None }),
            [b"weak", _, b"=", _] => Some(PragmaKind::Weak { name: tokens[1].symbol, target: Some(tokens[3].symbol) }),
            [b"redefine_extname", _, _] => {
                Some(PragmaKind::Rename { name: tokens[1].symbol, external: tokens[2].symbol })
            }
            [b"GCC", b"visibility", b"push", b"(", name, b")"] => Visibility::named(name).map(|visibility| {
                self.pragmas.visibilities.push(visibility);
                PragmaKind::Visibility(Some(visibility))
            }),
            [b"GCC", b"visibility", b"pop"] => self
                .pragmas
                .visibilities
                .pop()
                .map(|_| PragmaKind::Visibility(self.pragmas.visibilities.last().copied())),
            [b"message", ..] | [b"GCC", b"warning" | b"error", ..] => {
                let operands = self.expand_tokens(&tokens[1..]);
                let text: Vec<u8> = operands
                    .iter()
                    .filter_map(|&token| literal::plain_string(self.spelling(token)))
                    .flatten()
                    .collect();
                let text = String::from_utf8_lossy(&text);
                return match words {
                    [_, b"error", ..] => self.context.error(location, text),
                    _ => self.context.warn(Warning::PragmaMessages, location, text),
                };
            }
            [b"STDC" | b"float_control", ..] | [b"clang", b"fp", ..] => return self.float_pragma(words, location),
            [b"clang", b"optimize", state @ (b"on" | b"off")] => Some(PragmaKind::Optimize(state == b"on")),
            [b"clang", b"optimize", ..] => {
                return self.context.error(location, "'#pragma clang optimize' takes 'on' or 'off'");
            }
            [b"ms_struct", b"on"] | [b"options", b"align", .., b"packed"] | [b"align", .., b"packed"] => {
                return self.context.error(location, "this pragma changes the layout of structs, and is not supported");
            }
            [b"clang", b"attribute" | b"section", ..] => {
                return self
                    .context
                    .error(location, format!("'#pragma clang {}' is not supported", self.text(tokens[1])));
            }
            []
            | [b"clang" | b"unroll" | b"nounroll" | b"region" | b"endregion" | b"mark" | b"omp", ..]
            | [b"GCC", b"poison" | b"unroll" | b"dependency", ..] => return,
            _ => return self.context.warn(Warning::UnknownPragmas, location, "unknown pragma ignored"),
        };
        match kind {
            Some(kind) => self.hand_on(kind, location),
            None => self.context.warn(Warning::IgnoredPragmas, location, "malformed pragma ignored"),
        }
    }

    pub(crate) fn hand_on(&mut self, kind: PragmaKind, location: Location) {
        self.pragmas.list.push(Pragma { position: self.output.len() as u32, location, kind });
    }

    fn pack_pragma(&mut self, tokens: &[Token]) -> Option<PragmaKind> {
        let [Token { kind: TokenKind::LeftParen, .. }, inner @ .., Token { kind: TokenKind::RightParen, .. }] = tokens
        else {
            return None;
        };
        let (mut action, mut label, mut value) = (&b""[..], Symbol::EMPTY, inner.is_empty().then_some(0));
        for &token in inner {
            match token.kind {
                TokenKind::Identifier if action.is_empty() => action = self.spelling(token),
                TokenKind::Identifier => label = token.symbol,
                TokenKind::Number => {
                    value =
                        Some(self.text(token).parse().ok().filter(|value| matches!(value, 0 | 1 | 2 | 4 | 8 | 16))?);
                }
                TokenKind::Comma => {}
                _ => return None,
            }
        }
        let pragmas = &mut self.pragmas;
        match action {
            b"push" => pragmas.pushed_packs.push((label, pragmas.pack)),
            b"pop" => {
                let index = pragmas.pushed_packs.iter().rposition(|entry| label.is_empty() || entry.0 == label)?;
                pragmas.pack = pragmas.pushed_packs[index].1;
                pragmas.pushed_packs.truncate(index);
            }
            b"" | b"show" => {}
            _ => return None,
        }
        pragmas.pack = value.unwrap_or(pragmas.pack);
        Some(PragmaKind::Pack(pragmas.pack))
    }

    fn diagnostic_pragma(&mut self, words: &[&[u8]], location: Location) {
        let diagnostics = &mut self.context.diagnostics;
        match *words {
            [b"push"] => diagnostics.push_pragma_state(),
            [b"pop"] => {
                if !diagnostics.pop_pragma_state() {
                    self.context.warn(Warning::UnknownPragmas, location, "pragma diagnostic pop has no matching push");
                }
            }
            [action @ (b"ignored" | b"warning" | b"error" | b"fatal"), [b'"', b'-', b'W', name @ .., b'"']] => {
                let severity = match action {
                    b"ignored" => None,
                    b"warning" => Some(Severity::Warning),
                    _ => Some(Severity::Error),
                };
                let name = String::from_utf8_lossy(name);
                if !diagnostics.set_by_pragma(&name, severity) {
                    let message = format!("unknown warning group '-W{name}', ignored");
                    self.context.warn(Warning::UnknownWarningOption, location, message);
                }
            }
            _ => self.context.warn(Warning::UnknownPragmas, location, "malformed diagnostic pragma ignored"),
        }
        self.pragmas.diagnostic_states.push((self.output.len(), self.context.diagnostics.pragma_state()));
    }
}
