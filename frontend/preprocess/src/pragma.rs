//! `#pragma` and `_Pragma`. Those that concern declarations are handed on in a list beside the tokens.

use crate::attribute_pragma::AttributePragmas;
use crate::float_pragma::FloatPragmas;
use crate::include::as_path;
use crate::layout_pragma::Packing;
use crate::lexer::Lexer;
use crate::loop_pragma::LoopRequest;
use crate::marks::Mark;
use crate::token::{Token, TokenKind};
use crate::{Preprocessor, literal};
use sancc_options::{Liberties, Visibility};
use sancc_source::{LineOverride, Location, Severity, Symbol, Text, Warning};
use std::os::unix::fs::MetadataExt;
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
    /// `ms_struct`.
    MicrosoftLayout(bool),
    Visibility(Option<Visibility>),
    Weak {
        name: Symbol,
        target: Option<Symbol>,
    },
    Unused(Symbol),
    Rename {
        name: Symbol,
        external: Symbol,
    },
    /// `STDC FENV_ACCESS`. Here and below, `None` goes back to what the command line says.
    FloatEnvironment(Option<bool>),
    /// Whether the program looks at floating-point exceptions: `clang fp exceptions` and `float_control(except)`.
    FloatExceptions(Option<bool>),
    /// Of the liberties that are `concerned`, those that are `allowed` from here on.
    FloatLiberties {
        concerned: Liberties,
        allowed: Option<Liberties>,
    },
    /// `float_control(push)`, or else `pop`, for the liberties.
    SaveLiberties(bool),
    /// For the loop that follows.
    Loop(LoopRequest),
    /// `clang optimize`, for the functions that are defined from here on.
    Optimize(bool),
    /// `clang attribute`: which of the stream's sets is in force from here on.
    Attributes(u32),
}

#[derive(Default)]
pub(crate) struct Pragmas {
    pub list: Vec<Pragma>,
    pub libraries: Vec<Vec<u8>>,
    pub packing: Packing,
    visibilities: Vec<Visibility>,
    pub floating_point: FloatPragmas,
    pub attributes: AttributePragmas,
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

/// What follows a pragma's name.
pub(crate) struct Line<'a> {
    pub location: Location,
    pub tokens: Vec<Token>,
    /// The spelling of each token.
    pub words: Vec<&'a [u8]>,
}

/// Who a pragma is meant for, which decides what `-E` does with it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reader {
    /// It is carried out, and not printed.
    Preprocessor,
    /// It is printed, and not carried out.
    Compiler,
    Both,
}

/// Whether macros expand in a pragma's operands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Operands {
    AsWritten,
    Expanded,
}

