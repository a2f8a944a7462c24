//! Passes over the prototypes in system headers that the file never mentions again, which is most of what a small file has.
//!
//! Only those of a plain form are passed over, and only once they are seen to be right, so no error is lost. Any other goes
//! to the parser.

use crate::scope::{Entity, Namespace};
use crate::{Sema, Type, TypeKind};
use sancc_preprocess::{PragmaKind, Token, TokenKind, TokenStream};
use sancc_source::{Names, Symbol};
use smallvec::SmallVec;

/// Attributes that suit any function, and have no arguments.
const PLAIN_ATTRIBUTES: [&[u8]; 7] =
    [b"__nothrow__", b"__leaf__", b"__const__", b"__pure__", b"__malloc__", b"__warn_unused_result__", b"__noreturn__"];

/// How often each name occurs, counted up to 255.
pub(crate) struct Mentions(Vec<u8>);

impl Mentions {
    /// Gives nothing if a pragma may name a function, or give it attributes.
    pub fn count(stream: &TokenStream, names: &Names) -> Option<Self> {
        let concerns_functions = |kind: PragmaKind| {
            matches!(
                kind,
                PragmaKind::Weak { .. } | PragmaKind::Rename { .. } | PragmaKind::Unused(_) | PragmaKind::Attributes(_)
            )
        };
        if stream.pragmas.iter().any(|pragma| concerns_functions(pragma.kind)) {
            return None;
        }
        let mut counts = vec![0u8; names.count()];
        for token in stream.tokens.iter().filter(|token| token.kind == TokenKind::Identifier) {
            let count = &mut counts[token.symbol.index()];
            *count = count.saturating_add(1);
        }
        Some(Self(counts))
    }
}

/// As much of a type as decides where it may stand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Void,
    /// A function or an array, or a type that may be one.
    Derived,
    Other,
}

struct Reader<'r, 's, 'a> {
    sema: &'r Sema<'s, 'a>,
    /// They end with `End`, which nothing takes.
    rest: &'r [Token],
}

impl Sema<'_, '_> {
    /// The length in tokens of the declaration at this position, if it can be passed over.
    #[inline]
    pub(crate) fn pass_over_prototype(&mut self, position: u32, mentions: &Mentions) -> Option<u32> {
        let tokens = &self.tokens[position as usize..];
        let is_system = |token: Token| self.context.sources.is_in_system_header(token.location);
        if !matches!(tokens[0].kind, TokenKind::Extern | TokenKind::Extension) || !is_system(tokens[0]) {
            return None;
        }
        let mut reader = Reader { sema: self, rest: tokens };
        let name = reader.prototype(mentions)?;
        let length = tokens.len() - reader.rest.len();
        if !is_system(tokens[length - 1]) {
            return None;
        }
        self.scopes.passed_over.push(name);
        Some(length as u32)
    }
}

