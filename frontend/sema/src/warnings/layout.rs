//! Statements whose layout suggests another structure than they have.

use super::Written;
use crate::Sema;
use crate::spans::first_token;
use sancc_parse::syntax::{Block, Statement, StatementKind as Syntax};
use sancc_preprocess::TokenKind;
use sancc_source::{Location, Warning};

const TAB_WIDTH: u32 = 8;

/// The token of the keyword before a condition.
fn keyword_before(condition: &Written) -> u32 {
    first_token(condition) - 2
}

/// The body that a statement ends with, and the token of the keyword that it hangs on.
fn last_body<'s>(statement: &Statement<'s>) -> Option<(&'s Statement<'s>, u32)> {
    Some(match statement.kind {
        Syntax::While(branch) => (&branch.body, statement.position),
        Syntax::For(parts) => (&parts.body, statement.position),
        Syntax::If(_, Some(otherwise)) => (otherwise, otherwise.position - 1),
        Syntax::If([only], None) => (&only.body, statement.position),
        Syntax::If([.., last], None) => (&last.body, keyword_before(&last.condition) - 1),
        _ => return None,
    })
}

/// The `else` that a statement ends with, outside any braces.
fn trailing_else(mut statement: &Statement) -> Option<u32> {
    loop {
        statement = match statement.kind {
            Syntax::If([_], Some(otherwise)) => return Some(otherwise.position - 1),
            Syntax::If([_, second, ..], _) => return Some(keyword_before(&second.condition) - 1),
            Syntax::While(branch) | Syntax::Switch(branch) => &branch.body,
            Syntax::For(parts) => &parts.body,
            _ => return None,
        }
    }
}

impl Sema<'_, '_> {
    fn token_place(&self, position: u32) -> Location {
        self.tokens[position as usize].location
    }

    fn line_of(&self, location: Location) -> u32 {
        self.context.sources.position(location).line
    }

    /// The column as an editor shows it.
    fn indentation(&self, location: Location) -> u32 {
        let sources = &self.context.sources;
        let before = sources.line_text(location).iter().take(sources.position(location).column as usize - 1);
        before
            .fold(0, |column, &byte| if byte == b'\t' { (column + 1).next_multiple_of(TAB_WIDTH) } else { column + 1 })
    }

    /// The source from the end of one token to the start of another, if both are in one file and outside macros.
    fn text_between(&self, first: u32, second: u32) -> Option<&[u8]> {
        let (sources, [start, end]) = (&self.context.sources, [first, second].map(|it| self.token_place(it)));
        let file = Some(sources.file(start))
            .filter(|file| !start.is_in_macro() && !end.is_in_macro() && file.start == sources.file(end).start)?;
        let length = self.tokens[first as usize].spelling(&self.context.names).len();
        file.text.bytes.get(start.distance_from(file.start) as usize + length..end.distance_from(file.start) as usize)
    }

    /// Whether a body is a `;` right after its `)`, with not even a macro that expands to nothing in between.
    fn is_stray_semicolon(&self, body: &Statement) -> bool {
        let is_blank = |text: &[u8]| {
            !text.contains(&b'\n') && (text.trim_ascii().is_empty() || text.trim_ascii().starts_with(b"/*"))
        };
        matches!(body.kind, Syntax::Empty([]))
            && self.text_between(body.position - 1, body.position).is_some_and(is_blank)
    }

    /// As in `FOR_EACH(item);`.
    fn follows_loop_macro(&self, body: &Statement) -> bool {
        let close = self.token_place(body.position - 1);
        matches!(body.kind, Syntax::Empty([]))
            && close.is_in_macro_body()
            && !body.location.is_in_macro()
            && self.line_of(close) == self.line_of(body.location)
    }

    fn flag_empty_body(&mut self, keyword: u32, body: &Statement) {
        let text = format!("this ';' is the whole body of the '{}'", self.spelling_at(keyword));
        if self.flag(Warning::EmptyBody, body.location, &[], text) {
            self.add_note(body.location, "on a line of its own, it draws no warning");
        }
    }

    /// For an `if` or a `switch`.
    #[inline]
    pub(crate) fn check_branch_layout(&mut self, statement: &Statement) {
        let branch = match statement.kind {
            Syntax::If([.., last], None) | Syntax::Switch(last) => last,
            _ => return,
        };
        if matches!(branch.body.kind, Syntax::Block(_) | Syntax::Expression(_) | Syntax::Return(_))
            || !self.is_inspected()
        {
            return;
        }
        if self.is_stray_semicolon(&branch.body) {
            self.flag_empty_body(keyword_before(&branch.condition), &branch.body);
        } else if let Some(keyword) = trailing_else(&branch.body).filter(|_| matches!(statement.kind, Syntax::If(..))) {
            self.flag(
                Warning::DanglingElse,
                self.token_place(keyword),
                &[],
                "this 'else' belongs to the inner 'if'; braces would show that",
            );
        }
    }

    /// For a statement of a block, and the one after it.
    #[inline]
    pub(crate) fn check_neighbours(&mut self, statement: &Statement, next: &Statement) {
        if matches!(statement.kind, Syntax::Empty([]) | Syntax::Block(Block { statements: [], .. }))
            && self.may_warn(Warning::ImplicitFallthrough)
        {
            self.inspection.after_empty_statements.insert(next.location);
        }
        if last_body(statement).is_some_and(|(body, _)| !matches!(body.kind, Syntax::Block(_))) && self.is_inspected() {
            self.check_unbraced(statement, next);
        }
    }

    fn check_unbraced(&mut self, mut statement: &Statement, next: &Statement) {
        if let (Syntax::While(_) | Syntax::For(_), Some((body, keyword))) = (statement.kind, last_body(statement))
            && (self.is_stray_semicolon(body) || self.follows_loop_macro(body))
        {
            let column = |it: &Statement| self.context.sources.position(it.location).column;
            if matches!(next.kind, Syntax::Block(_)) || column(next) > column(statement) {
                self.flag_empty_body(keyword, body);
            }
        }
        if !self.may_warn(Warning::MisleadingIndentation) || matches!(next.kind, Syntax::Empty([]) | Syntax::Label(..))
        {
            return;
        }
        while let Some((body, keyword)) =
            last_body(statement).filter(|(body, _)| !matches!(body.kind, Syntax::Block(_)))
        {
            if self.seems_governed(keyword, body, next) {
                let text = format!(
                    "misleading indentation: this statement is not part of the '{}'",
                    self.spelling_at(keyword)
                );
                if self.flag(Warning::MisleadingIndentation, next.location, &[], text) {
                    self.add_note(self.token_place(keyword), "which is here");
                }
                return;
            }
            statement = body;
        }
    }

    fn seems_governed(&self, keyword: u32, body: &Statement, next: &Statement) -> bool {
        let Some(between) =
            self.text_between(body.position, next.position).filter(|_| !self.token_place(keyword).is_in_macro())
        else {
            return false;
        };
        let [own, inner, following] =
            [self.token_place(keyword), body.location, next.location].map(|it| self.indentation(it));
        let shares_line = !self.tokens[next.position as usize].starts_line()
            && self.line_of(self.token_place(next.position - 1)) == self.line_of(next.location);
        let has_directive =
            || between.split(|&byte| byte == b'\n').skip(1).any(|line| line.trim_ascii_start().starts_with(b"#"));
        ((inner > own && inner == following) || shares_line)
            && self.tokens[next.position as usize].kind != TokenKind::Semicolon
            && self.line_of(self.token_place(keyword)) != self.line_of(next.location)
            && !has_directive()
    }
}
