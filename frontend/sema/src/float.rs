//! Exact arithmetic on the bits of the floating types.

use crate::{BinaryOperator, FloatKind, Integer};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};
use std::cmp::Ordering;
use std::ops::RangeInclusive;

/// Evaluates `$body` with `$format` naming the format of `$kind`.
macro_rules! in_format {
    ($kind:expr, $format:ident => $body:expr) => {
        match $kind {
            FloatKind::Brain => {
                type $format = BFloat;
                $body
            }
            FloatKind::Half => {
                type $format = Half;
                $body
            }
            FloatKind::Single => {
                type $format = Single;
                $body
            }
            FloatKind::Double => {
                type $format = Double;
                $body
            }
            FloatKind::Extended => {
                type $format = X87DoubleExtended;
                $body
            }
            FloatKind::Quad => {
                type $format = Quad;
                $body
            }
        }
    };
}

/// The result of an operation, rounded to nearest.
pub(crate) struct Rounded {
    pub bits: u128,
    /// It raises no flag, and so is the same in every rounding mode, but for the sign of a zero sum.
    pub is_exact: bool,
}

impl<F: Float> From<StatusAnd<F>> for Rounded {
    fn from(result: StatusAnd<F>) -> Self {
        Self { bits: result.value.to_bits(), is_exact: result.status == Status::OK }
    }
}

impl FloatKind {
    pub fn sign_bit(self) -> u128 {
        in_format!(self, F => 1 << (F::BITS - 1))
    }

    pub fn infinity(self) -> u128 {
        in_format!(self, F => F::INFINITY.to_bits())
    }

    pub fn smallest_normal(self) -> u128 {
        in_format!(self, F => F::smallest_normalized().to_bits())
    }

    /// The bits of the values that are of these classes, as `__builtin_isfpclass` numbers them.
    pub fn class_ranges(self, classes: u16) -> Vec<RangeInclusive<u128>> {
        let (sign, infinity, normal, quiet) =
            (self.sign_bit(), self.infinity(), self.smallest_normal(), self.nan(false, None));
        // The magnitudes, and their classes when positive and when negative.
        let kinds = [
            (0, 0, 6, 5),
            (1, normal - 1, 7, 4),
            (normal, infinity - 1, 8, 3),
            (infinity, infinity, 9, 2),
            (infinity + 1, quiet - 1, 0, 0),
            (quiet, sign - 1, 1, 1),
        ];
        let signed = kinds
            .into_iter()
            .flat_map(|(low, high, plus, minus)| [(plus, low..=high), (minus, sign | low..=sign | high)]);
        signed.filter(|(class, _)| classes >> class & 1 == 1).map(|(_, range)| range).collect()
    }

    pub(crate) fn nan(self, is_signaling: bool, payload: Option<u128>) -> u128 {
        in_format!(self, F => if is_signaling { F::snan(payload) } else { F::qnan(payload) }.to_bits())
    }

    pub(crate) fn parse(self, digits: &str) -> Option<u128> {
        // The standard library is much faster, but knows neither the wide formats nor hexadecimal.
        let quick = match self {
            Self::Single => digits.parse::<f32>().ok().map(|value| value.to_bits().into()),
            Self::Double => digits.parse::<f64>().ok().map(|value| value.to_bits().into()),
            _ => None,
        };
        quick.or_else(|| in_format!(self, F => Some(digits.parse::<F>().ok()?.to_bits())))
    }

    /// Whether a literal, with its suffix, needs no rounding.
    pub(crate) fn is_exact_literal(self, spelling: &str) -> bool {
        let digits = spelling.trim_end_matches(['f', 'F', 'l', 'L']);
        in_format!(self, F => F::from_str_r(digits, Round::NearestTiesToEven).is_ok_and(|it| it.status == Status::OK))
    }

    pub(crate) fn is_zero(self, bits: u128) -> bool {
        bits & !self.sign_bit() == 0
    }

    pub(crate) fn compare(self, left: u128, right: u128) -> Option<Ordering> {
        in_format!(self, F => F::from_bits(left).partial_cmp(&F::from_bits(right)))
    }

    pub(crate) fn arithmetic(self, operator: BinaryOperator, left: u128, right: u128) -> Rounded {
        in_format!(self, F => {
            let (left, right) = (F::from_bits(left), F::from_bits(right));
            match operator {
                BinaryOperator::Add => left + right,
                BinaryOperator::Subtract => left - right,
                BinaryOperator::Multiply => left * right,
                _ => left / right,
            }.into()
        })
    }

    /// The binary exponent of a finite number other than zero.
    pub(crate) fn exponent(self, bits: u128) -> Option<i32> {
        in_format!(self, F => Some(F::from_bits(bits)).filter(|it| it.is_finite_non_zero()).map(Float::ilogb))
    }

    pub(crate) fn scale(self, bits: u128, exponent: i32) -> u128 {
        in_format!(self, F => F::from_bits(bits).scalbn(exponent).to_bits())
    }

    pub(crate) fn convert(self, bits: u128, to: FloatKind) -> Rounded {
        if self == to {
            return Rounded { bits, is_exact: true };
        }
        in_format!(self, F => in_format!(to, G => FloatConvert::<G>::convert(F::from_bits(bits), &mut false).into()))
    }

    pub(crate) fn nearest_to_integer(self, value: i128, is_signed: bool) -> Rounded {
        in_format!(self, F => if is_signed { F::from_i128(value) } else { F::from_u128(value as u128) }.into())
    }

    /// The value without its fraction, saturated, and whether it was in range.
    pub(crate) fn truncate(self, bits: u128, to: Integer) -> (i128, bool) {
        in_format!(self, F => {
            let (value, width) = (F::from_bits(bits), usize::from(to.bits));
            let result =
                if to.is_signed { value.to_i128(width) } else { value.to_u128(width).map(|value| value as i128) };
            (to.wrap(result.value), !result.status.contains(Status::INVALID_OP))
        })
    }

    /// The values nearest to the range of `to` that do not convert to it: the one below and the one above.
    pub fn conversion_bounds(self, to: Integer) -> (u128, u128) {
        let highest = u128::MAX >> (128 - u32::from(to.bits) + u32::from(to.is_signed));
        let lowest = if to.is_signed { !(highest as i128) } else { 0 };
        in_format!(self, F => {
            let one = F::from_u128(1).value;
            let below = F::from_i128_r(lowest, Round::TowardZero).value.sub_r(one, Round::TowardNegative);
            let above = F::from_u128_r(highest, Round::TowardZero).value.add_r(one, Round::TowardPositive);
            (below.value.to_bits(), above.value.to_bits())
        })
    }
}
