//! Collects errors and warnings, and decides how severe each warning is where it arises.

use crate::{Level, Location, Sources, Span, Warning, WarningState};
use rustc_hash::FxHashSet;
use sancc_options::{DiagnosticOptions, DiagnosticStyle};
use std::cell::OnceCell;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Note,
    Warning,
    Error,
    Fatal,
}

pub struct Diagnostic {
    pub severity: Severity,
    pub location: Location,
    pub message: String,
    pub warning: Option<Warning>,
    /// What to underline, each with a label that may be empty.
    pub ranges: Vec<(Span, String)>,
    /// The text that is to stand in each span's place.
    pub fix: Vec<(Span, String)>,
}

pub struct Diagnostics {
    pub(crate) list: Vec<Diagnostic>,
    pub(crate) color: bool,
    pub(crate) sarif: bool,
    pub(crate) style: DiagnosticStyle,
    /// The places that `Context::warn_once` has seen.
    pub(crate) warned_places: FxHashSet<Location>,
    error_count: usize,
    /// Some error is more than a warning that a flag has made one.
    is_unsound: bool,
    error_limit: usize,
    suppress_warnings: bool,
    stopped: bool,
    last_was_shown: bool,
    /// The command line's state, then one for each diagnostic pragma.
    states: Vec<WarningState>,
    current: u32,
    pushed: Vec<u32>,
    /// The tokens that a pragma governs, each with its state.
    governed: Vec<(Location, u32)>,
    governed_sorted: OnceCell<Vec<(Location, u32)>>,
    /// The warnings that are on in any state, for a quick "no".
    ever_enabled: [bool; Warning::COUNT],
}

impl Diagnostics {
    pub fn new(options: &DiagnosticOptions) -> Self {
        let mut state = WarningState::new(match (options.pedantic_errors, options.pedantic) {
            (true, _) => Level::Error,
            (false, true) => Level::On,
            (false, false) => Level::Off,
        });
        let unknown: Vec<&String> = options.warning_flags.iter().filter(|flag| !state.apply_flag(flag)).collect();
        let mut diagnostics = Self {
            list: Vec::new(),
            color: options.color,
            sarif: options.sarif,
            style: options.style,
            warned_places: FxHashSet::default(),
            error_count: 0,
            is_unsound: false,
            error_limit: options.error_limit,
            suppress_warnings: options.suppress_warnings,
            stopped: false,
            last_was_shown: false,
            states: Vec::new(),
            current: 0,
            pushed: Vec::new(),
            governed: Vec::new(),
            governed_sorted: OnceCell::new(),
            ever_enabled: [false; Warning::COUNT],
        };
        diagnostics.enter_state(state);
        let warning = Warning::UnknownWarningOption;
        if let Some(severity) = diagnostics.severity_on_command_line(warning) {
            for flag in unknown {
                diagnostics.report(
                    severity,
                    Location::NONE,
                    format!("unknown warning option '-W{flag}'"),
                    Some(warning),
                );
            }
        }
        diagnostics
    }

    pub fn severity_on_command_line(&self, warning: Warning) -> Option<Severity> {
        self.severity_in(&self.states[0], warning)
    }

    /// Whether a `-W` flag names the warning, or a group that it is in.
    pub fn is_named_on_command_line(&self, warning: Warning) -> bool {
        self.states[0].is_chosen(warning)
    }

    pub fn has_errors(&self) -> bool {
        self.error_count > 0
    }

    /// Whether the typed tree may have holes, so that what seems unused or unreachable need not be.
    pub fn is_unsound(&self) -> bool {
        self.is_unsound
    }

    pub fn error_count(&self) -> usize {
        self.error_count
    }