type Handler = for<'p, 'a> fn(&mut Preprocessor<'p, 'a>, &Line<'a>);

/// A hint, or leave to do what sancc does not do.
const IGNORE: Handler = |_, _| {};

const REFUSE: Handler = |this, line| this.context.error(line.location, "this pragma is not supported");

/// It matters only to a sanitizer, whose checks would be missing.
const ASSUME_NONNULL: Handler = |this, line| {
    if this.codegen.sanitizers.enabled.intersects(sancc_options::Sanitizers::NULLABILITY) {
        this.context.error(line.location, "'-fsanitize=nullability' does not support this pragma; write '_Nonnull'");
    }
};

#[rustfmt::skip]
const PRAGMAS: &[(&str, Reader, Operands, Handler)] = {
    use {Operands::{AsWritten, Expanded}, Reader::{Both, Compiler, Preprocessor}};
    &[
        ("GCC diagnostic", Both, AsWritten, |this, line| this.diagnostic_pragma(&line.words, line.location)),
        ("clang diagnostic", Both, AsWritten, |this, line| this.diagnostic_pragma(&line.words, line.location)),
        ("once", Preprocessor, AsWritten, |this, line| this.once_pragma(line.location)),
        ("push_macro", Preprocessor, Expanded, |this, line| this.stack_macro(line, true)),
        ("pop_macro", Preprocessor, Expanded, |this, line| this.stack_macro(line, false)),
        ("GCC system_header", Preprocessor, AsWritten, |this, line| this.system_header_pragma(line.location)),
        ("clang system_header", Preprocessor, AsWritten, |this, line| this.system_header_pragma(line.location)),
        ("GCC poison", Preprocessor, AsWritten, |this, line| this.poison(line)),
        ("clang poison", Preprocessor, AsWritten, |this, line| this.poison(line)),
        ("GCC dependency", Preprocessor, AsWritten, |this, line| this.dependency_pragma(line)),
        ("clang dependency", Preprocessor, AsWritten, |this, line| this.dependency_pragma(line)),
        ("clang deprecated", Preprocessor, AsWritten, |this, line| this.mark_macro(line, Mark::Deprecated)),
        ("clang restrict_expansion", Preprocessor, AsWritten, |this, line| this.mark_macro(line, Mark::Restricted)),
        ("clang final", Preprocessor, AsWritten, |this, line| this.mark_macro(line, Mark::Final)),
        ("message", Both, Expanded, |this, line| this.message_pragma(line, Severity::Warning)),
        ("GCC warning", Both, Expanded, |this, line| this.message_pragma(line, Severity::Warning)),
        ("GCC error", Both, Expanded, |this, line| this.message_pragma(line, Severity::Error)),
        ("pack", Compiler, Expanded, |this, line| this.pack_pragma(line)),
        ("align", Compiler, Expanded, |this, line| this.align_pragma(line)),
        ("options align", Compiler, Expanded, |this, line| this.align_pragma(line)),
        ("ms_struct", Compiler, Expanded, |this, line| this.microsoft_layout_pragma(line)),
        ("weak", Compiler, Expanded, |this, line| this.weak_pragma(line)),
        ("unused", Compiler, AsWritten, |this, line| this.unused_pragma(line)),
        ("redefine_extname", Compiler, Expanded, |this, line| this.rename_pragma(line)),
        ("GCC visibility", Compiler, AsWritten, |this, line| this.visibility_pragma(line)),
        ("comment", Compiler, Expanded, |this, line| this.comment_pragma(line)),
        ("clang optimize", Compiler, Expanded, |this, line| this.optimize_pragma(line)),
        ("STDC FENV_ACCESS", Compiler, AsWritten, |this, line| this.environment_pragma(line)),
        ("STDC FENV_ROUND", Compiler, AsWritten, |this, line| this.rounding_pragma(line)),
        ("STDC FP_CONTRACT", Compiler, AsWritten, |this, line| this.contraction_pragma(line)),
        ("STDC CX_LIMITED_RANGE", Compiler, AsWritten, |this, line| _ = this.standard_switch(line)),
        ("clang fp", Compiler, Expanded, |this, line| this.clang_float_pragma(line)),
        ("float_control", Compiler, Expanded, |this, line| this.float_control(line)),
        ("clang loop", Compiler, Expanded, |this, line| this.clang_loop_pragma(line)),
        ("unroll", Compiler, Expanded, |this, line| this.unroll_pragma(line)),
        ("nounroll", Compiler, AsWritten, |this, line| this.request_of_loop(LoopRequest::Unroll(false), line)),
        ("GCC unroll", Compiler, Expanded, |this, line| this.unroll_pragma(line)),
        ("GCC nounroll", Compiler, AsWritten, |this, line| this.request_of_loop(LoopRequest::Unroll(false), line)),
        ("clang assume_nonnull", Compiler, AsWritten, ASSUME_NONNULL),
        ("clang unsafe_buffer_usage", Compiler, AsWritten, IGNORE),
        ("omp", Compiler, AsWritten, IGNORE),
        ("mark", Compiler, AsWritten, IGNORE),
        ("region", Compiler, AsWritten, IGNORE),
        ("endregion", Compiler, AsWritten, IGNORE),
        ("clang attribute", Compiler, Expanded, |this, line| this.attribute_pragma(line)),
        ("clang section", Compiler, AsWritten, REFUSE),
        ("clang module", Compiler, AsWritten, REFUSE),
    ]
};

pub fn pragma_names() -> impl Iterator<Item = &'static str> {
    PRAGMAS.iter().map(|pragma| pragma.0)
}

