//! The flags about floating point, which set and reset one another.

use sancc_options::{LanguageOptions, Liberties};

#[derive(Clone, Copy, Default)]
pub struct Choices {
    liberties: Liberties,
    /// What the last `-ffp-contract=` allows. `-fno-fast-math` goes back to it.
    asked_contraction: Liberties,
    ignores_errno: bool,
    /// Whether `-fmath-errno` is in force. Without it, a target may never set `errno`.
    wants_errno: bool,
    pub rounding: bool,
    pub exceptions: bool,
}

#[derive(Clone, Copy)]
pub enum Model {
    Fast,
    Precise,
    Strict,
}

impl Choices {
    pub fn allow(&mut self, liberties: Liberties, on: bool) {
        self.liberties.set(liberties, on);
    }

    pub fn set_errno(&mut self, on: bool) {
        (self.ignores_errno, self.wants_errno) = (!on, on);
    }

    pub fn set_contraction(&mut self, contraction: Liberties) {
        self.asked_contraction = contraction;
        self.liberties = (self.liberties - Liberties::CONTRACTIONS) | contraction;
    }

    /// For a target whose math library does not set it.
    pub fn default_to_no_errno(&mut self) {
        self.ignores_errno = !self.wants_errno;
    }

    pub fn allow_unsafe_optimizations(&mut self, on: bool) {
        self.allow(Liberties::FAST - Liberties::INFINITIES_AND_NANS, on);
        self.liberties |= self.asked_contraction;
        self.exceptions &= !on;
    }

    /// As in clang, `Precise` leaves the rounding mode and the exceptions as earlier flags have them.
    pub fn set_model(&mut self, model: Model) {
        let plain = Self { asked_contraction: self.asked_contraction, ..Self::default() };
        *self = match model {
            Model::Fast => Self { liberties: Liberties::FAST, ignores_errno: true, ..plain },
            Model::Precise => {
                Self { liberties: self.asked_contraction, ignores_errno: false, wants_errno: false, ..*self }
            }
            Model::Strict => Self { rounding: true, exceptions: true, ..plain },
        };
    }

    pub fn apply_to(self, language: &mut LanguageOptions) {
        language.math_errno = !self.ignores_errno;
        language.liberties = self.liberties;
        language.fast_math = self.liberties.contains(Liberties::FAST - Liberties::CONTRACTION)
            && self.ignores_errno
            && !self.exceptions
            && !self.rounding;
        language.rounding_math = self.rounding;
        language.floating_point_exceptions = self.exceptions;
    }
}
