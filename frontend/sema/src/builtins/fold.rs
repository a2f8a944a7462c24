//! The builtins that the constant evaluator can work out.

use crate::constant::Evaluator;
use crate::*;
use std::cmp::Ordering;

impl<'a> Evaluator<'_, 'a> {
    /// The constant string that `pointer` points to.
    pub fn string(&mut self, pointer: &Expr<'a>) -> Option<&'a [u8]> {
        let Constant::Address(base @ Base::String(_, 1), offset) = self.value(pointer)? else { return None };
        let bytes = self.data_of(base)?.bytes.get(usize::try_from(offset).ok()?..)?;
        Some(&bytes[..bytes.iter().position(|&byte| byte == 0)?])
    }

    pub fn builtin(&mut self, builtin: Builtin, arguments: &[Expr<'a>], ty: Type) -> Option<Constant<'a>> {
        let (types, first) = (&self.unit.types, arguments.first()?);
        let bits = match builtin {
            Builtin::IsConstant => match (Evaluator { reads_const_objects: true, ..*self }).value(first) {
                Some(Constant::Address(base, offset)) => (matches!(base, Base::String(..)) && offset == 0).into(),
                Some(_) => 1,
                None => (self.is_final || !types.is_real(first.ty) || first.has_side_effects()).then_some(0)?,
            },
            Builtin::ObjectSize(query) if self.is_final => {
                self.object_size(first, query).unwrap_or(query.unknown()).into()
            }
            Builtin::ObjectSize(_) => return None,
            Builtin::Reduce(operation) => return self.reduction(operation, first),
            Builtin::EachLane(_) => return None,
            _ if !builtin.is_pure() => return None,
            _ => {
                let values: smallvec::SmallVec<[i128; 2]> =
                    arguments.iter().map(|argument| self.value(argument)?.bits()).collect::<Option<_>>()?;
                match (builtin, types.float(arguments.last()?.ty)) {
                    (Builtin::MakeComplex, _) => return Some(Constant::Complex(values[0], values[1])),
                    (Builtin::Expect, _) => values[0],
                    (_, Some(kind)) => fold_floats(builtin, kind, &values)?,
                    _ => fold_bits(builtin, types.integer(first.ty)?, &values)?,
                }
            }
        };
        Some(self.number(bits, ty))
    }
}

fn fold_bits(builtin: Builtin, ty: Integer, values: &[i128]) -> Option<i128> {
    let (width, unused) = (u32::from(ty.bits), 128 - u32::from(ty.bits));
    let bits = values[0] as u128 & (u128::MAX >> unused);
    let rotated = |count: u32| (bits << (count % width) | bits >> ((width - count % width) % width)) as i128;
    Some(match builtin {
        Builtin::LeadingZeros if bits != 0 => (bits.leading_zeros() - unused).into(),
        Builtin::TrailingZeros if bits != 0 => bits.trailing_zeros().into(),
        Builtin::LeadingZeros | Builtin::TrailingZeros => *values.get(1)?,
        Builtin::Align(Alignment::Up) => values[0].wrapping_add(values[1] - 1) & -values[1],
        Builtin::Align(Alignment::Down) => values[0] & -values[1],
        Builtin::Align(Alignment::Test) => (values[0] & (values[1] - 1) == 0).into(),
        Builtin::CountOnes => bits.count_ones().into(),
        Builtin::Parity => (bits.count_ones() % 2).into(),
        Builtin::FirstSet => {
            if bits == 0 {
                0
            } else {
                (bits.trailing_zeros() + 1).into()
            }
        }
        Builtin::SignBits => ((values[0] ^ (values[0] >> 127)).leading_zeros() - unused - 1).into(),
        Builtin::ByteSwap => (bits.swap_bytes() >> unused) as i128,
        Builtin::BitReverse => (bits.reverse_bits() >> unused) as i128,
        Builtin::RotateLeft => rotated(values[1] as u32),
        Builtin::RotateRight => rotated(width - values[1] as u32 % width),
        Builtin::Absolute => values[0].abs(),
        _ => return None,
    })
}

fn fold_floats(builtin: Builtin, kind: FloatKind, values: &[i128]) -> Option<i128> {
    let (first, last) = (values[0] as u128, *values.last()? as u128);
    let (magnitude, is_negative) = (last & !kind.sign_bit(), last & kind.sign_bit() != 0);
    // The order is that of `fpclassify`'s arguments.
    let class = match kind.compare(magnitude, kind.infinity()) {
        None => 0,
        Some(Ordering::Equal) => 1,
        _ if magnitude >= kind.smallest_normal() => 2,
        _ => {
            if magnitude != 0 {
                3
            } else {
                4
            }
        }
    };
    Some(match builtin {
        Builtin::Absolute => magnitude as i128,
        Builtin::CopySign => (first & !kind.sign_bit() | last & kind.sign_bit()) as i128,
        Builtin::FloatTest(test) => match test {
            FloatTest::Nan => (class == 0).into(),
            FloatTest::Infinite => (class == 1).into(),
            FloatTest::Finite => (class > 1).into(),
            FloatTest::Normal => (class == 2).into(),
            FloatTest::SignedInfinite => i128::from(class == 1) * if is_negative { -1 } else { 1 },
            FloatTest::SignBit => is_negative.into(),
            FloatTest::Classify => values[class],
            FloatTest::Class(classes) => kind.class_ranges(classes).iter().any(|range| range.contains(&last)).into(),
            FloatTest::Unordered => kind.compare(first, last).is_none().into(),
            FloatTest::Quietly(operator) => crate::constant::holds(operator, kind.compare(first, last)),
            FloatTest::LessOrGreater => kind.compare(first, last).is_some_and(Ordering::is_ne).into(),
        },
        _ => return None,
    })
}