    /// Whether a fatal error, or one error too many, has ended the compilation.
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.stopped
    }

    pub fn shows_system_headers(&self) -> bool {
        self.states[0].system_headers
    }

    /// A quick test that lets a costly analysis be skipped.
    #[inline]
    pub fn may_warn(&self, warning: Warning) -> bool {
        self.ever_enabled[warning as usize]
    }

    pub(crate) fn report(&mut self, severity: Severity, location: Location, message: String, warning: Option<Warning>) {
        let is_fatal = severity == Severity::Error && self.states[0].errors_are_fatal;
        let severity = if is_fatal { Severity::Fatal } else { severity };
        if severity != Severity::Note {
            self.last_was_shown = !self.stopped;
        }
        if !self.last_was_shown {
            return;
        }
        if severity == Severity::Error && self.error_count == self.error_limit && self.error_limit != 0 {
            self.report(Severity::Fatal, Location::NONE, "too many errors emitted, stopping now".to_owned(), None);
            self.last_was_shown = false;
            return;
        }
        self.error_count += usize::from(severity >= Severity::Error);
        self.is_unsound |= severity >= Severity::Error && warning.is_none();
        self.stopped |= severity == Severity::Fatal;
        self.list.push(Diagnostic { severity, location, message, warning, ranges: Vec::new(), fix: Vec::new() });
    }

    pub(crate) fn last_shown(&mut self) -> Option<&mut Diagnostic> {
        if self.last_was_shown { self.list.last_mut() } else { None }
    }

    pub fn forget_printed(&mut self) {
        self.list.clear();
        self.last_was_shown = false;
    }

    /// Stands for the diagnostics so far.
    pub fn mark(&self) -> usize {
        self.list.len()
    }

    /// Puts those that came after `mark` in the order of the source, each with its notes.
    pub fn sort_from(&mut self, mark: usize, sources: &Sources) {
        let mut key = (false, Location::NONE);
        let with_key = |diagnostic: Diagnostic| {
            if diagnostic.severity != Severity::Note {
                key = (diagnostic.severity == Severity::Fatal, sources.file_location(diagnostic.location));
            }
            (key, diagnostic)
        };
        let mut keyed: Vec<_> = self.list.drain(mark..).map(with_key).collect();
        keyed.sort_by_key(|entry| entry.0);
        self.list.extend(keyed.into_iter().map(|entry| entry.1));
    }

    pub(crate) fn drop_following_notes(&mut self) {
        self.last_was_shown = false;
    }

    #[inline]
    pub fn severity(&self, warning: Warning, location: Location, sources: &Sources) -> Option<Severity> {
        if !self.may_warn(warning) {
            return None;
        }
        let state = self.state_at(location, sources);
        let in_system_code = sources.is_in_system_header(location)
            || (warning.level() != Level::Error && sources.is_in_built_in_macro(location))
            || (warning == Warning::Shadow && sources.is_in_system_macro(location));
        if in_system_code && !state.system_headers && !warning.shows_in_system_headers() {
            return None;
        }
        self.severity_in(state, warning)
    }

    fn severity_in(&self, state: &WarningState, warning: Warning) -> Option<Severity> {
        let severity = state.severity(warning)?;
        let survives_suppression = severity == Severity::Error && warning.level() == Level::Error;
        (!self.suppress_warnings || survives_suppression).then_some(severity)
    }

    fn state_at(&self, location: Location, sources: &Sources) -> &WarningState {
        if self.governed.is_empty() {
            return &self.states[self.current as usize];
        }
        let sorted = self.governed_sorted.get_or_init(|| {
            // A warning may point at the use of a macro, which is itself no token.
            let from_macros = self.governed.iter().filter(|entry| entry.0.is_in_macro());
            let mut sorted: Vec<_> = from_macros.map(|&(token, state)| (sources.file_location(token), state)).collect();
            sorted.dedup();
            sorted.extend(&self.governed);
            sorted.sort();
            sorted
        });
        let found = sorted.binary_search_by_key(&location, |entry| entry.0);
        &self.states[found.map_or(0, |index| sorted[index].1 as usize)]
    }

    fn enter_state(&mut self, state: WarningState) {
        for &warning in Warning::ALL {
            let silenced = self.suppress_warnings && warning.level() != Level::Error;
            self.ever_enabled[warning as usize] |= state.severity(warning).is_some() && !silenced;
        }
        self.current = self.states.len() as u32;
        self.states.push(state);
    }

    /// Identifies the effect of the pragmas so far; 0 means none.
    pub fn pragma_state(&self) -> u32 {
        self.current
    }

    pub fn push_pragma_state(&mut self) {
        self.pushed.push(self.current);
    }

    /// Returns whether there was a state to go back to.
    pub fn pop_pragma_state(&mut self) -> bool {
        self.pushed.pop().map(|state| self.current = state).is_some()
    }

    /// Returns whether `name` is known.
    pub fn set_by_pragma(&mut self, name: &str, severity: Option<Severity>) -> bool {
        let mut state = self.states[self.current as usize].clone();
        let known = state.set_exactly(name, severity);
        self.enter_state(state);
        known
    }

    /// Ends preprocessing: from now on, a warning follows the pragma state of the token that it points at.
    pub fn set_governed_tokens(&mut self, tokens: Vec<(Location, u32)>) {
        self.governed = tokens;
        self.current = 0;
    }
}
