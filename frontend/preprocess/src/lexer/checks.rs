//! Warnings about a file's characters and comments.
//!
//! What needs a search of its own is listed when the file is entered, and reported once the lexer has passed it, since
//! only then is it known whether it was in a comment or a skipped group.

use super::Lexer;
use sancc_source::{Context, Text, Warning};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Oddity {
    Trigraph,
    IgnoredTrigraph,
    /// Blanks stand between a backslash and the end of its line.
    LooseSplice,
    /// A splice stands between `*` and `/`.
    SplitCommentEnd,
    Null,
    NoFinalNewline,
}

/// Those that look like a punctuator, apart from the full-width forms.
const LOOKALIKES: [(char, char); 11] = [
    ('\u{1c3}', '!'),
    ('\u{37e}', ';'),
    ('\u{2212}', '-'),
    ('\u{2215}', '/'),
    ('\u{2216}', '\\'),
    ('\u{2217}', '*'),
    ('\u{2223}', '|'),
    ('\u{2227}', '^'),
    ('\u{2236}', ':'),
    ('\u{223c}', '~'),
    ('\u{a789}', ':'),
];

fn oddities(text: &Text) -> Vec<(u32, Oddity)> {
    let (bytes, mut found) = (text.bytes, Vec::new());
    found.extend(text.trigraphs.iter().map(|&offset| (offset, Oddity::Trigraph)));
    // A splice's own offset belongs to the next line.
    found.extend(text.loose_splices.iter().map(|&offset| (offset.saturating_sub(1), Oddity::LooseSplice)));
    let stars = text.splices().iter().filter_map(|splice| splice.checked_sub(1));
    found.extend(
        stars.filter(|&star| bytes[star as usize..].starts_with(b"*/")).map(|star| (star, Oddity::SplitCommentEnd)),
    );
    for offset in memchr::memchr2_iter(b'?', 0, bytes) {
        match bytes[offset..] {
            [0, ..] => found.push((offset as u32, Oddity::Null)),
            [_, b'?', last, ..] if b"=(/)'<!>-".contains(&last) => found.push((offset as u32, Oddity::IgnoredTrigraph)),
            _ => {}
        }
    }
    if bytes.last().is_some_and(|&last| last != b'\n') && text.splices().last() != Some(&(bytes.len() as u32)) {
        found.push((bytes.len() as u32, Oddity::NoFinalNewline));
    }
    found.sort();
    found
}

impl<'a> Lexer<'a> {
    /// Turns the warnings on for a file.
    pub fn check(&mut self, text: &Text, context: &Context<'a>) {
        self.is_checked = true;
        self.oddities = context.arena.alloc_slice_copy(&oddities(text));
    }

    /// The lexer may read ahead in a copy, and so come to a place twice.
    #[cold]
    pub(super) fn warn(&self, warning: Warning, position: usize, message: &str, context: &mut Context) {
        if self.is_checked && context.diagnostics.may_warn(warning) {
            context.warn_once(warning, self.start.advanced(position as u32), message);
        }
    }

    /// Reports the oddities so far, unless the text is being skipped.
    #[inline]
    pub fn report_oddities(&mut self, context: &mut Context) {
        if !self.oddities.is_empty() {
            self.pass_oddities(
                self.position + usize::from(self.is_exhausted()),
                |_, oddity| oddity != Oddity::SplitCommentEnd,
                context,
            );
        }
    }

    fn pass_oddities(&mut self, end: usize, counts: impl Fn(usize, Oddity) -> bool, context: &mut Context) {
        while let [(offset, oddity), rest @ ..] = self.oddities
            && (*offset as usize) < end
        {
            self.oddities = rest;
            let (warning, message) = match oddity {
                _ if !counts(*offset as usize, *oddity) => continue,
                Oddity::Trigraph => (Warning::Trigraphs, "a trigraph is replaced here"),
                Oddity::IgnoredTrigraph => (Warning::Trigraphs, "this trigraph is left as it is"),
                Oddity::LooseSplice => {
                    (Warning::BackslashNewlineEscape, "blanks follow the backslash that continues this line")
                }
                Oddity::SplitCommentEnd => {
                    (Warning::CommentEndSplice, "a backslash parts the '*/' that ends this comment")
                }
                Oddity::Null => (Warning::NullCharacter, "the file has a null character here"),
                Oddity::NoFinalNewline => (Warning::NewlineAtEndExtension, "the file does not end in a newline"),
            };
            self.warn(warning, *offset as usize, message, context);
        }
    }

