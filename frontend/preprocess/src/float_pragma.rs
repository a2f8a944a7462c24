//! The pragmas about floating point: `STDC`, `clang fp` and `float_control`.

use crate::pragma::Line;
use crate::{PragmaKind, Preprocessor};
use sancc_options::Liberties;
use sancc_source::{Location, Warning};

#[derive(Clone, Copy, Default)]
struct Settings {
    environment: Option<bool>,
    exceptions: Option<bool>,
}

/// What `float_control(push)` saves.
#[derive(Default)]
pub(crate) struct FloatPragmas {
    current: Settings,
    pushed: Vec<Settings>,
}

impl Preprocessor<'_, '_> {
    /// C23 6.10.8.
    pub(crate) fn environment_pragma(&mut self, line: &Line) {
        if let Some(is_accessed) = self.standard_switch(line) {
            self.set_environment(is_accessed, line.location);
        }
    }

    pub(crate) fn contraction_pragma(&mut self, line: &Line) {
        if let Some(state) = self.standard_switch(line) {
            let allowed =
                state.map(|is_on| if is_on { Liberties::CONTRACTION_IN_EXPRESSIONS } else { Liberties::empty() });
            self.hand_on(PragmaKind::FloatLiberties { concerned: Liberties::CONTRACTIONS, allowed }, line.location);
        }
    }

    /// `ON`, `OFF`, or `DEFAULT` as `None`.
    pub(crate) fn standard_switch(&mut self, line: &Line) -> Option<Option<bool>> {
        match line.words[..] {
            [state @ (b"ON" | b"OFF")] => return Some(Some(state == b"ON")),
            [b"DEFAULT"] => return Some(None),
            _ => self.context.warn(Warning::PragmaSyntax, line.location, "expected 'ON', 'OFF' or 'DEFAULT' in pragma"),
        }
        None
    }

    pub(crate) fn rounding_pragma(&mut self, line: &Line) {
        if !matches!(line.words[..], [b"FE_DYNAMIC" | b"FE_TONEAREST"]) {
            let message = "a constant rounding direction is not supported; use FENV_ACCESS and fesetround";
            self.context.error(line.location, message);
        }
    }

    pub(crate) fn clang_float_pragma(&mut self, line: &Line) {
        if line.words.is_empty() {
            self.context.error(line.location, "'#pragma clang fp' needs an option");
        }
        line.words.chunks(4).for_each(|option| self.clang_float_option(option, line.location));
    }

    fn clang_float_option(&mut self, option: &[&[u8]], location: Location) {
        match *option {
            [b"exceptions", b"(", b"ignore", b")"] => self.set_exceptions(Some(false), location),
            [b"exceptions", b"(", b"maytrap" | b"strict", b")"] => self.set_exceptions(Some(true), location),
            [b"contract", b"(", mode @ (b"on" | b"off" | b"fast"), b")"] => {
                let (concerned, allowed) = (Liberties::CONTRACTIONS, Liberties::of_contraction(mode));
                self.hand_on(PragmaKind::FloatLiberties { concerned, allowed }, location);
            }
            [b"reassociate", b"(", state @ (b"on" | b"off"), b")"] => {
                self.allow(Liberties::ASSOCIATION, state == b"on", location)
            }
            [b"reciprocal", b"(", state @ (b"on" | b"off"), b")"] => {
                self.allow(Liberties::DIVISION, state == b"on", location)
            }
            [b"eval_method", b"(", b"source", b")"] => {}
            _ => {
                let option = option.concat();
                let message = format!("'#pragma clang fp {}' is not supported", String::from_utf8_lossy(&option));
                self.context.error(location, message);
            }
        }
    }

    pub(crate) fn float_control(&mut self, line: &Line) {
        let location = line.location;
        let [b"(", ref inside @ .., b")"] = line.words[..] else {
            return self.context.error(location, "float_control needs its operands in parentheses");
        };
        let mut operands = inside;
        if let [rest @ .., b",", b"push"] | [rest @ .., b"push"] = operands {
            let pragmas = &mut self.pragmas.floating_point;
            pragmas.pushed.push(pragmas.current);
            self.hand_on(PragmaKind::SaveLiberties(true), location);
            operands = rest;
        }
        match *operands {
            [b"except"] | [b"except", b",", b"on"] => self.set_exceptions(Some(true), location),
            [b"except", b",", b"off"] => self.set_exceptions(Some(false), location),
            [] => {}
            [b"precise"] | [b"precise", b",", b"on"] => self.allow(Liberties::FAST, false, location),
            [b"precise", b",", b"off"] => self.allow(Liberties::FAST, true, location),
            [b"pop"] => match self.pragmas.floating_point.pushed.pop() {
                Some(saved) => {
                    self.hand_on(PragmaKind::SaveLiberties(false), location);
                    self.set_environment(saved.environment, location);
                    self.set_exceptions(saved.exceptions, location);
                }
                None => self.context.warn(Warning::IgnoredPragmas, location, "float_control(pop) has no matching push"),
            },
            _ => self
                .context
                .error(location, "float_control takes 'push', 'pop', or 'precise' or 'except' with 'on' or 'off'"),
        }
    }

    fn allow(&mut self, concerned: Liberties, is_on: bool, location: Location) {
        let allowed = Some(if is_on { concerned } else { Liberties::empty() });
        self.hand_on(PragmaKind::FloatLiberties { concerned, allowed }, location);
    }

    fn set_environment(&mut self, is_accessed: Option<bool>, location: Location) {
        self.pragmas.floating_point.current.environment = is_accessed;
        self.hand_on(PragmaKind::FloatEnvironment(is_accessed), location);
    }

    fn set_exceptions(&mut self, are_kept: Option<bool>, location: Location) {
        self.pragmas.floating_point.current.exceptions = are_kept;
        self.hand_on(PragmaKind::FloatExceptions(are_kept), location);
    }
}
