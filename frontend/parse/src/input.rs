//! The parser's state, and its smallest parsers.

use crate::messages::SyntaxError;
use crate::remarks::Remark;
use crate::syntax::Name;
use bumpalo::Bump;
use chumsky::error::EmptyErr;
use chumsky::input::InputRef;
use chumsky::inspector::SimpleState;
use chumsky::prelude::*;
use sancc_preprocess::{Token, TokenKind};
use sancc_source::{Location, Symbol, SymbolTable, limits};

/// The error carries nothing: what went wrong is kept in the state, so that failing costs no more than succeeding.
pub type Extra<'s> = extra::Full<EmptyErr, SimpleState<State<'s>>, ()>;
pub type Input<'s, 'p> = InputRef<'s, 'p, &'s [Token], Extra<'s>>;
pub type Parsed<T> = Result<T, EmptyErr>;

pub trait Rule<'s, T>: Parser<'s, &'s [Token], T, Extra<'s>> + Copy {}
impl<'s, T, P: Parser<'s, &'s [Token], T, Extra<'s>> + Copy> Rule<'s, T> for P {}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Meaning {
    #[default]
    Undeclared,
    Type,
    Other,
}

/// Which names are types, with an undo log for leaving scopes.
#[derive(Default)]
pub struct Scopes {
    meanings: SymbolTable<Meaning>,
    undo: Vec<(Symbol, Meaning)>,
}

impl Scopes {
    #[inline]
    pub fn declare(&mut self, name: Symbol, is_type: bool) {
        let meaning = if is_type { Meaning::Type } else { Meaning::Other };
        let old = self.meanings.set(name, meaning);
        if old != meaning {
            self.undo.push((name, old));
        }
    }

    pub fn meaning(&self, name: Symbol) -> Meaning {
        self.meanings.get(name)
    }

    /// Nothing undoes what the file's own scope declares.
    pub fn forget_undoing(&mut self) {
        self.undo.clear();
    }

    fn leave(&mut self, mark: usize) {
        for (name, old) in self.undo.drain(mark..).rev() {
            self.meanings.set(name, old);
        }
    }
}

pub struct State<'s> {
    pub arena: &'s Bump,
    /// The index among all tokens of the input's first.
    pub origin: usize,
    pub scopes: Scopes,
    pub errors: Vec<SyntaxError>,
    /// Each with the index of its token.
    pub remarks: Vec<(Remark, usize)>,
    /// The first failure since the last recovery, and the index of its token.
    pub failure: Option<(usize, SyntaxError)>,
    depth: u32,
    /// The operators that the expression being read hangs below.
    pub chain: u32,
    /// A mended copy is being tried, so blocks are passed over.
    pub is_trial: bool,
}

impl<'s> State<'s> {
    pub fn new(arena: &'s Bump, origin: usize, scopes: Scopes) -> Self {
        Self {
            arena,
            origin,
            scopes,
            errors: Vec::new(),
            remarks: Vec::new(),
            failure: None,
            depth: 0,
            chain: 0,
            is_trial: false,
        }
    }
}

#[cold]
fn last_token(tokens: &[Token]) -> Token {
    tokens[tokens.len() - 1]
}

