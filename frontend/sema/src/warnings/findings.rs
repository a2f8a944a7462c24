//! Warnings that have been found, and wait for the end of their declaration.

use super::Written;
use crate::Sema;
use rustc_hash::FxHashSet;
use sancc_source::{Location, Span, Warning};
use std::fmt::Display;

#[derive(Default)]
struct Message {
    location: Location,
    text: String,
    ranges: Vec<(Span, String)>,
    fix: Vec<(Span, String)>,
}

pub(super) struct Finding {
    warning: Warning,
    /// The token whose pragmas count. The message may point into it, or just past it.
    token: Location,
    /// The full expression that must be able to run, if the warning is about what happens then.
    pub needs: Option<Location>,
    /// The warning's own, then its notes.
    messages: Vec<Message>,
}

/// Whether code that never runs is spared the warning.
fn is_about_running(warning: Warning) -> bool {
    use Warning::*;
    matches!(
        warning,
        ArrayBounds
            | ArrayBoundsPointerArithmetic
            | BoolConversion
            | BuiltinMemcpyChkSize
            | ConstantConversion
            | DivisionByZero
            | FormatOverflow
            | FormatOverflowNonKprintf
            | FormatTruncation
            | FormatTruncationNonKprintf
            | FortifySource
            | ImplicitConstIntFloatConversion
            | Nonnull
            | NullDereference
            | NullPointerSubtraction
            | ShiftCountNegative
            | ShiftCountOverflow
            | ShiftNegativeValue
            | Shorten64To32
            | SignCompare
            | SizeofPointerMemaccess
            | TautologicalConstantOutOfRangeCompare
            | Unsequenced
    )
}

impl Sema<'_, '_> {
    /// Underlines the operands. Says whether the warning was taken, so that notes and a fix may follow.
    #[inline]
    pub(super) fn flag(
        &mut self,
        warning: Warning,
        location: Location,
        operands: &[&Written],
        text: impl Display,
    ) -> bool {
        self.may_warn(warning) && self.add_finding(warning, location, operands, false, &text)
    }

    /// The same, and labels the operands with their types.
    #[inline]
    pub(super) fn flag_types(
        &mut self,
        warning: Warning,
        location: Location,
        operands: &[&Written],
        text: impl Display,
    ) -> bool {
        self.may_warn(warning) && self.add_finding(warning, location, operands, true, &text)
    }

    #[cold]
    fn add_finding(
        &mut self,
        warning: Warning,
        location: Location,
        operands: &[&Written],
        has_labels: bool,
        text: &dyn Display,
    ) -> bool {
        let follows_error = self.shows_error_type.take();
        if follows_error || (is_about_running(warning) && self.never_runs()) || !self.context.warns(warning, location) {
            return false;
        }
        let label = |operand: &Written| match has_labels {
            true => self.unit.types.spell(self.type_of_operand(operand), &self.context.names),
            false => String::new(),
        };
        let ranges = operands
            .iter()
            .filter(|operand| self.has_tokens(operand))
            .map(|operand| (self.span(operand), label(operand)))
            .collect();
        let messages = vec![Message { location, text: text.to_string(), ranges, fix: Vec::new() }];
        let needs = is_about_running(warning).then_some(self.inspection.anchor);
        self.inspection.findings.push(Finding { warning, token: location, needs, messages });
        true
    }

    /// For a warning about an operand's value, which a built-in macro such as `NULL` or `va_arg` does not excuse.
    pub(super) fn outside_built_in_macro(&self, location: Location) -> Location {
        let sources = &self.context.sources;
        if sources.is_in_built_in_macro(location) { sources.file_location(location) } else { location }
    }

    pub(super) fn never_runs(&self) -> bool {
        self.unevaluated > 0 || self.inspection.skipped > 0
    }

    /// Spares code that never runs the last finding.
    pub(super) fn only_if_it_runs(&mut self) {
        if self.never_runs() {
            self.inspection.findings.pop();
        } else if let Some(finding) = self.inspection.findings.last_mut() {
            finding.needs = Some(self.inspection.anchor);
        }
    }

    pub(super) fn add_note(&mut self, location: Location, text: impl Into<String>) {
        if let Some(finding) = self.inspection.findings.last_mut().filter(|_| location != Location::NONE) {
            finding.messages.push(Message { location, text: text.into(), ..Message::default() });
        }
    }

    fn last_message(&mut self) -> &mut Message {
        let finding = self.inspection.findings.last_mut();
        finding.and_then(|finding| finding.messages.last_mut()).expect("a warning has just been flagged")
    }

    pub(super) fn point_at(&mut self, location: Location) {
        self.last_message().location = location;
    }

    pub(super) fn add_range(&mut self, span: Span, label: impl Into<String>) {
        self.last_message().ranges.push((span, label.into()));
    }

    /// A fix on the warning itself is safe to apply blindly. One that guesses at the intent belongs on a note.
    pub(super) fn add_fix(&mut self, edits: &[(Span, &str)]) {
        self.last_message().fix = edits.iter().map(|&(span, text)| (span, text.to_owned())).collect();
    }

    pub(super) fn add_parentheses(&mut self, span: Span) {
        self.add_fix(&[(span.before(), "("), (span.after(), ")")]);
    }

    /// Adds a note that offers other text for the token at `position`.
    pub(super) fn suggest_token(&mut self, position: u32, replacement: &str, text: impl Into<String>) {
        self.add_note(self.tokens[position as usize].location, text);
        self.add_fix(&[(self.token_span(position, position), replacement)]);
    }

    #[inline]
    pub(crate) fn report_findings(&mut self) {
        if !self.inspection.findings.is_empty() {
            self.report_waiting_findings();
        }
    }

    #[cold]
    fn report_waiting_findings(&mut self) {
        // A macro may use its argument twice.
        let mut seen = FxHashSet::default();
        for Finding { warning, token, messages, .. } in std::mem::take(&mut self.inspection.findings) {
            if !seen.insert((warning as usize, messages[0].location, messages[0].text.clone())) {
                continue;
            }
            for (index, Message { location, text, ranges, fix }) in messages.into_iter().enumerate() {
                if index == 0 {
                    self.context.warn_within(warning, token, location, text)
                } else {
                    self.context.note(location, text)
                }
                ranges.into_iter().for_each(|(span, label)| self.context.underline(span, label));
                self.context.fix(&Vec::from_iter(fix.iter().map(|(span, text)| (*span, text.as_str()))));
            }
        }
    }
}
