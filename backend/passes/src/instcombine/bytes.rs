//! Finds numbers that are put together byte by byte: a swap of another's bytes, or a load of adjacent ones.

use super::Combiner;
use crate::analysis::Effects;
use sancc_ir::{Access, Attribute, BinaryOp, CastOp, Flags, Intrinsic, Op, Type, Value};

const DEPTH_LIMIT: u32 = 12;
/// How many instructions a load may be moved past.
const FARTHEST_MOVE: usize = 64;

/// For each byte, lowest first: the value that it is a byte of and which, or nothing if it is zero.
type Bytes = [Option<(Value, u8)>; 8];

impl Combiner<'_, '_> {
    /// For the `or` or the sum of two parts.
    pub(super) fn assembled(&mut self, left: Value, right: Value) -> Option<Value> {
        let is_moved = |part: Value| {
            matches!(
                self.as_binary_with_constant(part),
                Some((BinaryOp::ShiftLeft | BinaryOp::LogicalShiftRight | BinaryOp::And, ..))
            )
        };
        let ty = self.type_of(left);
        let is_longer = matches!(self.as_binary(left), Some((BinaryOp::Or | BinaryOp::Add, _, last)) if is_moved(last));
        if !(16..=64).contains(&ty.bits())
            || !(is_moved(left) || is_moved(right) || self.as_cast(left).is_some() || is_longer)
            || !self.context.may_speculate()
        {
            return None;
        }
        let bytes = overlaid(self.bytes_of(left, DEPTH_LIMIT), self.bytes_of(right, DEPTH_LIMIT))?;
        let count = bytes.iter().take_while(|byte| byte.is_some()).count();
        let narrow =
            Type::integer(8 * count as u32).filter(|_| count > 1 && bytes[count..].iter().all(Option::is_none))?;
        let bytes: Vec<(Value, u8)> = bytes.into_iter().flatten().collect();
        let is_swap = bytes.iter().rev().zip(0..).all(|(&byte, index)| byte == (bytes[0].0, index));
        let swapped = match is_swap {
            true => self.resize(CastOp::ZeroExtend, bytes[0].0, narrow),
            false => match self.loaded_at_once(&bytes, narrow)? {
                (loaded, false) => return Some(self.resize(CastOp::ZeroExtend, loaded, ty)),
                (loaded, true) => loaded,
            },
        };
        let number = self.make(Op::Intrinsic(Intrinsic::ByteSwap), narrow, Flags::empty(), &[swapped]);
        Some(self.resize(CastOp::ZeroExtend, number, ty))
    }

    fn bytes_of(&self, value: Value, depth: u32) -> Bytes {
        let size = self.type_of(value).size() as usize;
        let own = std::array::from_fn(|index| (index < size).then_some((value, index as u8)));
        if depth == 0 || !self.has_one_use(value) && self.as_cast(value).is_none() {
            return own;
        }
        self.bytes_of_operands(value, depth - 1)
            .map_or(own, |bytes| std::array::from_fn(|index| bytes[index].filter(|_| index < size)))
    }

    fn bytes_of_operands(&self, value: Value, depth: u32) -> Option<Bytes> {
        let operand = |index: usize| {
            let operand = self.builder.operand(value, index);
            (8..=64).contains(&self.type_of(operand).bits()).then(|| self.bytes_of(operand, depth))
        };
        let constant = || self.constant(self.builder.operand(value, 1));
        let distance = || constant().filter(|&count| count % 8 == 0 && count < 64).map(|count| count as usize / 8);
        let picked = |from: Bytes, pick: &dyn Fn(usize) -> Option<usize>| {
            std::array::from_fn(|index| *from.get(pick(index)?)?)
        };
        let size = self.type_of(value).size() as usize;
        match self.builder[value].op {
            Op::Cast(CastOp::ZeroExtend | CastOp::Truncate) => operand(0),
            Op::Binary(BinaryOp::Or | BinaryOp::Add) if constant().is_none() => overlaid(operand(0)?, operand(1)?),
            Op::Binary(BinaryOp::ShiftLeft) => {
                distance().and_then(|distance| Some(picked(operand(0)?, &|index| index.checked_sub(distance))))
            }
            Op::Binary(BinaryOp::LogicalShiftRight) => {
                distance().and_then(|distance| Some(picked(operand(0)?, &|index| Some(index + distance))))
            }
            Op::Binary(BinaryOp::And) => {
                let mask = constant()
                    .map(u128::to_le_bytes)
                    .filter(|mask| mask.iter().all(|byte| matches!(byte, 0 | 0xff)))?;
                Some(picked(operand(0)?, &|index| (mask[index] != 0).then_some(index)))
            }
            Op::Intrinsic(Intrinsic::ByteSwap) => Some(picked(operand(0)?, &|index| (size - 1).checked_sub(index))),
            _ => None,
        }
    }

    /// Gives one load of all the bytes, and whether it has them in reverse.
    fn loaded_at_once(&mut self, bytes: &[(Value, u8)], ty: Type) -> Option<(Value, bool)> {
        // A report, or a fault, must name the line of its own access.
        if self.context.has(Attribute::MAY_REPORT) {
            return None;
        }
        let place_of = |&(load, byte): &(Value, u8)| {
            let is_plain = matches!(self.builder[load].op, Op::Load(_)) && self.builder[load].is_plain_access();
            let (base, offset) =
                self.builder.base_and_offset(*self.builder[load].operands.first().filter(|_| is_plain)?);
            Some((base, offset.checked_add(byte.into())?))
        };
        let places: Vec<(Value, i64)> = bytes.iter().map(place_of).collect::<Option<_>>()?;
        let follows = |step: i64| places.windows(2).all(|pair| pair[1] == (pair[0].0, pair[0].1.wrapping_add(step)));
        let is_reversed = if follows(1) { false } else { follows(-1).then_some(true)? };
        let earlier = self.builder[self.builder.block]
            .instructions
            .iter()
            .rev()
            .filter(|&&value| !self.builder[value].op.is_debug());
        let is_quiet = |&&value: &&Value| {
            let effects = Effects::of(self.builder, value, self.context.symbols);
            !effects.writes && !effects.is_observable
        };
        let unchanged: Vec<Value> = earlier.take(FARTHEST_MOVE).take_while(is_quiet).copied().collect();
        if !bytes.iter().all(|byte| unchanged.contains(&byte.0)) {
            return None;
        }
        let (base, offset) = places[if is_reversed { places.len() - 1 } else { 0 }];
        let address = self.builder.offset(base, offset);
        Some((self.make(Op::Load(Access::aligned(1)), ty, Flags::empty(), &[address]), is_reversed))
    }
}

/// Nothing unless each byte is zero in one of the two.
fn overlaid(left: Bytes, right: Bytes) -> Option<Bytes> {
    left.iter()
        .zip(&right)
        .all(|(left, right)| left.is_none() || right.is_none())
        .then(|| std::array::from_fn(|index| left[index].or(right[index])))
}
