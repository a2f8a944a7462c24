//! Complex numbers and vectors. A vector that fills a register is an IR value; any other is worked on lane by lane in memory.

use crate::*;
use BinaryOperator as Op;

impl Lowering<'_, '_, '_> {
    fn parts(&mut self, value: Operand) -> (Value, Value) {
        match value {
            Operand::Complex(real, imaginary) => (real, imaginary),
            _ => (value.scalar(), self.zero_like(value.scalar())),
        }
    }

    /// `part` is the type of the parts. One operand may be real (C17 G.5).
    pub fn complex_binary(&mut self, operator: Op, left: Operand, right: Operand, part: Type) -> Operand {
        let ((a, b), (c, d)) = (self.parts(left), self.parts(right));
        let (is_left_real, is_right_real) = (matches!(left, Operand::Scalar(_)), matches!(right, Operand::Scalar(_)));
        let products = |this: &mut Self, outer: Op, [first, second, third, fourth]: [Value; 4]| {
            let (first, second) =
                (this.operation(Op::Multiply, first, second, part), this.operation(Op::Multiply, third, fourth, part));
            this.operation(outer, first, second, part)
        };
        let (real, imaginary) = match operator {
            Op::Equal | Op::NotEqual => {
                let (real, imaginary) = (self.compare(operator, a, c, part), self.compare(operator, b, d, part));
                let truth =
                    self.ir.binary(if operator == Op::Equal { BinaryOp::And } else { BinaryOp::Or }, real, imaginary);
                return Operand::Scalar(self.ir.resize(truth, ir::Type::I32, false));
            }
            Op::Add | Op::Subtract if is_right_real => (self.operation(operator, a, c, part), b),
            Op::Add | Op::Subtract if is_left_real => {
                (self.operation(operator, a, c, part), if operator == Op::Add { d } else { self.negated(d) })
            }
            Op::Add | Op::Subtract => (self.operation(operator, a, c, part), self.operation(operator, b, d, part)),
            _ if is_right_real => (self.operation(operator, a, c, part), self.operation(operator, b, c, part)),
            Op::Multiply if is_left_real => {
                (self.operation(operator, a, c, part), self.operation(operator, a, d, part))
            }
            _ if self.types.float(part).is_some() => return self.complex_routine(operator, [a, b, c, d]),
            Op::Multiply => (products(self, Op::Subtract, [a, c, b, d]), products(self, Op::Add, [a, d, b, c])),
            _ => {
                let (norm, real, imaginary) = (
                    products(self, Op::Add, [c, c, d, d]),
                    products(self, Op::Add, [a, c, b, d]),
                    products(self, Op::Subtract, [b, c, a, d]),
                );
                (self.operation(operator, real, norm, part), self.operation(operator, imaginary, norm, part))
            }
        };
        Operand::Complex(real, imaginary)
    }

    /// Calls libgcc's multiplication or division, which get infinities right.
    fn complex_routine(&mut self, operator: Op, parts: [Value; 4]) -> Operand {
        let ty = self.ir[parts[0]].ty;
        let mode = match ty {
            ir::Type::F32 => 's',
            ir::Type::F64 => 'd',
            ir::Type::F80 => 'x',
            _ => 't',
        };
        let name = format!("__{}{mode}c3", if operator == Op::Multiply { "mul" } else { "div" });
        if matches!(ty, ir::Type::F64 | ir::Type::F80) {
            let pair = self.call_runtime(&name, &[ty, ty], &parts);
            return Operand::Complex(self.ir.extract(pair, 0), self.ir.extract(pair, 1));
        }
        let place = Place::plain(self.ir.add_slot(ir::Slot::new(2 * u64::from(ty.size()), 16)), 16);
        if ty == ir::Type::F32 {
            let both = self.call_runtime(&name, &[ir::Type::F64], &parts);
            self.store_scalar(place, both);
        } else {
            self.call_runtime(&name, &[], &[&[place.address], &parts[..]].concat());
        }
        let second = self.displaced(place, ty.size().into());
        Operand::Complex(self.load_scalar(place, ty), self.load_scalar(second, ty))
    }

    pub fn convert_composite(&mut self, value: Operand, from: Type, to: Type) -> Operand {
        let (source, target) = (self.types.element(from), self.types.element(to));
        if self.types.vector(to).is_some() {
            return self.vector_from_lanes(to, |this, index| match this.types.vector(from) {
                Some(_) => {
                    let lane = this.lane(value, source, index);
                    this.convert_scalar(lane, source, target)
                }
                None => value.scalar(),
            });
        }
        if self.types.is_bool(to) {
            let truth = self.is_true(value, from);
            return Operand::Scalar(self.ir.resize(truth, ir::Type::I8, false));
        }
        let (real, imaginary) = self.parts(value);
        let real = self.convert_scalar(real, source, target);
        if self.types.is_complex(to) {
            Operand::Complex(real, self.convert_scalar(imaginary, source, target))
        } else {
            Operand::Scalar(real)
        }
    }

    pub fn reinterpret(&mut self, value: Operand, from: Type, to: Type) -> Operand {
        match (value, self.value_type(to)) {
            (Operand::Scalar(value), Some(ty)) if self.ir[value].ty.bits() == ty.bits() => {
                Operand::Scalar(self.reinterpret_scalar(value, ty))
            }
            _ => {
                let place = self.in_memory(value, from);
                self.load(Place { may_alias: true, ..place }, to)
            }
        }
    }

    pub fn lane(&mut self, vector: Operand, lane: Type, index: u32) -> Value {
        let ty = self.ir_type(lane);
        let Operand::Memory(place) = vector else {
            return self.ir.emit(ir::Op::ExtractLane(index as u8), ty, &[vector.scalar()]);
        };
        let place = self.displaced(Place { may_alias: true, ..place }, u64::from(index) * self.types.size(lane));
        self.load_scalar(place, ty)
    }

    pub fn vector_from_lanes(&mut self, ty: Type, mut lane: impl FnMut(&mut Self, u32) -> Value) -> Operand {
        let (element, count) = self.types.vector(ty).expect("the type is that of a vector");
        let lanes: Vec<Value> = (0..count).map(|index| lane(self, index)).collect();
        let Some(vector_type) = self.value_type(ty) else {
            let place = self.temporary(ty);
            for (index, lane) in (0..).zip(lanes) {
                let place = self.displaced(place, index * self.types.size(element));
                self.store_scalar(place, lane);
            }
            return Operand::Memory(place);
        };
        Operand::Scalar(self.ir.vector_of(vector_type, &lanes))
    }

    pub fn vector_binary(&mut self, operator: Op, left: Operand, right: Operand, ty: Type, result: Type) -> Operand {
        let lane = self.types.element(ty);
        let apply = |this: &mut Self, first: Value, second: Value| {
            if operator.is_comparison() {
                this.compare(operator, first, second, lane)
            } else {
                this.operation(operator, first, second, lane)
            }
        };
        let is_by_lane = match self.types.is_integer(lane) {
            true => matches!(operator, Op::Divide | Op::Remainder),
            false => operator.is_comparison() && (self.source.has_strict_floats || self.types.is_half(lane)),
        };
        match (left, right) {
            (Operand::Scalar(first), Operand::Scalar(second)) if !is_by_lane => {
                let (value, vector) = (apply(self, first, second), self.ir[first].ty);
                Operand::Scalar(if operator.is_comparison() { self.ir.spread(value, vector) } else { value })
            }
            _ => self.vector_from_lanes(result, |this, index| {
                let (first, second) = (this.lane(left, lane, index), this.lane(right, lane, index));
                let (value, ty) = (apply(this, first, second), this.ir_type(this.types.element(result)));
                this.ir.resize(value, ty, true)
            }),
        }
    }

    /// `picks` index the lanes of both vectors, one after the other.
    pub fn shuffle(&mut self, vectors: [Operand; 2], from: Type, picks: &[u32], to: Type) -> Operand {
        let (lane, count) = self.types.vector(from).expect("the type is that of a vector");
        if let ([Operand::Scalar(first), Operand::Scalar(second)], Some(ty)) = (vectors, self.value_type(to)) {
            return Operand::Scalar(self.ir.shuffle_into(ty, first, second, picks.iter().map(|&pick| pick as u8)));
        }
        self.vector_from_lanes(to, |this, index| {
            this.lane(vectors[(picks[index as usize] / count) as usize], lane, picks[index as usize] % count)
        })
    }
}
