//! How so many lanes lie in registers, and how they move between widths.
//!
//! Lanes that fill less than 128 bits lie at the low end of a register, and the rest of it means nothing.

use super::graph::{Range, fits};
use super::{Abilities, Attempt};
use sancc_ir::{BinaryOp, Builder, Predicate, Type, Value};
use sancc_options::Features;
use smallvec::SmallVec;

/// The registers that hold all the lanes, the lowest first.
pub type Parts = SmallVec<[Value; 4]>;

pub struct Registers<'b, 'f> {
    pub builder: &'b mut Builder<'f>,
    pub(super) abilities: Abilities,
    pub count: u32,
    pub bits: u32,
}

pub fn integer(bits: u32) -> Type {
    Type::integer(bits).expect("a lane has an integer's size")
}

impl Registers<'_, '_> {
    pub fn part_type(&self, lane: Type) -> Type {
        lane.resized((self.count * lane.bits()).clamp(128, self.bits))
    }

    pub fn part_count(&self, lane_bits: u32) -> u32 {
        (self.count * lane_bits).div_ceil(self.bits)
    }

    pub fn lanes_in_part(&self, lane_bits: u32) -> u32 {
        self.count / self.part_count(lane_bits)
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.builder[value].ty
    }

    /// The same register as other lanes.
    pub fn viewed(&mut self, part: Value, lane: Type) -> Value {
        self.builder.coerce(part, lane.resized(self.type_of(part).bits()))
    }

    pub fn constant(&mut self, ty: Type, lane: i128) -> Value {
        self.builder.constant_of_lanes(ty, std::iter::repeat(lane as u128))
    }

    pub fn with_constant(&mut self, op: BinaryOp, part: Value, number: i128) -> Value {
        let constant = self.constant(self.type_of(part), number);
        self.builder.binary(op, part, constant)
    }

    pub fn splat(&mut self, ty: Type, scalar: Value) -> Value {
        self.builder.vector_of(ty, &vec![scalar; ty.lane_count() as usize])
    }

    /// A target operation, at the width of its result or its first operand, whichever is greater.
    pub fn instruction(&mut self, stem: &str, result: Type, operands: &[Value]) -> Attempt<Value> {
        let bits = result.bits().max(self.type_of(operands[0]).bits());
        let is_of_floats =
            ["_ps", "_pd"].iter().any(|end| stem.ends_with(end) || stem.starts_with("cvt") && stem.contains(&end[1..]));
        if !self.abilities.has_instructions || (bits > 128 && !is_of_floats && !self.abilities.has(Features::AVX2)) {
            return Err("an operation has no vector form here");
        }
        let made = self.builder.vector_operation(bits, stem, operands);
        Ok(self.builder.coerce(made, result))
    }

    pub fn immediate(&mut self, number: i64) -> Value {
        self.builder.integer(Type::I32, number)
    }