pub trait Tokens<'s>: Sized {
    fn position(&self) -> usize;
    fn tokens(&mut self) -> &'s [Token];
    fn shared(&mut self) -> &mut State<'s>;
    fn step(&mut self);

    #[inline]
    fn ahead(&mut self, distance: usize) -> Token {
        let tokens = self.tokens();
        match tokens.get(self.position() + distance) {
            Some(&token) => token,
            None => last_token(tokens),
        }
    }

    #[inline]
    fn kind(&mut self) -> TokenKind {
        self.ahead(0).kind
    }

    #[inline]
    fn location(&mut self) -> Location {
        self.ahead(0).location
    }

    /// The index of the next token among all tokens.
    #[inline]
    fn index(&mut self) -> u32 {
        (self.shared().origin + self.position()) as u32
    }

    /// Consumes a token, unless it is the last.
    #[inline]
    fn advance(&mut self) -> Token {
        let token = self.ahead(0);
        if token.kind != TokenKind::End {
            self.step();
        }
        token
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.kind() == kind;
        if found {
            self.step();
        }
        found
    }

    #[inline]
    fn require(&mut self, kind: TokenKind) -> Parsed<Location> {
        if self.kind() == kind {
            Ok(self.advance().location)
        } else {
            self.fail_for_lack_of(kind, &format!("expected '{}'", kind.spelling()))
        }
    }

    #[inline]
    fn meaning(&mut self, token: Token) -> Option<Meaning> {
        (token.kind == TokenKind::Identifier).then(|| self.shared().scopes.meanings.get(token.symbol))
    }

    #[inline]
    fn keep<T: Copy>(&mut self, value: T) -> &'s T {
        self.shared().arena.alloc(value)
    }

    #[inline]
    fn keep_all<T: Copy>(&mut self, values: &[T]) -> &'s [T] {
        if values.is_empty() { &[] } else { self.shared().arena.alloc_slice_copy(values) }
    }

    /// Of the token that is so far back from the next.
    #[cold]
    fn remark(&mut self, remark: Remark, back: usize) {
        let index = self.position() - back;
        self.shared().remarks.push((remark, index));
    }

    /// Reports an error that parsing can go on from.
    fn complain(&mut self, location: Location, message: String) {
        self.shared().errors.push(SyntaxError::new(location, message));
    }

    /// The message says what was expected.
    #[cold]
    fn fail<T>(&mut self, message: &str) -> Parsed<T> {
        let found = Some(self.ahead(0));
        let error = SyntaxError { found, ..SyntaxError::new(self.location(), message) };
        self.fail_with(error)
    }

    #[cold]
    fn fail_for_lack_of<T>(&mut self, kind: TokenKind, message: &str) -> Parsed<T> {
        let found = Some(self.ahead(0));
        let error = SyntaxError { found, expected: Some(kind), ..SyntaxError::new(self.location(), message) };
        self.fail_with(error)
    }

    #[cold]
    fn fail_with<T>(&mut self, error: SyntaxError) -> Parsed<T> {
        let position = self.position();
        self.shared().failure.get_or_insert((position, error));
        Err(EmptyErr::default())
    }

    #[cold]
    fn exceed_limit<T>(&mut self, message: String) -> Parsed<T> {
        let error = SyntaxError { is_fatal: true, ..SyntaxError::new(self.location(), message) };
        self.shared().errors.push(error);
        self.shared().failure = None;
        // Recovery then skips everything.
        let result = self.fail("");
        self.shared().failure.iter_mut().for_each(|failure| failure.0 = usize::MAX);
        result
    }

    /// A missing semicolon is supplied if what follows could well be the next statement.
    #[inline]
    fn semicolon(&mut self, context: &str) -> Parsed<()> {
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        self.missing_semicolon(context)
    }

    #[cold]
    fn missing_semicolon(&mut self, context: &str) -> Parsed<()> {
        let (next, message) = (self.ahead(0), format!("expected ';' {context}"));
        let may_follow = next.kind == TokenKind::Identifier || next.kind.is_keyword();
        if !(next.starts_line() && may_follow) && next.kind != TokenKind::RightBrace {
            return self.fail_for_lack_of(TokenKind::Semicolon, &message);
        }
        let missing = self.position().checked_sub(1).map(|previous| (TokenKind::Semicolon, self.tokens()[previous]));
        self.shared().errors.push(SyntaxError {
            missing,
            found: Some(next),
            ..SyntaxError::new(next.location, message)
        });
        Ok(())
    }

    #[inline]
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.shared().depth >= limits::on_this_stack(limits::NESTING) {
            return self.exceed_limit(format!(
                "nesting is deeper than the limit of {}",
                limits::on_this_stack(limits::NESTING)
            ));
        }
        self.shared().depth += 1;
        let result = rule(self);
        self.shared().depth -= 1;
        result
    }

    /// Counts one more operator above the operands that follow.
    #[inline]
    fn lengthen_chain(&mut self) -> Parsed<()> {
        self.shared().chain += 1;
        if self.shared().chain > limits::on_this_stack(limits::OPERATOR_CHAIN) {
            return self.exceed_limit(format!(
                "expression has more operators than the limit of {}",
                limits::on_this_stack(limits::OPERATOR_CHAIN)
            ));
        }
        Ok(())
    }

    #[inline]
    fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.shared().scopes.undo.len();
        let result = rule(self);
        self.shared().scopes.leave(mark);
        result
    }
}

