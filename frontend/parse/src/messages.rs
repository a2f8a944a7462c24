//! What the parser has to say. It knows no spellings, so messages wait for the context.

use sancc_preprocess::{Token, TokenKind};
use sancc_source::{Context, Location, Span};

#[derive(Clone, Default)]
pub struct SyntaxError {
    pub message: String,
    pub location: Location,
    /// The token that stands where the message says that something else was expected.
    pub found: Option<Token>,
    /// The punctuator that the grammar wanted.
    pub expected: Option<TokenKind>,
    /// A punctuator whose insertion mends the mistake, and the token that it should follow.
    pub missing: Option<(TokenKind, Token)>,
    /// The bracket that is not closed.
    pub opener: Option<Token>,
    pub is_fatal: bool,
}

pub fn span_of(token: Token, context: &Context) -> Span {
    context.span(token.location, token.location, token.spelling(&context.names).len())
}

impl SyntaxError {
    pub fn new(location: Location, message: impl Into<String>) -> Self {
        Self { message: message.into(), location, ..Self::default() }
    }

    #[cold]
    pub fn report(mut self, context: &mut Context) {
        if self.is_fatal {
            return context.fatal(self.location, self.message);
        }
        let gap = self.missing.map(|(kind, previous)| (kind, previous, span_of(previous, context).after()));
        match (gap, self.found) {
            (Some((_, previous, gap)), _) => {
                self.location = if previous.location.is_in_macro() { previous.location } else { gap.start }
            }
            (None, Some(Token { kind: TokenKind::End, .. })) => self.message += " at the end of the file",
            (None, Some(Token { kind: TokenKind::Numbers, .. }) | None) => {}
            (None, Some(found)) => {
                let spelling: String =
                    String::from_utf8_lossy(found.spelling(&context.names)).chars().take(40).collect();
                self.message += &format!(" before '{spelling}'");
            }
        }
        // What is left of a mistake, such as a macro's call with a parenthesis too many, is no new one.
        if self.found.is_some() && context.has_error_in_line(self.location) {
            return;
        }
        context.error(self.location, self.message);
        // After a macro's argument, the text would become part of that.
        if let Some((kind, previous, gap)) = gap
            && !previous.location.is_in_macro()
        {
            context.fix(&[(gap, kind.spelling())]);
        }
        if let Some(opener) = self.opener {
            context.note(opener.location, format!("to match this '{}'", opener.kind.spelling()));
        }
    }
}