    #[inline]
    pub(super) fn check_comment(&mut self, comment: Range<usize>, context: &mut Context) {
        let is_block = self.text[comment.start + 1] == b'*';
        let may_warn = |warning: Warning| context.diagnostics.may_warn(warning);
        if !self.oddities.is_empty()
            || may_warn(Warning::InvalidUtf8)
            || may_warn(Warning::MultiLineComment)
            || !(is_block || self.dialect.line_comments)
        {
            self.examine_comment(comment, is_block, context);
        }
    }

    #[inline(never)]
    fn examine_comment(&mut self, comment: Range<usize>, is_block: bool, context: &mut Context) {
        let text = self.text;
        let counts = |offset: usize, oddity: Oddity| match oddity {
            Oddity::SplitCommentEnd => is_block && offset + 2 == comment.end,
            _ if offset < comment.start => true,
            Oddity::LooseSplice => !is_block,
            _ => false,
        };
        self.pass_oddities(comment.end, counts, context);
        if !self.is_checked {
            return;
        }
        if context.diagnostics.may_warn(Warning::InvalidUtf8) {
            let mut position = comment.start;
            for chunk in text[comment.clone()].utf8_chunks() {
                if !chunk.invalid().is_empty() && (position == comment.start || !chunk.valid().is_empty()) {
                    self.warn(
                        Warning::InvalidUtf8,
                        position + chunk.valid().len(),
                        "this comment is not valid UTF-8",
                        context,
                    );
                }
                position += chunk.valid().len() + chunk.invalid().len();
            }
        }
        if is_block {
            return;
        }
        if !self.dialect.line_comments && !std::mem::replace(&mut self.has_line_comment, true) {
            self.warn(Warning::LineCommentExtension, comment.start, "'//' comments are a C99 extension", context);
        }
        let file = context.sources.file(self.start).text.clone();
        let later = &file.splices()[file.splices().partition_point(|&splice| splice as usize <= comment.start + 1)..];
        for splice in later.iter().map(|&splice| splice as usize).take_while(|&splice| splice <= comment.end) {
            // No code is lost if the next line is a comment anyway.
            let next = &text[splice..];
            if !next.trim_ascii_start().starts_with(b"//") && !next.iter().take(2).any(|&byte| byte == b'/') {
                self.warn(Warning::MultiLineComment, splice - 1, "a backslash continues this '//' comment", context);
            }
        }
    }

    /// Of a character beyond the basic set in an identifier.
    pub(super) fn check_letter(&self, character: char, is_mathematical: bool, context: &mut Context) {
        let code = u32::from(character);
        let full_width =
            u8::try_from(code.wrapping_sub(0xfee0)).ok().filter(|byte| b"!#$%&()*+,-./:;<=>?@[\\]^{|}~".contains(byte));
        let lookalike =
            LOOKALIKES.iter().find(|pair| pair.0 == character).map(|pair| pair.1).or(full_width.map(char::from));
        let (warning, message) = match (character, lookalike) {
            ('$', _) => (Warning::DollarInIdentifierExtension, "'$' in an identifier is an extension".into()),
            _ if is_mathematical => {
                (Warning::MathematicalNotation, format!("<U+{code:04X}> in an identifier is an extension"))
            }
            _ if self.text[self.position] == b'\\' => return,
            (_, Some(symbol)) => (
                Warning::UnicodeHomoglyph,
                format!("<U+{code:04X}> is part of an identifier, though it looks like '{symbol}'"),
            ),
            ('\u{200c}' | '\u{200d}', _) => {
                (Warning::UnicodeZeroWidth, format!("this identifier holds the invisible <U+{code:04X}>"))
            }
            _ => return,
        };
        self.warn(warning, self.position, &message, context);
    }

    /// Elsewhere such a token reaches the parser, and is an error.
    #[cold]
    pub(super) fn check_bad_token(&self, warning: Warning, message: &str, context: &mut Context) {
        let is_c = !self.dialect.assembly && !self.dialect.traditional;
        if is_c && (self.in_macro_body || (self.dialect.is_printed && !self.in_directive)) {
            self.warn(warning, self.position, message, context);
        }
    }
}
