//! The parser's warnings. The grammar notes what it sees, and here it is decided what the chosen standard lacks.

use crate::messages::span_of;
use sancc_options::Standard;
use sancc_preprocess::{Token, TokenKind, literal};
use sancc_source::{Context, Level, Location, Warning};

/// Each goes with a token.
#[derive(Clone, Copy)]
pub enum Remark {
    ColonDesignator,
    DeclarationAfterLabel,
    DeclarationInFor,
    DesignatorWithoutEquals,
    GenericOfType,
    LabelAtEnd,
    LastEnumeratorComma,
    /// It goes with the token before the gap.
    LastMemberSemicolon,
    RepeatedSpecifier,
    /// The first of two that act as one, as in `({`.
    SplitPair,
    StandardAttribute,
}

/// Those that need a look at every token.
const OF_TOKENS: [Warning; 6] = [
    Warning::C99Extensions,
    Warning::C11Extensions,
    Warning::C23PedanticExtensions,
    Warning::LanguageExtensionToken,
    Warning::LongLong,
    Warning::Pedantic,
];

/// `tokens` start with one external declaration, which has `length` of them.
#[inline]
pub fn report(remarks: &[(Remark, usize)], tokens: &[Token], length: usize, context: &mut Context) {
    let checks_tokens = OF_TOKENS.iter().any(|&warning| context.diagnostics.may_warn(warning));
    if checks_tokens || !remarks.is_empty() {
        let mut reporter = Reporter { tokens, context, excused: None, length };
        remarks.iter().for_each(|&(remark, index)| reporter.remark(remark, index));
        if checks_tokens {
            (0..length).for_each(|index| reporter.token(index));
        }
    }
}

struct Reporter<'r, 'a> {
    tokens: &'r [Token],
    length: usize,
    context: &'r mut Context<'a>,
    /// For each token, whether an `__extension__` covers it. Made on demand.
    excused: Option<Vec<bool>>,
}

impl Reporter<'_, '_> {
    fn is_excused(&mut self, index: usize) -> bool {
        use TokenKind::*;
        // How deep in brackets this is, counted from an `__extension__` whose declaration or operand has not ended.
        let mut depth: Option<u32> = None;
        let step = |token: &Token| {
            depth = match (token.kind, depth) {
                (Extension, None) => Some(0),
                (LeftParen | LeftBracket | LeftBrace, Some(depth)) => Some(depth + 1),
                (RightParen | RightBracket | RightBrace, Some(depth)) => depth.checked_sub(1),
                (Semicolon, Some(0)) => None,
                _ => depth,
            };
            depth.is_some()
        };
        let tokens = &self.tokens[..self.length];
        self.excused.get_or_insert_with(|| tokens.iter().map(step).collect()).get(index) == Some(&true)
    }

    /// Says whether it was shown.
    fn warn(&mut self, warning: Warning, index: usize, message: &str) -> bool {
        let location = self.tokens[index].location;
        let is_shown =
            self.context.warns(warning, location) && !(warning.level() == Level::Off && self.is_excused(index));
        if is_shown {
            self.context.warn(warning, location, message);
        }
        is_shown
    }

    fn remark(&mut self, remark: Remark, index: usize) {
        use Remark::*;
        let (token, standard) = (self.tokens[index], self.context.standard);
        let (warning, message) = match remark {
            DeclarationInFor | LastEnumeratorComma if standard >= Standard::C99 => return,
            DeclarationAfterLabel | LabelAtEnd | StandardAttribute if standard >= Standard::C23 => {
                return;
            }
            SplitPair if self.origin(token.location) == self.origin(self.tokens[index + 1].location) => return,
            ColonDesignator => (Warning::GnuOldDesignator, "'name:' is GNU's old form of '.name ='"),
            DeclarationAfterLabel => (Warning::C23Extensions, "a declaration after a label is a C23 extension"),
            DeclarationInFor => (Warning::GccCompat, "gcc takes no declaration in a 'for' before C99"),
            DesignatorWithoutEquals => (Warning::GnuOldDesignator, "a designator without '=' is a GNU extension"),
            GenericOfType => (Warning::C2yExtensions, "a type as the first operand of '_Generic' is a C2y extension"),
            LabelAtEnd => (Warning::C23Extensions, "a label at the end of a block is a C23 extension"),
            LastEnumeratorComma => (Warning::C99Extensions, "a comma after the last enumerator is a C99 extension"),
            LastMemberSemicolon => (Warning::UnnamedExtension, "the last member lacks its ';'"),
            RepeatedSpecifier => (Warning::DuplicateDeclSpecifier, "this specifier is repeated"),
            SplitPair => {
                (Warning::CompoundTokenSplitByMacro, "this bracket and the next act as one, but a macro parts them")
            }
            StandardAttribute => (Warning::C23PedanticExtensions, "attributes in '[[ ]]' are a C23 extension"),
        };
        if !self.warn(warning, index, message) || token.location.is_in_macro() {
            return;
        }
        let span = span_of(token, self.context);
        match remark {
            ColonDesignator => {
                self.context.fix(&[(span.before(), "."), (span_of(self.tokens[index + 1], self.context), " =")])
            }
            DeclarationAfterLabel | LabelAtEnd => self.context.fix(&[(span.before(), "; ")]),
            DesignatorWithoutEquals => self.context.fix(&[(span.before(), "= ")]),
            LastEnumeratorComma | RepeatedSpecifier => self.context.fix(&[(span, "")]),
            LastMemberSemicolon => self.context.fix(&[(span.after(), ";")]),
            _ => {}
        }
    }

    /// The call of a macro whose body holds the token, and whether it has been an argument since.
    fn origin(&self, location: Location) -> (Option<Location>, bool) {
        (self.context.sources.expansion_step(location).map(|step| step.call), location.is_argument())
    }

    fn token(&mut self, index: usize) {
        use TokenKind::*;
        let (token, standard) = (self.tokens[index], self.context.standard);
        let spelling = || self.context.names.bytes(token.symbol);
        let (warning, message) = match token.kind {
            Number | Character | String => match literal::extension(spelling(), token.kind == Number, standard) {
                Some(found) => found,
                None => return,
            },
            Alignof if spelling() == b"_Alignof" && standard < Standard::C11 => {
                (Warning::C11Extensions, "'_Alignof' is a C11 extension")
            }
            ThreadLocal if spelling() == b"__thread" && matches!(self.tokens[index + 1].kind, Static | Extern) => {
                (Warning::Pedantic, "gcc wants '__thread' after the storage class")
            }
            Asm | Typeof | Inline if !token.location.is_in_macro() => match (spelling(), standard) {
                (b"asm", _) | (b"inline", Standard::C89) => {
                    (Warning::LanguageExtensionToken, "this keyword is an extension")
                }
                (b"typeof", _) if standard < Standard::C23 => {
                    (Warning::LanguageExtensionToken, "this keyword is an extension")
                }
                _ => return,
            },
            _ => return,
        };
        self.warn(warning, index, message);
    }
}
