//! Constants of `_BitInt` types beyond 128 bits.

use crate::constant::{Evaluator, holds};
use crate::float::Rounded;
use crate::{BinaryOperator as Op, Constant, FloatKind, Integer, Rank, Type, WideInteger};
use num_bigint::{BigInt, Sign};

const INT128: Integer = Integer { rank: Rank::Int128, bits: 128, is_signed: true };

fn wrapped(value: &BigInt, WideInteger { bits, is_signed }: WideInteger) -> BigInt {
    let modulus = BigInt::from(1) << bits;
    let low: BigInt = value & (&modulus - 1);
    if is_signed && low.bit((bits - 1).into()) { low - modulus } else { low }
}

fn low_bits(value: &BigInt) -> i128 {
    u128::try_from(value & BigInt::from(u128::MAX)).unwrap_or(0) as i128
}

impl<'a> Evaluator<'_, 'a> {
    /// The number that a constant of any integer type stands for.
    pub fn big(&self, value: Constant<'a>, ty: Type) -> Option<BigInt> {
        match (value, self.unit.types.wide_integer(ty)) {
            (Constant::Wide(bytes), Some(wide)) => Some(wrapped(&BigInt::from_bytes_le(Sign::Plus, bytes), wide)),
            (Constant::Integer(value), _) if self.unit.types.is_signed(ty) => Some(value.into()),
            (Constant::Integer(value), _) => Some((value as u128).into()),
            _ => None,
        }
    }

    pub fn wide(&self, value: &BigInt, wide: WideInteger) -> Constant<'a> {
        let value = wrapped(value, wide);
        let mut bytes = value.to_signed_bytes_le();
        bytes.resize(8 * wide.words() as usize, if value.sign() == Sign::Minus { 0xff } else { 0 });
        Constant::Wide(self.unit.types.arena.alloc_slice_copy(&bytes))
    }

    /// An overflow is left for run time, where it may be checked, unless the answer is needed now.
    fn unless_overflowing(&self, exact: &BigInt, wide: WideInteger) -> Option<Constant<'a>> {
        (!wide.is_signed || self.is_final || wrapped(exact, wide) == *exact).then(|| self.wide(exact, wide))
    }

    pub fn wide_unary(&self, is_negation: bool, value: Constant<'a>, ty: Type) -> Option<Constant<'a>> {
        let value = self.big(value, ty)?;
        self.unless_overflowing(&if is_negation { -value } else { !value }, self.unit.types.wide_integer(ty)?)
    }

    pub fn wide_binary(&self, operator: Op, left: Constant<'a>, right: Constant<'a>, ty: Type) -> Option<Constant<'a>> {
        let (wide, first) = (self.unit.types.wide_integer(ty)?, self.big(left, ty)?);
        if operator.is_shift() {
            let count = u32::try_from(right.bits()?).ok().filter(|&count| count < wide.bits)?;
            return self
                .unless_overflowing(&if operator == Op::ShiftLeft { first << count } else { first >> count }, wide);
        }
        let second = self.big(right, ty)?;
        let exact = match operator {
            Op::Add => first + second,
            Op::Subtract => first - second,
            Op::Multiply => first * second,
            Op::Divide | Op::Remainder if second.sign() == Sign::NoSign => return None,
            Op::Divide => first / second,
            Op::Remainder => first % second,
            Op::And => first & second,
            Op::Or => first | second,
            Op::Xor => first ^ second,
            _ => return Some(Constant::Integer(holds(operator, Some(first.cmp(&second))))),
        };
        self.unless_overflowing(&exact, wide)
    }

    /// One of the two types is wide, and neither is complex.
    pub fn wide_conversion(&self, value: Constant<'a>, from: Type, to: Type) -> Option<Constant<'a>> {
        let types = &self.unit.types;
        let number = match (value, types.float(from)) {
            (Constant::Float(bits), Some(kind)) => {
                let (number, wide) = (truncated(kind, bits)?, types.wide_integer(to)?);
                (self.is_final || wrapped(&number, wide) == number).then_some(number)?
            }
            _ => self.big(value, from)?,
        };
        match (types.wide_integer(to), types.float(to)) {
            (Some(wide), _) => Some(self.wide(&number, wide)),
            (_, Some(kind)) => self.rounded(nearest(kind, &number)),
            _ => types.is_scalar(to).then(|| self.number(low_bits(&number), to)),
        }
    }
}

/// Nothing for an infinity or a NaN.
fn truncated(kind: FloatKind, bits: u128) -> Option<BigInt> {
    let shift = (kind.exponent(bits).unwrap_or(0) - 126).max(0);
    let (top, fits) = kind.truncate(kind.scale(bits, -shift), INT128);
    fits.then(|| BigInt::from(top) << shift)
}

/// Rounds the leading 127 bits, the last of which is set if any below it is.
fn nearest(kind: FloatKind, number: &BigInt) -> Rounded {
    let shift = number.bits().saturating_sub(127);
    let is_inexact = number.trailing_zeros().is_some_and(|zeros| zeros < shift);
    let top = kind.nearest_to_integer(low_bits(&(number >> shift)) | i128::from(is_inexact), true);
    let bits = kind.scale(top.bits, shift as i32);
    Rounded { bits, is_exact: top.is_exact && bits & !kind.sign_bit() != kind.infinity() }
}