impl<'s> Tokens<'s> for Input<'s, '_> {
    #[inline]
    fn position(&self) -> usize {
        *self.cursor().inner()
    }

    #[inline]
    fn tokens(&mut self) -> &'s [Token] {
        self.full_slice()
    }

    #[inline]
    fn shared(&mut self) -> &mut State<'s> {
        self.state()
    }

    #[inline]
    fn step(&mut self) {
        self.skip();
    }
}

/// Gives what `read` gives, the number of tokens that it has read, and the state.
#[inline]
pub fn run<'s, T>(
    tokens: &'s [Token],
    state: State<'s>,
    read: impl Fn(&mut Input<'s, '_>) -> T,
) -> (T, usize, State<'s>) {
    let (mut state, result) = (SimpleState(state), std::cell::Cell::new(None));
    // chumsky wants all input used, so the rule sets its result aside and stops the parse.
    let rule = custom(|input: &mut Input<'s, '_>| {
        result.set(Some((read(input), input.position())));
        Err::<(), _>(EmptyErr::default())
    });
    let _ = rule.parse_with_state(tokens, &mut state);
    let (value, length) = result.take().expect("the rule has run");
    (value, length, state.0)
}

/// Lifts a function to a parser.
#[inline]
pub fn rule<'s, T>(function: impl Fn(&mut Input<'s, '_>) -> Parsed<T> + Copy) -> impl Rule<'s, T> {
    custom(function)
}

/// A token that may be absent.
#[inline]
pub fn token<'s>(kind: TokenKind) -> impl Rule<'s, Token> {
    any().filter(move |token: &Token| token.kind == kind)
}

/// A token whose absence is a syntax error.
#[inline]
pub fn required<'s>(kind: TokenKind) -> impl Rule<'s, Location> {
    rule(move |input| input.require(kind))
}

pub fn name_of(token: Token) -> Name {
    Name { symbol: token.symbol, location: token.location }
}

#[inline]
pub fn identifier(input: &mut Input) -> Parsed<Name> {
    if input.kind() == TokenKind::Identifier { Ok(name_of(input.advance())) } else { input.fail("expected identifier") }
}

#[inline]
pub fn parenthesized<'s, T>(inner: impl Rule<'s, T>) -> impl Rule<'s, T> {
    inner.delimited_by(required(TokenKind::LeftParen), required(TokenKind::RightParen))
}

#[inline]
pub fn pair<'s, A, B>(first: impl Rule<'s, A>, second: impl Rule<'s, B>) -> impl Rule<'s, (A, B)> {
    first.then_ignore(required(TokenKind::Comma)).then(second)
}

/// One item or more, between commas.
#[inline]
pub fn comma_separated<'s, T: Copy + 's>(item: impl Rule<'s, T>) -> impl Rule<'s, &'s [T]> {
    let list = item.separated_by(token(TokenKind::Comma)).at_least(1).collect::<Vec<T>>();
    rule(move |input| {
        let items = input.parse(list)?;
        // The list backs off from an item that it cannot read, but in C that is an error.
        if input.shared().failure.is_some() { Err(EmptyErr::default()) } else { Ok(input.keep_all(&items)) }
    })
}
