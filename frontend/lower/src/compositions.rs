//! Spells out the intrinsics whose rows are expressions.

use crate::target_operations::call;
use sancc_ir::{Access, BinaryOp, Builder, Op, Predicate, Slot, Type, Value};
use sancc_options::operations::{Composed, Expression, TargetFunction};

pub fn spell_out(builder: &mut Builder, composed: &Composed, arguments: &[Value]) -> Option<Value> {
    let (lane, result) = (Type::from(composed.lane), composed.result.map(Type::from));
    let mut speller = Speller { builder, arguments, lane };
    let value = speller.evaluate(&composed.body, result.unwrap_or(lane));
    result.map(|ty| builder.coerce(value, ty))
}

struct Speller<'s, 'f> {
    builder: &'s mut Builder<'f>,
    arguments: &'s [Value],
    lane: Type,
}

impl Speller<'_, '_> {
    /// `wanted` has the size that the value must have, where nothing else says.
    fn evaluate(&mut self, expression: &Expression, wanted: Type) -> Value {
        match expression {
            &Expression::Parameter(index) => self.arguments[index],
            Expression::Word(word) => self.number(word, wanted),
            Expression::Call(name, operands) => match TargetFunction::named(name) {
                Some(function) => {
                    let typed = operands.iter().zip(function.signature().1.into_iter().map(Type::from));
                    let values: Vec<Value> = typed.map(|(operand, ty)| self.evaluate_as(operand, ty)).collect();
                    call(self.builder, function, &values).unwrap_or(Value::NONE)
                }
                None => self.primitive(name, operands, wanted),
            },
        }
    }

    fn evaluate_as(&mut self, expression: &Expression, ty: Type) -> Value {
        let value = self.evaluate(expression, ty);
        self.builder.coerce(value, ty)
    }

    /// In every lane, if it is a vector.
    fn number(&mut self, word: &str, wanted: Type) -> Value {
        let lane = if wanted.is_vector() { self.lane } else { wanted };
        let float =
            |number: f64| if lane == Type::F32 { (number as f32).to_bits().into() } else { number.to_bits().into() };
        let bits: u128 = match (word, lane.is_float()) {
            ("most", true) => float(f64::INFINITY),
            ("least", true) => float(f64::NEG_INFINITY),
            ("most", false) => lane.mask() >> 1,
            ("least", false) => 1 << (lane.bits() - 1),
            (_, true) => float(word.parse().expect("it is a number")),
            _ => word.parse::<i128>().expect("it is a number") as u128,
        };
        match wanted.is_vector() {
            true => self.builder.constant_of_lanes(lane.resized(wanted.bits()), std::iter::repeat(bits)),
            false => self.builder.constant(lane, bits),
        }
    }

    /// A vector in the row's lanes, or in integers of their size. A scalar stays as it is.
    fn in_lanes(&mut self, value: Value, are_bits: bool) -> Value {
        let ty = self.builder[value].ty;
        let lane = if are_bits { self.lane.with_integer_lanes().unwrap_or(self.lane) } else { self.lane };
        if ty.is_vector() { self.builder.coerce(value, lane.resized(ty.bits())) } else { value }
    }

    fn binary(&mut self, name: &str, left: Value, right: Value) -> Value {
        if let Some(function) = TargetFunction::named(name) {
            let ty = Type::from(function.signature().1[0]);
            let values = [left, right].map(|value| self.builder.coerce(value, ty));
            return call(self.builder, function, &values).expect("it has a result");
        }
        let is_bitwise = matches!(name, "and" | "or" | "xor");
        let keyword = if self.lane.is_float() && !is_bitwise { format!("f{name}") } else { name.to_owned() };
        let op = BinaryOp::from_keyword(&keyword).unwrap_or_else(|| panic!("'{name}' is no primitive"));
        let [left, right] = [left, right].map(|value| self.in_lanes(value, is_bitwise));
        self.builder.binary(op, left, right)
    }

    fn primitive(&mut self, name: &str, operands: &[Expression], wanted: Type) -> Value {
        match (name, operands) {
            ("set" | "setr", []) => {
                let mut given = self.arguments.to_vec();
                if name == "set" {
                    given.reverse();
                }
                let ty = self.lane.resized(wanted.bits());
                self.builder.vector_of(ty, &Vec::from_iter(given.into_iter().cycle().take(ty.lane_count() as usize)))
            }
            ("then", [first, second]) => {
                self.evaluate(first, wanted);
                self.evaluate(second, wanted)
            }
            ("reduce", [Expression::Word(operation), vector]) => {
                let vector = self.evaluate(vector, wanted);
                self.reduce(operation, vector)
            }
            (_, [only]) => {
                let only = self.evaluate(only, wanted);
                self.unary(name, only, wanted)
            }
            (_, [first, rest @ ..]) => {
                let first = self.evaluate(first, wanted);
                let like_first = if name == "lane" { Type::I32 } else { self.builder[first].ty };
                let rest: Vec<Value> = rest.iter().map(|operand| self.evaluate(operand, like_first)).collect();
                self.with_several(name, first, &rest)
            }
            _ => panic!("'{name}' is no primitive"),
        }
    }

