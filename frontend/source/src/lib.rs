//! What every stage of the front end shares: names, source text, locations and diagnostics.

mod diagnostics;
mod excerpt;
mod files;
pub mod limits;
mod names;
mod normalize;
mod render;
mod sarif;
mod span;
mod symbol_tables;
mod warning_table;
mod warnings;

pub use diagnostics::*;
pub use files::*;
pub use names::*;
pub use render::printable;
pub use span::Span;
pub use symbol_tables::{SparseSymbolTable, SymbolTable};
pub use warning_table::{Level, Warning};
use warnings::WarningState;

use bumpalo::Bump;
use sancc_options::{DiagnosticOptions, Standard};

/// The state of one translation unit that outlives any single stage.
pub struct Context<'a> {
    pub arena: &'a Bump,
    pub names: Names<'a>,
    pub sources: Sources<'a>,
    pub diagnostics: Diagnostics,
    /// The one that the preprocessor has read the text by.
    pub standard: Standard,
}

impl<'a> Context<'a> {
    pub fn new(arena: &'a Bump, options: &DiagnosticOptions) -> Self {
        Self {
            arena,
            names: Names::new(arena),
            sources: Sources::default(),
            diagnostics: Diagnostics::new(options),
            standard: Standard::default(),
        }
    }

    pub fn error(&mut self, location: Location, message: impl Into<String>) {
        self.diagnostics.report(Severity::Error, location, message.into(), None);
    }

    /// Reports an error after which nothing more is read.
    pub fn fatal(&mut self, location: Location, message: impl Into<String>) {
        self.diagnostics.report(Severity::Fatal, location, message.into(), None);
    }

    /// Whether one of the latest messages is an error in that line.
    pub fn has_error_in_line(&self, location: Location) -> bool {
        let line = |location: Location| (location != Location::NONE).then(|| self.sources.line_range(location));
        let mut latest = self.diagnostics.list.iter().rev().take(64);
        latest.any(|each| {
            each.severity >= Severity::Error && each.warning.is_none() && line(each.location) == line(location)
        })
    }

    /// Whether `warning` would be shown at `location`.
    pub fn warns(&self, warning: Warning, location: Location) -> bool {
        self.diagnostics.severity(warning, location, &self.sources).is_some()
    }

    pub fn warn(&mut self, warning: Warning, location: Location, message: impl Into<String>) {
        self.warn_within(warning, location, location, message);
    }

    /// For a place that is not the start of a token. The pragmas that govern `token` count.
    pub fn warn_within(&mut self, warning: Warning, token: Location, location: Location, message: impl Into<String>) {
        match self.diagnostics.severity(warning, token, &self.sources) {
            Some(severity) => self.diagnostics.report(severity, location, message.into(), Some(warning)),
            None => self.diagnostics.drop_following_notes(),
        }
    }

    /// For a warning about text that may be read more than once.
    pub fn warn_once(&mut self, warning: Warning, location: Location, message: impl Into<String>) {
        if self.diagnostics.warned_places.insert(location) {
            self.warn(warning, location, message);
        }
    }

    /// Adds a note to the last error or warning, if that was shown.
    pub fn note(&mut self, location: Location, message: impl Into<String>) {
        self.diagnostics.report(Severity::Note, location, message.into(), None);
    }

    /// Underlines text for the last message, if that was shown. The label may be empty.
    pub fn underline(&mut self, span: Span, label: impl Into<String>) {
        if let Some(diagnostic) = self.diagnostics.last_shown() {
            diagnostic.ranges.push((span, label.into()));
        }
    }

    /// Underlines text for each error and warning since `mark` that points at `location`.
    pub fn underline_since(&mut self, mark: usize, location: Location, span: Span, label: &str) {
        let recent = self.diagnostics.list.iter_mut().skip(mark);
        for diagnostic in recent.filter(|it| it.location == location && it.severity != Severity::Note) {
            diagnostic.ranges.push((span, label.to_owned()));
        }
    }

    /// Gives the last message a fix, all of whose edits belong together. What a macro's body made cannot be fixed.
    pub fn fix(&mut self, edits: &[(Span, &str)]) {
        // Replacing trigraphs has moved the columns.
        let is_as_saved = |span: Span| span.is_exact && !self.sources.file(span.start).text.has_lost_columns();
        if let Some(diagnostic) = self.diagnostics.last_shown()
            && edits.iter().all(|edit| is_as_saved(edit.0))
        {
            diagnostic.fix = edits.iter().map(|&(span, text)| (span, text.to_owned())).collect();
        }
    }

    /// All diagnostics so far, as they are to be printed.
    pub fn render_diagnostics(&self) -> String {
        match self.diagnostics.sarif {
            true => sarif::render(&self.diagnostics, &self.sources),
            false => render::render(&self.diagnostics, &self.sources, &self.names),
        }
    }
}
