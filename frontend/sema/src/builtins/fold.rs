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
            Builtin::IsConstant => match self.unit.evaluator(true, self.is_final).value(first) {
                Some(Constant::Address(base, offset)) => (matches!(base, Base::String(..)) && offset == 0).into(),
                Some(_) => 1,
                None => (self.is_final || !types.is_real(first.ty) || first.has_side_effects()).then_some(0)?,
            },
            Builtin::ObjectSize(is_minimum, _) => self.is_final.then_some(if is_minimum { 0 } else { -1 })?,
            Builtin::StringLength => self.string(first)?.len() as i128,
            Builtin::StringCompare => self.string(first)?.cmp(self.string(&arguments[1])?) as i128,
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

    /// The bytes from `pointer` to the end of the object, or of the closest enclosing member, if the source tells.
    pub fn object_size(&mut self, pointer: &Expr<'a>, of_member: bool) -> Option<u64> {
        let (size, offset) = self.extent_at(pointer, of_member)?;
        Some(u64::try_from(offset).map_or(0, |offset| size.saturating_sub(offset)))
    }

    fn extent_at(&mut self, pointer: &Expr<'a>, of_member: bool) -> Option<(u64, i64)> {
        let types = &self.unit.types;
        match pointer.kind {
            ExprKind::Convert { operand, .. } => self.extent_at(operand, of_member),
            ExprKind::PointerAdd { pointer, index, subtracts } => {
                let step = (self.integer(index)? as i64).checked_mul(types.size(types.pointee(pointer.ty)?) as i64)?;
                let (size, offset) = self.extent_at(pointer, of_member)?;
                Some((size, if subtracts { offset.checked_sub(step)? } else { offset.checked_add(step)? }))
            }
            ExprKind::Address(place) => self.extent_of(place, of_member),
            _ => None,
        }
    }

    fn extent_of(&mut self, place: &Expr<'a>, of_member: bool) -> Option<(u64, i64)> {
        let types = &self.unit.types;
        let size =
            Some(types.size(place.ty)).filter(|_| types.is_complete(place.ty) && !types.has_variable_size(place.ty));
        match place.kind {
            ExprKind::Global(id) => match self.unit[id].definition {
                Definition::Data(data) => Some((data.size, 0)),
                _ => Some((size?, 0)),
            },
            ExprKind::Local(_) | ExprKind::String(_) => Some((size?, 0)),
            ExprKind::Dereference(pointer) => self.extent_at(pointer, of_member),

            ExprKind::Member(base, field) if of_member && !types.ends_with(base.ty, field) => Some((size?, 0)),
            ExprKind::Member(base, field) => {
                self.extent_of(base, of_member).map(|(size, offset)| (size, offset.wrapping_add(field.offset as i64)))
            }
            _ => None,
        }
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
            FloatTest::Unordered => kind.compare(first, last).is_none().into(),
            FloatTest::LessOrGreater => kind.compare(first, last).is_some_and(Ordering::is_ne).into(),
        },
        _ => return None,
    })
}
