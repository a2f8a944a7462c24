//! Building blocks for vectors: shuffles, parts and target operations.

use crate::{Builder, Op, Type, Value, target_result_type};
use sancc_options::operations::TargetOp;

impl Builder<'_> {
    /// Gives as many lanes as each operand has.
    pub fn shuffle(&mut self, first: Value, second: Value, picks: impl IntoIterator<Item = u8>) -> Value {
        self.shuffle_into(self[first].ty, first, second, picks)
    }

    pub fn shuffle_into(
        &mut self,
        ty: Type,
        first: Value,
        second: Value,
        picks: impl IntoIterator<Item = u8>,
    ) -> Value {
        let picks = self.picks(ty, picks);
        self.emit(Op::Shuffle, ty, &[first, second, picks])
    }

    /// The part of a vector that has so many bytes, and starts at this one.
    pub fn vector_part(&mut self, vector: Value, offset: u32, size: u32) -> Value {
        let whole = self[vector].ty;
        let ty = whole.resized(8 * size);
        if ty == whole {
            return vector;
        }
        if let Some(bytes) = self.pooled_bytes(vector) {
            let bytes = bytes[offset as usize..][..size as usize].to_vec();
            return self.pooled_constant(ty, &bytes);
        }
        let unused = self.undefined(whole);
        self.shuffle_into(ty, vector, unused, (offset / whole.lane().size()) as u8..)
    }

    pub fn halves(&mut self, vector: Value) -> [Value; 2] {
        let size = self[vector].ty.size() / 2;
        [0, size].map(|offset| self.vector_part(vector, offset, size))
    }

    pub fn join(&mut self, low: Value, high: Value) -> Value {
        let half = self[low].ty;
        self.shuffle_into(half.resized(2 * half.bits()), low, high, 0..)
    }

    /// A vector of so many bits, whose further lanes repeat those of `filler`.
    pub fn lengthened(&mut self, vector: Value, filler: Value, bits: u32) -> Value {
        let (ty, count) = (self[vector].ty.resized(bits), self[vector].ty.lane_count() as u8);
        self.shuffle_into(ty, vector, filler, (0..count).chain((count..2 * count).cycle()))
    }

    /// The vector with a shorter one of the same lanes in place of its bytes from `offset` on.
    pub fn with_vector_part(&mut self, vector: Value, offset: u32, part: Value) -> Value {
        let (ty, unused) = (self[vector].ty, self.function.undefined(self.function[part].ty));
        let (first, count) = (offset / ty.lane().size(), self[part].ty.lane_count());
        let long = self.lengthened(part, unused, ty.bits());
        let pick =
            |lane: u32| if (first..first + count).contains(&lane) { ty.lane_count() + lane - first } else { lane };
        self.shuffle(vector, long, (0..).map(|lane| pick(lane) as u8))
    }

    /// The lanes that are not constant go into parts of 128 bits, as the machine must do it.
    pub fn vector_of(&mut self, ty: Type, lanes: &[Value]) -> Value {
        let is_variable = |builder: &Self, lane: Value| builder.constant_bits(lane).is_none();
        if is_variable(self, lanes[0]) && lanes.iter().all(|&lane| lane == lanes[0]) {
            let unused = self.undefined(ty.resized(128));
            let first = self.emit(Op::InsertLane(0), ty.resized(128), &[unused, lanes[0]]);
            return self.shuffle_into(ty, first, first, std::iter::repeat(0));
        }
        if ty.bits() > 128 && lanes.iter().any(|&lane| is_variable(self, lane)) {
            let (low, high) = lanes.split_at(lanes.len() / 2);
            let [low, high] = [low, high].map(|half| self.vector_of(ty.resized(ty.bits() / 2), half));
            return self.join(low, high);
        }
        let known: Vec<u128> = lanes.iter().map(|&lane| self.constant_bits(lane).unwrap_or(0)).collect();
        let mut vector = self.constant_of_lanes(ty, known);
        for (index, &lane) in (0..).zip(lanes) {
            if is_variable(self, lane) {
                vector = self.emit(Op::InsertLane(index), ty, &[vector, lane]);
            }
        }
        vector
    }

    /// The same bits as another type of that size, or an integer at another width. A constant stays one.
    pub fn coerce(&mut self, value: Value, ty: Type) -> Value {
        match self.pooled_bytes(value).map(Vec::from) {
            Some(bytes) if ty.is_vector() => self.pooled_constant(ty, &bytes),
            _ if ty.is_integer() && self[value].ty.is_integer() => self.resize(value, ty, false),
            _ => self.reinterpret(value, ty),
        }
    }

    /// Gives each operand the type that the row has for it.
    pub fn target_operation(&mut self, op: TargetOp, operands: &[Value]) -> Value {
        let typed = op.row().operands().iter().zip(operands);
        let operands: Vec<Value> = typed.map(|(slot, &operand)| self.coerce(operand, slot.kind.into())).collect();
        self.emit(Op::Target(op), target_result_type(op), &operands)
    }

    /// The operation whose name has this end, for vectors of so many bits.
    pub fn vector_operation(&mut self, bits: u32, stem: &str, operands: &[Value]) -> Value {
        let width = if bits == 128 { String::new() } else { bits.to_string() };
        self.target_operation(TargetOp::known(&format!("_mm{width}_{stem}")), operands)
    }
}