    fn unary(&mut self, name: &str, value: Value, wanted: Type) -> Value {
        let own = self.builder[value].ty;
        match name {
            "load" => self.builder.load(wanted, value, Access::natural(wanted)),
            "loadu" => self.builder.load(wanted, value, Access::aligned(1)),
            "load_lane" => self.builder.load(self.lane, value, Access::aligned(1)),
            "low" => self.builder.vector_part(value, 0, own.size() / 2),
            "high" => self.builder.vector_part(value, own.size() / 2, own.size() / 2),
            "resize" if wanted.bits() < own.bits() => self.builder.vector_part(value, 0, wanted.size()),
            "resize" | "extend" | "splat" if own.is_vector() => {
                let filler = match name {
                    "resize" => self.builder.undefined(own),
                    "extend" => self.builder.constant(own, 0),
                    _ => value,
                };
                self.builder.lengthened(value, filler, wanted.bits())
            }
            "splat" => {
                let ty = own.resized(wanted.bits());
                self.builder.vector_of(ty, &vec![value; ty.lane_count() as usize])
            }
            "not" => {
                let bits = self.in_lanes(value, true);
                self.builder.binary_with_constant(BinaryOp::Xor, bits, -1)
            }
            "is_zero" => {
                let truth = self.builder.compare_with_constant(Predicate::Equal, value, 0);
                self.builder.resize(truth, Type::I8, false)
            }
            _ => panic!("'{name}' is no primitive"),
        }
    }

    fn with_several(&mut self, name: &str, first: Value, rest: &[Value]) -> Value {
        match (name, rest) {
            ("join", &[high]) => self.builder.join(first, high),
            ("store", &[stored]) => self.builder.store(first, stored, Access::natural(self.builder[stored].ty)),
            ("storeu", &[stored]) => self.builder.store(first, stored, Access::aligned(1)),
            ("lane", &[index]) => self.at_lane(first, None, index),
            ("with_lane", &[scalar, index]) => self.at_lane(first, Some(scalar), index),
            // The count is a byte, and may be the width or more.
            ("shift_left" | "shift_right", &[count]) => {
                let (ty, count) = (self.builder[first].ty, self.builder.resize(count, Type::I8, false));
                let fits = self.builder.compare_with_constant(Predicate::UnsignedLess, count, ty.bits().into());
                let op = if name == "shift_left" { BinaryOp::ShiftLeft } else { BinaryOp::LogicalShiftRight };
                let (count, zero) = (self.builder.resize(count, ty, false), self.builder.constant(ty, 0));
                let shifted = self.builder.binary(op, first, count);
                self.builder.select(fits, shifted, zero)
            }
            _ => self.binary(name, first, rest[0]),
        }
    }

    /// Reads a lane, or gives the vector with a scalar there. The index wraps.
    fn at_lane(&mut self, vector: Value, scalar: Option<Value>, index: Value) -> Value {
        let vector = self.in_lanes(vector, false);
        let (ty, scalar) = (self.builder[vector].ty, scalar.map(|scalar| self.builder.coerce(scalar, self.lane)));
        if let Some(index) = self.builder.constant_bits(index) {
            let index = (index % u128::from(ty.lane_count())) as u8;
            return match scalar {
                Some(scalar) => self.builder.emit(Op::InsertLane(index), ty, &[vector, scalar]),
                None => self.builder.emit(Op::ExtractLane(index), self.lane, &[vector]),
            };
        }
        let (copy, index) =
            (self.builder.add_slot(Slot::new(ty.size().into(), 16)), self.builder.resize(index, Type::I64, false));
        self.builder.store(copy, vector, Access::aligned(16));
        let index = self.builder.binary_with_constant(BinaryOp::And, index, i64::from(ty.lane_count()) - 1);
        let offset = self.builder.binary_with_constant(BinaryOp::Multiply, index, self.lane.size().into());
        let address = self.builder.pointer_add(copy, offset);
        let Some(scalar) = scalar else { return self.builder.load(self.lane, address, Access::natural(self.lane)) };
        self.builder.store(address, scalar, Access::natural(self.lane));
        self.builder.load(ty, copy, Access::aligned(16))
    }

    /// Combines the halves, then the halves of that, and so on. A row is for one width, and so keeps it.
    fn reduce(&mut self, operation: &str, vector: Value) -> Value {
        let mut vector = self.in_lanes(vector, false);
        let mut distance = self.builder[vector].ty.lane_count() as u8 / 2;
        while distance > 0 {
            let [one, other] = if self.builder[vector].ty.bits() > 128 && !operation.starts_with('_') {
                self.builder.halves(vector)
            } else {
                [vector, self.builder.shuffle(vector, vector, (0..).map(|lane| lane ^ distance))]
            };
            let combined = self.binary(operation, one, other);
            (vector, distance) = (self.in_lanes(combined, false), distance / 2);
        }
        self.builder.emit(Op::ExtractLane(0), self.lane, &[vector])
    }
}