    /// Lanes that are all ones where the comparison holds.
    pub fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        let mask = self.builder.compare(predicate, left, right);
        self.builder.spread(mask, self.type_of(left))
    }

    /// Lanes that are all ones where the number is negative.
    pub fn signs(&mut self, part: Value) -> Value {
        match self.type_of(part).lane().bits() {
            bits @ (16 | 32) => self.with_constant(BinaryOp::ArithmeticShiftRight, part, (bits - 1).into()),
            64 if !self.abilities.has(Features::SSE4_2) => {
                let halves = self.viewed(part, Type::I32);
                let signs = self.signs(halves);
                let high = self.builder.shuffle(signs, signs, (0..).map(|lane| lane | 1));
                self.viewed(high, Type::I64)
            }
            _ => {
                let zero = self.constant(self.type_of(part), 0);
                self.compare(Predicate::SignedGreater, zero, part)
            }
        }
    }

    /// Makes lanes of twice the width from their low and their high halves, in registers of 128 bits.
    pub fn interleave(&mut self, low: &[Value], high: &[Value]) -> Parts {
        let ty = self.type_of(low[0]);
        let (count, wide) = (ty.lane_count() as u8, integer(2 * ty.lane().bits()));
        let mut parts = Parts::new();
        for (index, half) in (0..self.part_count(wide.bits()) as usize).map(|part| (part / 2, part as u8 % 2)) {
            let picks = (0..).map(|lane| half * count / 2 + lane / 2 + lane % 2 * count);
            let mixed = self.builder.shuffle(low[index], high[index], picks);
            parts.push(self.viewed(mixed, wide));
        }
        parts
    }

    /// The low lanes of 128 bits, extended to fill a part.
    pub fn extend_low(&mut self, source: Value, bits: u32, is_signed: bool) -> Attempt<Value> {
        let stem =
            format!("cvtep{}{}_epi{bits}", if is_signed { 'i' } else { 'u' }, self.type_of(source).lane().bits());
        self.instruction(&stem, self.part_type(integer(bits)), &[source])
    }

    /// For an instruction that doubles the width of the low lanes of 128 bits: its operand for each part of the result.
    pub fn sources_for_doubling(&mut self, parts: &[Value]) -> Parts {
        let ty = self.type_of(parts[0]);
        let source = |part: usize| match (ty.bits(), part % 2) {
            (256, half) => self.builder.vector_part(parts[part / 2], 16 * half as u32, 16),
            (_, 0) => parts[part / 2],
            _ => self.builder.shuffle(
                parts[part / 2],
                parts[part / 2],
                (0..).map(|lane| lane | (ty.lane_count() as u8 / 2)),
            ),
        };
        let count = (self.count * 2 * ty.lane().bits()).div_ceil(self.bits);
        (0..count as usize).map(source).collect()
    }

    /// The lanes must hold numbers of the range.
    pub fn widen(&mut self, mut parts: Parts, bits: u32, range: Range) -> Attempt<Parts> {
        let is_signed = range.0 < 0;
        while let own = self.type_of(parts[0]).lane().bits()
            && own < bits
        {
            parts = if self.part_type(integer(2 * own)).bits() > 128 {
                let sources = self.sources_for_doubling(&parts);
                sources.into_iter().map(|source| self.extend_low(source, 2 * own, is_signed)).collect::<Attempt<_>>()?
            } else {
                let upper_half = |&part: &Value| match range {
                    (-1, 0) => part,
                    _ if is_signed => self.signs(part),
                    _ => self.constant(self.type_of(part), 0),
                };
                let upper: Parts = parts.iter().map(upper_half).collect();
                self.interleave(&parts, &upper)
            };
        }
        Ok(parts)
    }

    /// Keeps the low bits. If the range is given, numbers outside it may instead become its nearer end.
    pub fn narrow(&mut self, mut parts: Parts, bits: u32, mut range: Option<Range>) -> Attempt<Parts> {
        while let own = self.type_of(parts[0]).lane().bits()
            && own > bits
        {
            let can_pack = |range: &Range| {
                fits(*range, bits, true)
                    || (fits(*range, bits, false) && (bits == 8 || self.abilities.has(Features::SSE4_1)))
            };
            if own < 64 && !range.as_ref().is_some_and(can_pack) {
                let is_signed = bits == 16 && !self.abilities.has(Features::SSE4_1);
                for part in &mut parts {
                    *part = match is_signed {
                        true => {
                            let raised = self.with_constant(BinaryOp::ShiftLeft, *part, 16);
                            self.with_constant(BinaryOp::ArithmeticShiftRight, raised, 16)
                        }
                        false => self.with_constant(BinaryOp::And, *part, (1 << bits) - 1),
                    };
                }
                range = Some(super::graph::full_range(bits, is_signed));
            }
            let is_signed = range.is_some_and(|range| fits(range, own / 2, true));
            parts = parts.chunks(2).map(|pair| self.pack(pair, is_signed)).collect::<Attempt<_>>()?;
        }
        Ok(parts)
    }

    /// Halves the lanes of one part or two.
    fn pack(&mut self, pair: &[Value], is_signed: bool) -> Attempt<Value> {
        let [low, high] = match *pair {
            [only] if self.type_of(only).bits() > 128 => self.builder.halves(only),
            _ => [pair[0], pair[pair.len() - 1]],
        };
        let (own, width) = (self.type_of(low).lane().bits(), self.type_of(low).bits());
        let ty = integer(own / 2).resized(width);
        let packed = match own {
            64 if width == 128 => {
                let [low, high] = [low, high].map(|part| self.viewed(part, Type::I32));
                self.builder.shuffle(low, high, [0, 2, 4, 6])
            }
            64 => {
                let even_lanes = self.immediate(0b1000_1000);
                self.instruction("shuffle_ps", ty, &[low, high, even_lanes])?
            }
            _ => self.instruction(&format!("pack{}_epi{own}", if is_signed { "s" } else { "us" }), ty, &[low, high])?,
        };
        if width == 128 {
            return Ok(packed);
        }
        // Each half of the registers was packed by itself.
        let in_order = self.immediate(0b1101_1000);
        self.instruction("permute4x64_epi64", ty, &[packed, in_order])
    }

    pub fn blend(&mut self, mask: Value, if_true: Value, if_false: Value) -> Attempt<Value> {
        let (ty, lanes) = (self.type_of(if_true), self.type_of(mask));
        let [is_true_zero, is_false_zero] = [if_true, if_false].map(|arm| self.builder.is_zero(arm));
        if self.abilities.has(Features::AVX) && !is_true_zero && !is_false_zero {
            let stem = match lanes.lane().bits() {
                32 => "blendv_ps",
                64 => "blendv_pd",
                _ => "blendv_epi8",
            };
            return self.instruction(stem, ty, &[if_false, if_true, mask]);
        }
        let [if_true, if_false] = [if_true, if_false].map(|arm| self.builder.coerce(arm, lanes));
        let chosen = match (is_true_zero, is_false_zero) {
            (_, true) => self.builder.binary(BinaryOp::And, mask, if_true),
            (true, _) => self.and_not(mask, if_false),
            _ => {
                let (taken, kept) = (self.builder.binary(BinaryOp::And, if_true, mask), self.and_not(mask, if_false));
                self.builder.binary(BinaryOp::Or, kept, taken)
            }
        };
        Ok(self.builder.coerce(chosen, ty))
    }

    /// Selection makes one instruction of it.
    fn and_not(&mut self, mask: Value, part: Value) -> Value {
        let opposite = self.with_constant(BinaryOp::Xor, mask, -1);
        self.builder.binary(BinaryOp::And, opposite, part)
    }

    /// Puts the last lane first.
    pub fn reversed(&mut self, parts: Parts) -> Parts {
        let count = self.lanes_in_part(self.type_of(parts[0]).lane().bits()) as u8;
        parts.into_iter().rev().map(|part| self.permuted(part, |lane| lane ^ (count - 1))).collect()
    }

    /// For an order in which each lane's number has some of its bits flipped.
    pub fn permuted(&mut self, part: Value, pick: impl Fn(u8) -> u8) -> Value {
        let (ty, flipped) = (self.type_of(part), pick(0));
        let in_half = (128 / ty.lane().bits()) as u8;
        if ty.lane() == Type::I8 && flipped & 1 == 1 && !self.abilities.features.contains(Features::SSSE3) {
            let words = self.viewed(part, Type::I16);
            let [up, down] =
                [BinaryOp::ShiftLeft, BinaryOp::LogicalShiftRight].map(|op| self.with_constant(op, words, 8));
            let swapped = self.builder.binary(BinaryOp::Or, up, down);
            let words = self.builder.shuffle(swapped, swapped, (0..).map(|lane| lane ^ (flipped / 2)));
            return self.viewed(words, Type::I8);
        }
        if ty.lane().bits() < 32 && flipped >= in_half {
            let within = self.builder.shuffle(part, part, (0..).map(|lane| lane ^ (flipped % in_half)));
            return self.builder.shuffle(within, within, (0..).map(|lane| lane ^ in_half));
        }
        self.builder.shuffle(part, part, (0..).map(pick))
    }
}
