//! The grammar of C, as chumsky parsers over tokens.
//!
//! A rule is a function that picks its alternative by the first token and is lifted with `custom`; sequences, lists
//! and brackets are combinators. No recursive rule is tried twice but after an error, so parsing is linear.

mod attributes;
mod braces;
mod declarations;
mod declarators;
mod expressions;
mod initializers;
mod input;
mod messages;
mod recovery;
mod remarks;
mod specifiers;
mod statements;
pub mod syntax;

use braces::Survey;
use bumpalo::Bump;
use input::{Scopes, State};
use messages::SyntaxError;
use sancc_preprocess::{Token, TokenKind};
use sancc_source::{Context, Symbol};
use syntax::{Declaration, ExternalDeclaration};

/// Hands out the external declarations of a translation unit, one at a time.
pub struct Parser<'t> {
    tokens: &'t [Token],
    position: usize,
    scopes: Scopes,
    braces_match_until: usize,
}

impl<'t> Parser<'t> {
    /// `tokens` must end with a token of kind `End`.
    pub fn new(tokens: &'t [Token], predeclared_types: &[Symbol]) -> Self {
        let mut scopes = Scopes::default();
        predeclared_types.iter().for_each(|&name| scopes.declare(name, true));
        let is_uneven = tokens.last().is_some_and(|end| end.follows_uneven_braces());
        Self { tokens, position: 0, scopes, braces_match_until: if is_uneven { 0 } else { usize::MAX } }
    }

    /// The index of the next token.
    pub fn position(&self) -> u32 {
        self.position as u32
    }

    /// Moves past so many tokens, which must be a whole declaration.
    pub fn pass_over(&mut self, length: u32) {
        self.position += length as usize;
    }

    pub fn next<'s>(&mut self, arena: &'s Bump, context: &mut Context) -> Option<ExternalDeclaration<'s>>
    where
        't: 's,
    {
        let tokens = &self.tokens[self.position..];
        if tokens.first()?.kind == TokenKind::End || context.diagnostics.is_stopped() {
            return None;
        }
        let misfit = if self.position < self.braces_match_until { None } else { self.survey_braces(tokens, context) };
        let read = match misfit {
            Some((length, ..)) => arena.alloc_slice_copy(&[&tokens[..length], &tokens[tokens.len() - 1..]].concat()),
            None => tokens,
        };
        let state = State::new(arena, self.position, std::mem::take(&mut self.scopes));
        let (mut declaration, mut length, mut state) = input::run(read, state, declarations::external_declaration);
        if let Some((skipped, index, error)) = misfit {
            // The grammar knows better if it has stumbled before the indentation does.
            let is_earlier = |first: &SyntaxError| {
                first.found.is_none_or(|found| found.kind != TokenKind::End)
                    && tokens[..index].iter().any(|token| token.location == first.location)
            };
            state.errors = vec![state.errors.into_iter().next().filter(is_earlier).unwrap_or(error)];
            state.remarks.clear();
            recovery::declare_lost_types(&mut state.scopes, &tokens[..skipped]);
            (declaration, length) =
                (ExternalDeclaration::Declaration(Declaration::Invalid(&tokens[..skipped])), skipped);
        }
        remarks::report(&state.remarks, tokens, length, context);
        for error in state.errors {
            error.report(context);
        }
        self.scopes = state.scopes;
        self.scopes.forget_undoing();
        self.position += length;
        Some(declaration)
    }

    /// If the next declaration's braces do not match: its length, the index of the mistake, and the error.
    #[cold]
    fn survey_braces(&mut self, tokens: &[Token], context: &Context) -> Option<(usize, usize, SyntaxError)> {
        match braces::survey(tokens, &context.sources) {
            Survey::Broken { length, index, error } => Some((length, index, error)),
            Survey::Sound(length) => {
                self.braces_match_until = self.position + length;
                None
            }
        }
    }
}