impl<'a> Preprocessor<'_, 'a> {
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
        self.pragma_in_text(name, &text[..text.len().saturating_sub(1)])
    }

    /// Microsoft's `__pragma(tokens)`.
    pub(crate) fn unquoted_pragma_operator(&mut self, name: Token) -> Option<Token> {
        if !self.take_left_paren() {
            self.context.error(name.location, "missing '(' after '__pragma'");
            return None;
        }
        let tokens = self.read_to_right_paren(name, false)?;
        self.pragma_in_text(name, &self.join(&tokens))
    }

    fn pragma_in_text(&mut self, name: Token, text: &[u8]) -> Option<Token> {
        let text = &*self.context.arena.alloc_slice_copy(text);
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
        // A name may be poisoned twice.
        let mut tokens = self.without_poison(|this| this.read_line(false));
        let is_named = |name: &str| {
            let mut spellings = tokens.iter().map(|&token| self.spelling(token));
            name.split(' ').all(|word| spellings.next() == Some(word.as_bytes()))
        };
        match PRAGMAS.iter().find(|pragma| is_named(pragma.0)) {
            Some(&(name, reader, operands, handle)) => {
                let mut rest = tokens.split_off(name.split(' ').count());
                if operands == Operands::Expanded {
                    rest = self.expand_tokens(&rest);
                }
                let words = rest.iter().map(|&token| self.spelling(token)).collect();
                let line = Line { location, tokens: rest, words };
                if reader != Reader::Compiler || self.printer.is_none() {
                    handle(self, &line);
                }
                if reader == Reader::Preprocessor {
                    return None;
                }
                tokens.extend(line.tokens);
            }
            None if self.printer.is_some() => {}
            None if is_named("STDC") => {
                self.context.warn(Warning::PragmaSyntax, location, "unknown standard pragma ignored")
            }
            None => self.context.warn(Warning::UnknownPragmas, location, "unknown pragma ignored"),
        }
        self.printer.as_ref()?;
        let text = [b"#pragma ", &self.join(&tokens)[..]].concat();
        Some(Token::new(TokenKind::Pragma, self.context.names.intern(&text), location))
    }

    fn expand_tokens(&mut self, tokens: &[Token]) -> Vec<Token> {
        self.pending.extend(tokens.iter().rev());
        self.read_line(true)
    }

    pub(crate) fn hand_on(&mut self, kind: PragmaKind, location: Location) {
        self.pragmas.list.push(Pragma { position: self.output.len() as u32, location, kind });
    }

    pub(crate) fn ignore_malformed(&mut self, line: &Line) {
        self.context.warn(Warning::IgnoredPragmas, line.location, "malformed pragma ignored");
    }

    fn once_pragma(&mut self, location: Location) {
        if self.is_outside_headers() {
            self.context.warn(
                Warning::PragmaOnceOutsideHeader,
                location,
                "'#pragma once' is in a file that is no header",
            );
        }
        self.mark_once_only();
    }

    fn system_header_pragma(&mut self, location: Location) {
        if self.is_outside_headers() {
            let message = "'system_header' is ignored in a file that is no header";
            return self.context.warn(Warning::PragmaSystemHeaderOutsideHeader, location, message);
        }
        let position = self.context.sources.position(location);
        let from = self.context.sources.file_location(location);
        self.context.sources.add_override(LineOverride {
            from,
            name: position.file,
            line: position.line,
            is_system: true,
        });
    }

    fn stack_macro(&mut self, line: &Line, pushes: bool) {
        let [b"(", [b'"', name @ .., b'"'], b")"] = line.words[..] else {
            return self.context.error(line.location, "this pragma takes a macro's name as a string in parentheses");
        };
        let name = self.context.names.intern(name);
        let current = self.definition(name);
        let stack = self.pushed_macros.entry(name).or_default();
        if pushes {
            stack.push(current);
        } else if let Some(definition) = stack.pop() {
            self.set_definition(name, definition);
        } else {
            self.context.warn(Warning::IgnoredPragmas, line.location, "this macro has not been pushed");
        }
    }

    fn dependency_pragma(&mut self, line: &Line) {
        self.pending.extend(line.tokens.iter().rev());
        let Some((name, is_angled)) = self.header_name() else { return };
        let remark = self.read_line(false);
        let name_text = String::from_utf8_lossy(&name);
        let Some(header) = self.find_header(&name, is_angled, false) else {
            return self.abandon(line.location, format!("'{name_text}' file not found"));
        };
        let changed = as_path(header.path).metadata().ok().map(|metadata| metadata.mtime());
        if changed.zip(self.modification_time()).is_some_and(|(other, own)| other > own) {
            let remark = String::from_utf8_lossy(&self.join(&remark)).into_owned();
            let message = format!("current file is older than dependency '{name_text}' {remark}");
            self.context.warn(Warning::Unnamed, line.location, message.trim_end());
        }
    }

    /// The text of adjacent string literals, if the words are no more than that.
    pub(crate) fn strings(words: &[&[u8]]) -> Option<Vec<u8>> {
        let parts: Option<Vec<Vec<u8>>> = words.iter().map(|word| literal::plain_string(word)).collect();
        parts.filter(|parts| !parts.is_empty()).map(|parts| parts.concat())
    }

    fn message_pragma(&mut self, line: &Line, severity: Severity) {
        let ([b"(", ref words @ .., b")"] | ref words) = line.words[..];
        match Self::strings(words).as_deref().map(String::from_utf8_lossy) {
            None => self.context.error(line.location, "this pragma takes a string"),
            Some(text) if severity == Severity::Error => self.context.error(line.location, text),
            Some(text) => self.context.warn(Warning::PragmaMessages, line.location, text),
        }
    }

    fn weak_pragma(&mut self, line: &Line) {
        let target = match line.words[..] {
            [_] => None,
            [_, b"=", _] => Some(line.tokens[2].symbol),
            _ => return self.ignore_malformed(line),
        };
        self.hand_on(PragmaKind::Weak { name: line.tokens[0].symbol, target }, line.location);
    }

    fn unused_pragma(&mut self, line: &Line) {
        for name in line.tokens.iter().filter(|token| token.kind == TokenKind::Identifier) {
            self.hand_on(PragmaKind::Unused(name.symbol), line.location);
        }
    }

    fn rename_pragma(&mut self, line: &Line) {
        let [name, external] = line.tokens[..] else { return self.ignore_malformed(line) };
        self.hand_on(PragmaKind::Rename { name: name.symbol, external: external.symbol }, line.location);
    }

    fn visibility_pragma(&mut self, line: &Line) {
        let stack = &mut self.pragmas.visibilities;
        let is_done = match line.words[..] {
            [b"push", b"(", name, b")"] => Visibility::named(name).map(|visibility| stack.push(visibility)).is_some(),
            [b"pop"] => stack.pop().is_some(),
            _ => false,
        };
        let current = stack.last().copied();
        if is_done { self.hand_on(PragmaKind::Visibility(current), line.location) } else { self.ignore_malformed(line) }
    }

    fn comment_pragma(&mut self, line: &Line) {
        match line.words[..] {
            [b"(", b"lib", b",", ref name @ .., b")"] => match Self::strings(name) {
                Some(name) => self.pragmas.libraries.push(name),
                None => self.ignore_malformed(line),
            },
            _ => {
                self.context.warn(Warning::IgnoredPragmas, line.location, "'#pragma comment' ignored, except for 'lib'")
            }
        }
    }

    fn optimize_pragma(&mut self, line: &Line) {
        match line.words[..] {
            [state @ (b"on" | b"off")] => self.hand_on(PragmaKind::Optimize(state == b"on"), line.location),
            _ => self.context.error(line.location, "'#pragma clang optimize' takes 'on' or 'off'"),
        }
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
        self.note_enabled_warnings();
    }
}