impl Reader<'_, '_, '_> {
    #[inline]
    fn take(&mut self, kind: TokenKind) -> Option<Symbol> {
        let (first, rest) = self.rest.split_first().filter(|(first, _)| first.kind == kind)?;
        self.rest = rest;
        Some(first.symbol)
    }

    fn meaning(&self, name: Symbol) -> Entity {
        self.sema.scopes.find(Namespace::Ordinary, name).entity
    }

    fn prototype(&mut self, mentions: &Mentions) -> Option<Symbol> {
        self.take(TokenKind::Extension);
        self.take(TokenKind::Extern)?;
        self.ty().filter(|&shape| shape != Shape::Derived)?;
        let name = self.take(TokenKind::Identifier).filter(|name| mentions.0[name.index()] == 1)?;
        if self.meaning(name) != Entity::None || self.sema.context.names.bytes(name).starts_with(b"__builtin_") {
            return None;
        }
        self.take(TokenKind::LeftParen)?;
        let count = self.parameters()?;
        while self.take(TokenKind::Attribute).is_some() {
            self.attributes(count)?;
        }
        self.take(TokenKind::Semicolon).map(|_| name)
    }

    /// Up to the closing parenthesis. Gives their count.
    fn parameters(&mut self) -> Option<usize> {
        if let [Token { kind: TokenKind::Void, .. }, Token { kind: TokenKind::RightParen, .. }, rest @ ..] = self.rest {
            self.rest = rest;
            return Some(0);
        }
        let mut names = SmallVec::<[Symbol; 8]>::new();
        loop {
            self.ty().filter(|&shape| shape != Shape::Void)?;
            let name = self.take(TokenKind::Identifier).unwrap_or_default();
            if !name.is_empty() && (names.contains(&name) || matches!(self.meaning(name), Entity::Type(_))) {
                return None;
            }
            names.push(name);
            if self.take(TokenKind::Comma).is_none() || self.take(TokenKind::Ellipsis).is_some() || names.len() == 9 {
                return self.take(TokenKind::RightParen).map(|_| names.len());
            }
        }
    }

    /// Specifiers in their usual order, and pointers.
    fn ty(&mut self) -> Option<Shape> {
        self.take(TokenKind::Const);
        let mut shape = self.base_type()?;
        while self.take(TokenKind::Star).is_some() {
            self.take(TokenKind::Const);
            if shape != Shape::Derived {
                self.take(TokenKind::Restrict);
            }
            shape = Shape::Other;
        }
        Some(shape)
    }

    fn base_type(&mut self) -> Option<Shape> {
        use TokenKind::{Char, Double, Float, Identifier, Int, Long, Short, Signed, Struct, Unsigned, Void};
        let (types, start) = (&self.sema.unit.types, self.rest.len());
        let named = |namespace: Namespace, name: Symbol| -> Option<Type> {
            let binding = self.sema.scopes.find(namespace, name);
            let Entity::Type(ty) = binding.entity else { return None };
            (self.sema.discouraged.is_empty() || !self.sema.discouraged.contains_key(&binding.location)).then_some(ty)
        };
        match self.rest {
            [Token { kind: Identifier, symbol, .. }, rest @ ..] => {
                let shape = match types.kind(named(Namespace::Ordinary, *symbol)?) {
                    TypeKind::Void => Shape::Void,
                    TypeKind::Array(..) | TypeKind::Function(_) => Shape::Derived,
                    TypeKind::Integer(_) | TypeKind::Pointer(_) | TypeKind::Record(_) | TypeKind::Enum(_) => {
                        Shape::Other
                    }
                    _ => return None,
                };
                self.rest = rest;
                return Some(shape);
            }
            [Token { kind: Struct, .. }, Token { kind: Identifier, symbol, .. }, rest @ ..] => {
                types.record(named(Namespace::Tag, *symbol)?).filter(|record| !record.is_union)?;
                self.rest = rest;
                return Some(Shape::Other);
            }
            [Token { kind: Void, .. }, rest @ ..] => {
                self.rest = rest;
                return Some(Shape::Void);
            }
            [Token { kind: Float | Double, .. }, rest @ ..]
            | [Token { kind: Long, .. }, Token { kind: Double, .. }, rest @ ..] => {
                self.rest = rest;
                return Some(Shape::Other);
            }
            _ => {}
        }
        self.take(Unsigned).or_else(|| self.take(Signed));
        if self.take(Char).is_none() {
            self.take(Short).or_else(|| self.take(Long).and_then(|_| self.take(Long)));
            self.take(Int);
        }
        (self.rest.len() < start).then_some(Shape::Other)
    }

    /// What follows `__attribute__`, for a function with so many parameters.
    fn attributes(&mut self, count: usize) -> Option<()> {
        let names = &self.sema.context.names;
        self.take(TokenKind::LeftParen)?;
        self.take(TokenKind::LeftParen)?;
        loop {
            let name = names.bytes(self.take(TokenKind::Identifier).or_else(|| self.take(TokenKind::Const))?);
            if name == b"__nonnull__" {
                self.take(TokenKind::LeftParen)?;
                loop {
                    let position = names.bytes(self.take(TokenKind::Number)?);
                    matches!(position, [digit @ b'1'..=b'9'] if usize::from(digit - b'0') <= count).then_some(())?;
                    if self.take(TokenKind::Comma).is_none() {
                        break;
                    }
                }
                self.take(TokenKind::RightParen)?;
            } else if !PLAIN_ATTRIBUTES.contains(&name) {
                return None;
            }
            if self.take(TokenKind::Comma).is_none() {
                self.take(TokenKind::RightParen)?;
                return self.take(TokenKind::RightParen).map(drop);
            }
        }
    }
}
