//! `-pedantic` for the keywords of declarations that the chosen standard lacks. The syntax tree keeps neither their
//! places nor their spellings, so this reads the tokens.

use crate::Sema;
use sancc_options::Standard;
use sancc_preprocess::TokenKind;
use sancc_source::Warning;
use std::ops::Range;

const WARNINGS: [Warning; 5] = [
    Warning::C99Extensions,
    Warning::C11Extensions,
    Warning::GnuAutoType,
    Warning::BitIntExtension,
    Warning::NullabilityExtension,
];

impl Sema<'_, '_> {
    /// For the tokens of one external declaration.
    #[inline]
    pub(crate) fn check_keywords(&mut self, tokens: Range<u32>) {
        if WARNINGS.iter().any(|&warning| self.context.diagnostics.may_warn(warning)) {
            self.report_keywords(tokens);
        }
    }

    #[cold]
    fn report_keywords(&mut self, tokens: Range<u32>) {
        use TokenKind::*;
        // How deep in brackets this is, counted from an `__extension__` whose declaration or operand has not ended.
        let mut excused: Option<u32> = None;
        for &token in &self.tokens[tokens.start as usize..tokens.end as usize] {
            let (location, spelling) = (token.location, self.context.names.bytes(token.symbol));
            match (token.kind, excused) {
                (Extension, None) => excused = Some(0),
                (LeftParen | LeftBracket | LeftBrace, Some(depth)) => excused = Some(depth + 1),
                (RightParen | RightBracket | RightBrace, Some(depth)) => excused = depth.checked_sub(1),
                (Semicolon, Some(0)) => excused = None,
                (_, Some(_)) => {}
                (Bool | Complex, _) if matches!(spelling, b"_Bool" | b"_Complex" | b"__complex" | b"__complex__") => {
                    self.feature_of(Standard::C99, location, &format!("'{}'", token.kind.spelling()))
                }
                (Alignas | Atomic | Noreturn | ThreadLocal, _) if spelling == token.kind.spelling().as_bytes() => {
                    self.feature_of(Standard::C11, location, &format!("'{}'", token.kind.spelling()))
                }
                (AutoType, _) => self.extension(Warning::GnuAutoType, location, "'__auto_type' is a GNU extension"),
                (BitInt, _) if !self.is_at_least(Standard::C23) => {
                    self.extension(Warning::BitIntExtension, location, "'_BitInt' is an extension before C23")
                }
                (Nonnull | Nullability, _) if spelling.starts_with(b"_N") => {
                    self.extension(Warning::NullabilityExtension, location, "nullability is an extension")
                }
                _ => {}
            }
        }
    }
}
