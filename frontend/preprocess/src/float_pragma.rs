//! The pragmas about floating point: `STDC`, `clang fp` and `float_control`.
//!
//! Most of them give or withdraw leave to be inexact, which sancc never takes.

use crate::{PragmaKind, Preprocessor};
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
    pub(crate) fn float_pragma(&mut self, words: &[&[u8]], location: Location) {
        match *words {
            [b"STDC", ref rest @ ..] => self.standard_pragma(rest, location),
            [b"float_control", b"(", ref operands @ .., b")"] => self.float_control(operands, location),
            [b"clang", b"fp", ref options @ ..] if !options.is_empty() => {
                options.chunks(4).for_each(|option| self.clang_float_option(option, location));
            }
            _ => self.context.error(location, "malformed floating-point pragma"),
        }
    }

    /// C23 6.10.8.
    fn standard_pragma(&mut self, words: &[&[u8]], location: Location) {
        match *words {
            [b"FENV_ACCESS", b"ON"] => self.set_environment(Some(true), location),
            [b"FENV_ACCESS", b"OFF"] => self.set_environment(Some(false), location),
            [b"FENV_ACCESS", b"DEFAULT"] => self.set_environment(None, location),
            [b"FP_CONTRACT" | b"CX_LIMITED_RANGE", b"ON" | b"OFF" | b"DEFAULT"] => {}
            [b"FENV_ACCESS" | b"FP_CONTRACT" | b"CX_LIMITED_RANGE", ..] => {
                self.context.warn(Warning::IgnoredPragmas, location, "expected 'ON', 'OFF' or 'DEFAULT' in pragma");
            }
            [b"FENV_ROUND", b"FE_DYNAMIC" | b"FE_TONEAREST"] => {}
            [b"FENV_ROUND", ..] => {
                let message = "a constant rounding direction is not supported; use FENV_ACCESS and fesetround";
                self.context.error(location, message);
            }
            _ => self.context.warn(Warning::UnknownPragmas, location, "unknown pragma in the STDC namespace"),
        }
    }

    fn clang_float_option(&mut self, option: &[&[u8]], location: Location) {
        match *option {
            [b"exceptions", b"(", b"ignore", b")"] => self.set_exceptions(Some(false), location),
            [b"exceptions", b"(", b"maytrap" | b"strict", b")"] => self.set_exceptions(Some(true), location),
            [b"contract", b"(", b"on" | b"off" | b"fast", b")"]
            | [b"reassociate" | b"reciprocal", b"(", b"on" | b"off", b")"]
            | [b"eval_method", b"(", b"source", b")"] => {}
            _ => {
                let option = option.concat();
                let message = format!("'#pragma clang fp {}' is not supported", String::from_utf8_lossy(&option));
                self.context.error(location, message);
            }
        }
    }

    fn float_control(&mut self, mut operands: &[&[u8]], location: Location) {
        let pragmas = &mut self.pragmas.floating_point;
        if let [rest @ .., b",", b"push"] | [rest @ .., b"push"] = operands {
            pragmas.pushed.push(pragmas.current);
            operands = rest;
        }
        match *operands {
            [b"except"] | [b"except", b",", b"on"] => self.set_exceptions(Some(true), location),
            [b"except", b",", b"off"] => self.set_exceptions(Some(false), location),
            [] | [b"precise"] | [b"precise", b",", b"on" | b"off"] => {}
            [b"pop"] => match pragmas.pushed.pop() {
                Some(saved) => {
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

    fn set_environment(&mut self, is_accessed: Option<bool>, location: Location) {
        self.pragmas.floating_point.current.environment = is_accessed;
        self.hand_on(PragmaKind::FloatEnvironment(is_accessed), location);
    }

    fn set_exceptions(&mut self, are_kept: Option<bool>, location: Location) {
        self.pragmas.floating_point.current.exceptions = are_kept;
        self.hand_on(PragmaKind::FloatExceptions(are_kept), location);
    }
}
