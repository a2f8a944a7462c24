//! Reads the instructions on lanes, and works lane by lane where the IR has no instruction or no such vector.

use super::body::Body;
use super::constants::Literal;
use super::forms::Form;
use super::values::{Operand, Parts};
use super::*;
use smallvec::{SmallVec, smallvec};

/// A vector of integers that a mask can be spread over.
fn spread_type(mask: Type) -> Type {
    let lane = Type::integer((128 / mask.lane_count()).max(8));
    lane.and_then(|lane| Type::vector(lane, mask.lane_count())).expect("a mask has 2 to 64 lanes")
}

impl Body<'_, '_, '_> {
    pub(super) fn lanes_of(&mut self, operand: &Operand) -> Parts {
        let Some(ty) = self.carrier(&operand.form).filter(|ty| ty.is_vector()) else { return operand.parts.clone() };
        let vector =
            if ty.is_mask() { self.builder.spread(operand.parts[0], spread_type(ty)) } else { operand.parts[0] };
        let lane = |index: u8| {
            let lane = self.builder.emit(Op::ExtractLane(index), self.builder[vector].ty.lane(), &[vector]);
            self.builder.resize(lane, ty.lane(), false)
        };
        (0..ty.lane_count() as u8).map(lane).collect()
    }

    fn joined(&mut self, form: &Form, lanes: Parts) -> Parsed<Parts> {
        let lane = self.single_type(&form.lane())?;
        if lanes.iter().any(|&each| self.builder[each].ty != lane) {
            return self.refuse("a lane has another type");
        }
        Ok(match self.carrier(form) {
            Some(ty) if ty.is_mask() => {
                let wide = spread_type(ty);
                let lanes: Vec<Value> =
                    lanes.iter().map(|&lane| self.builder.resize(lane, wide.lane(), false)).collect();
                let (vector, zero) = (self.builder.vector_of(wide, &lanes), self.builder.constant(wide, 0));
                smallvec![self.builder.compare(Predicate::NotEqual, vector, zero)]
            }
            Some(ty) if ty.is_vector() => smallvec![self.builder.vector_of(ty, &lanes)],
            _ => lanes,
        })
    }

    /// `compute` gets a lane of each vector, and any other operand as it is. A scalar result has one lane.
    pub(super) fn lane_by_lane(
        &mut self,
        result: &Form,
        operands: &[Operand],
        mut compute: impl FnMut(&mut Self, &[Value]) -> Parsed<Value>,
    ) -> Parsed<Parts> {
        let count = if let Form::Vector(_, count) = *result { count as usize } else { 1 };
        let mut columns = SmallVec::<[Parts; 3]>::new();
        for operand in operands {
            columns.push(match operand.form {
                Form::Vector(_, own) if own as usize == count => self.lanes_of(operand),
                Form::Vector(..) => return self.refuse("the vectors differ in their number of lanes"),
                _ => smallvec![self.single(operand)?; count],
            });
        }
        let row = |index: usize| columns.iter().map(|column| column[index]).collect::<SmallVec<[Value; 3]>>();
        let lanes = (0..count).map(|index| compute(self, &row(index))).collect::<Parsed<Parts>>()?;
        if let Form::Vector(..) = result { self.joined(result, lanes) } else { Ok(lanes) }
    }

    /// For an operation that the IR can do on whole vectors.
    pub(super) fn at_once_or_by_lane(
        &mut self,
        result: &Form,
        operands: &[Operand],
        mut compute: impl FnMut(&mut Self, &[Value]) -> Parsed<Value>,
    ) -> Parsed<Parts> {
        if self.carrier(result).is_none() || operands.iter().any(|operand| self.carrier(&operand.form).is_none()) {
            return self.lane_by_lane(result, operands, compute);
        }
        let wholes: SmallVec<[Value; 3]> = operands.iter().map(|operand| operand.parts[0]).collect();
        Ok(smallvec![compute(self, &wholes)?])
    }

    /// The lane that a constant names, if the vector has it.
    fn fixed_lane(&self, vector: &Operand, index: Value) -> Option<u8> {
        let is_whole = self.carrier(&vector.form).is_some();
        let lane = self.builder.constant_bits(index).filter(|&lane| lane < vector.form.member_count().into());
        lane.filter(|_| is_whole).map(|lane| lane as u8)
    }

    fn select_if_lane(&mut self, index: Value, lane: usize, chosen: Value, other: Value) -> Value {
        if let Some(known) = self.builder.constant_bits(index) {
            return if known == lane as u128 { chosen } else { other };
        }
        let index = self.builder.resize(index, Type::I64, false);
        let is_it = self.builder.compare_with_constant(Predicate::Equal, index, lane as i64);
        self.builder.select(is_it, chosen, other)
    }

    /// The rest of an `extractelement`.
    pub(super) fn lane_extraction(&mut self) -> Parsed<Value> {
        let [vector, index] = self.operands()?;
        let (Form::Vector(ty, _), index) = (&vector.form, self.single(&index)?) else {
            return self.refuse_operands("extractelement");
        };
        if let Some(lane) = self.fixed_lane(&vector, index) {
            return Ok(self.builder.emit(Op::ExtractLane(lane), *ty, &vector.parts));
        }
        let lanes = self.lanes_of(&vector);
        Ok((1..lanes.len()).fold(lanes[0], |other, lane| self.select_if_lane(index, lane, lanes[lane], other)))
    }

    /// The rest of an `insertelement`.
    pub(super) fn lane_insertion(&mut self) -> Parsed<Parts> {
        let [vector, new, index] = self.operands()?;
        let (new, index) = (self.single(&new)?, self.single(&index)?);
        if !matches!(vector.form, Form::Vector(..)) {
            return self.refuse_operands("insertelement");
        }
        if let Some(lane) = self.fixed_lane(&vector, index) {
            let whole = vector.parts[0];
            return Ok(smallvec![self.builder.emit(Op::InsertLane(lane), self.builder[whole].ty, &[whole, new])]);
        }
        let lanes = self.lanes_of(&vector).into_iter().enumerate();
        let lanes = lanes.map(|(lane, old)| self.select_if_lane(index, lane, new, old)).collect();
        self.joined(&vector.form, lanes)
    }

    /// The rest of a `shufflevector`.
    pub(super) fn shuffle(&mut self) -> Parsed<Parts> {
        let [left, right] = self.operands()?;
        self.expect(",")?;
        let pattern = self.parser.form()?;
        let pick = |lane: &Literal| if let Literal::Number(number) = lane { number.bits } else { 0 };
        let picks: Vec<u128> = match self.parser.literal(&pattern, 0)? {
            Literal::Members(lanes) => lanes.iter().map(pick).collect(),
            _ => vec![0; pattern.member_count().min(1024) as usize],
        };
        let result = match (&left.form, pattern) {
            (&Form::Vector(lane, own), Form::Vector(_, count))
                if left.form == right.form && picks.iter().all(|&pick| pick < (2 * own).into()) =>
            {
                Form::Vector(lane, count)
            }
            _ => return self.refuse("a shuffle must pick, from its two vectors, the lanes of a vector"),
        };
        match self.carrier(&left.form).zip(self.carrier(&result)) {
            Some((from, ty)) if !ty.is_mask() || from == ty => {
                let picks = picks.into_iter().map(|pick| pick as u8);
                Ok(smallvec![self.builder.shuffle_into(ty, left.parts[0], right.parts[0], picks)])
            }
            _ => {
                let lanes = [self.lanes_of(&left), self.lanes_of(&right)].concat();
                self.joined(&result, picks.into_iter().map(|pick| lanes[pick as usize]).collect())
            }
        }
    }

    /// A vector of `i1` as an integer with a bit for each lane.
    pub(super) fn bits_of_truths(&mut self, truths: &Operand, to: &Form) -> Parsed<Parts> {
        let ty = self.single_type(to)?;
        if !ty.is_integer() {
            return self.refuse_operands("bitcast");
        }
        let mut all = self.builder.constant(ty, 0);
        for (position, truth) in (0..).zip(self.lanes_of(truths)) {
            let bit = self.builder.resize(truth, ty, false);
            let placed = self.builder.binary_with_constant(BinaryOp::ShiftLeft, bit, position);
            all = self.builder.binary(BinaryOp::Or, all, placed);
        }
        Ok(smallvec![all])
    }

    pub(super) fn truths_of_bits(&mut self, bits: &Operand, to: &Form) -> Parsed<Parts> {
        let all = self.single(bits)?;
        if !self.builder[all].ty.is_integer() {
            return self.refuse_operands("bitcast");
        }
        let truth = |position: i64| {
            let lowered = self.builder.binary_with_constant(BinaryOp::LogicalShiftRight, all, position);
            self.builder.resize(lowered, Type::I1, false)
        };
        let lanes = (0..to.member_count() as i64).map(truth).collect();
        self.joined(to, lanes)
    }
}
