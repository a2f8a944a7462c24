//! Turns what induction has found into instructions, outside the loop.

use super::{Assumption, Recurrence, Rounds, SimpleLoop, Sum, Term};
use crate::fold;
use rustc_hash::FxHashMap;
use sancc_ir::{BinaryOp, Builder, CastOp, Flags, Instruction, Op, Predicate, Type, Value};

/// Times 3, it is 1 in 64 bits.
const ONE_THIRD: i64 = 0xaaaa_aaaa_aaaa_aaab_u64 as i64;

/// It remembers what it has made, so each block that it is used in must be dominated by the earlier ones.
#[derive(Clone)]
pub struct Expander {
    shape: Option<SimpleLoop>,
    copies: FxHashMap<Value, Value>,
    integers: FxHashMap<Sum, Value>,
    pointers: FxHashMap<Sum, Value>,
}

/// Constants stay constants, so that a client can see what needs no test.
fn binary(builder: &mut Builder, op: BinaryOp, left: Value, right: Value) -> Value {
    let (ty, constants) = (builder[left].ty, builder.constant_bits(left).zip(builder.constant_bits(right)));
    match constants.and_then(|(left, right)| fold::binary(op, ty, left, right)) {
        Some(bits) => builder.constant(ty, bits),
        None => builder.binary(op, left, right),
    }
}

fn with_constant(builder: &mut Builder, op: BinaryOp, left: Value, right: i64) -> Value {
    let right = builder.function.integer(builder.function[left].ty, right);
    binary(builder, op, left, right)
}

impl Expander {
    pub fn new(shape: Option<SimpleLoop>) -> Self {
        Self { shape, copies: Default::default(), integers: Default::default(), pointers: Default::default() }
    }

    /// For a value that `Induction::is_fixed` accepts.
    pub fn value(&mut self, builder: &mut Builder, value: Value) -> Value {
        let value = builder.resolve(value);
        if !self.shape.as_ref().is_some_and(|shape| shape.defines(builder, value)) {
            return value;
        }
        if let Some(&copy) = self.copies.get(&value) {
            return copy;
        }
        let original = builder[value].clone();
        let operands = original.operands.iter().map(|&operand| self.value(builder, operand)).collect();
        // A fault of a load must name its line.
        let location = if original.op.is_pure() { builder.location } else { original.location };
        let copy = Instruction { operands, location, flags: original.flags - Flags::PROMISES, ..original };
        let copy = builder.values.push(copy);
        builder.keep(copy);
        self.copies.insert(value, copy);
        copy
    }

    pub fn integer(&mut self, builder: &mut Builder, sum: &Sum) -> Value {
        let ty = Type::integer(sum.bits).expect("a sum has the width of some integer");
        if let Some(number) = sum.as_constant() {
            return builder.integer(ty, number);
        }
        if let Some(&known) = self.integers.get(sum) {
            return known;
        }
        let mut total = None;
        if sum.constant != 0 {
            let variable = self.integer(builder, &sum.without_constant());
            total = Some(with_constant(builder, BinaryOp::Add, variable, sum.constant));
        } else {
            let (added, taken): (Vec<_>, Vec<_>) = sum.terms.iter().partition(|entry| entry.1 > 0);
            for (term, factor) in added.into_iter().chain(taken) {
                let (op, factor) = match total {
                    Some(_) if *factor < 0 => (BinaryOp::Subtract, factor.wrapping_neg()),
                    _ => (BinaryOp::Add, *factor),
                };
                let term = self.term(builder, term, ty);
                let term = if factor == 1 { term } else { with_constant(builder, BinaryOp::Multiply, term, factor) };
                total = Some(total.map_or(term, |total| binary(builder, op, total, term)));
            }
        }
        let total = total.expect("it has a term");
        self.integers.insert(sum.clone(), total);
        total
    }

    fn term(&mut self, builder: &mut Builder, term: &Term, ty: Type) -> Value {
        match term {
            Term::Value(value) => {
                let mut value = self.value(builder, *value);
                if builder[value].ty == Type::Pointer {
                    value = builder.cast(CastOp::PointerToInteger, value, Type::I64);
                }
                builder.resize(value, ty, false)
            }
            Term::Extension(is_signed, narrow) => {
                let narrow = self.integer(builder, narrow);
                builder.resize(narrow, ty, *is_signed)
            }
            Term::Product(left, right) => {
                let [left, right] = [left, right].map(|factor| self.integer(builder, &factor.truncated(ty.bits())));
                binary(builder, BinaryOp::Multiply, left, right)
            }
        }
    }

    /// The result is derived from the sum's one pointer, as the loop's own was.
    pub fn pointer(&mut self, builder: &mut Builder, sum: &Sum) -> Value {
        if sum.constant != 0 {
            let variable = self.pointer(builder, &sum.without_constant());
            return builder.offset(variable, sum.constant);
        }
        if let Some(&known) = self.pointers.get(sum) {
            return known;
        }
        let base = sum.base(builder).expect("an address has a pointer among its terms");
        let (rest, base) = (sum.minus(&Sum::of(64, Term::Value(base))), self.value(builder, base));
        let pointer = match rest.as_constant() {
            Some(offset) => builder.offset(base, offset),
            None => {
                let offset = self.integer(builder, &rest);
                builder.pointer_add(base, offset)
            }
        };
        self.pointers.insert(sum.clone(), pointer);
        pointer
    }

    pub fn of_type(&mut self, builder: &mut Builder, sum: &Sum, ty: Type) -> Value {
        if ty == Type::Pointer { self.pointer(builder, sum) } else { self.integer(builder, sum) }
    }

    /// The sum that a value of 64 bits is.
    pub fn sum_of(builder: &Builder, value: Value) -> Sum {
        builder.signed_constant(value).map_or(Sum::of(64, Term::Value(value)), |number| Sum::number(64, number))
    }

    /// What a recurrence is in the round of this number.
    pub fn in_round(&mut self, builder: &mut Builder, recurrence: &Recurrence, round: Value) -> Sum {
        let (mut total, number) = (recurrence.start().clone(), Self::sum_of(builder, round));
        let mut binomial = number.clone();
        for (coefficient, degree) in recurrence.coefficients.iter().zip(0..).skip(1) {
            if degree == 2 {
                // Of a number and the one before it, the even one is halved before the product can overflow.
                let half = with_constant(builder, BinaryOp::LogicalShiftRight, round, 1);
                let before = self.integer(builder, &number.offset(-1));
                let odd = with_constant(builder, BinaryOp::Or, before, 1);
                binomial = Self::sum_of(builder, half).times(&Self::sum_of(builder, odd));
            } else if degree == 3 {
                binomial = binomial.times(&number.offset(-2)).scaled(ONE_THIRD);
            }
            total = total.plus(&coefficient.times(&binomial.truncated(total.bits)));
        }
        total
    }

    /// The number of the last round, in 64 bits.
    pub fn last_round(&mut self, builder: &mut Builder, rounds: &Rounds) -> Value {
        if let Some(last) = rounds.constant_last() {
            return builder.constant(Type::I64, last.into());
        }
        let mut last = self.integer(builder, &rounds.distance);
        if rounds.stride > 1 {
            last = with_constant(builder, BinaryOp::UnsignedDivide, last, rounds.stride as i64);
        }
        if let Some((predicate, left, right)) = &rounds.second_round {
            let (goes_on, zero) = (
                self.compare(builder, *predicate, left, right),
                builder.function.integer(builder.function[last].ty, 0),
            );
            let more = with_constant(builder, BinaryOp::Add, last, 1);
            last = builder.select(goes_on, more, zero);
        }
        builder.resize(last, Type::I64, false)
    }

    /// It is no comparison of the program's, so a fuzzer is not told of it.
    pub fn compare(&mut self, builder: &mut Builder, predicate: Predicate, left: &Sum, right: &Sum) -> Value {
        let [left, right] = [left, right].map(|side| self.integer(builder, side));
        if let Some((first, second)) = builder.constant_bits(left).zip(builder.constant_bits(right)) {
            return builder.function.boolean(predicate.evaluate(builder.function[left].ty, first, second));
        }
        let holds = builder.emit(Op::Compare(predicate), Type::I1, &[left, right]);
        builder.flagged(holds, Flags::NO_SANITIZE)
    }

    pub fn test(&mut self, builder: &mut Builder, assumption: &Assumption, last: Value) -> Value {
        match assumption {
            Assumption::Holds(predicate, left, right) => self.compare(builder, *predicate, left, right),
            Assumption::Divides(divisor, number) => {
                let whole = self.integer(builder, number);
                let rest = with_constant(builder, BinaryOp::UnsignedRemainder, whole, *divisor as i64);
                let rest = Sum::of(number.bits, Term::Value(rest));
                self.compare(builder, Predicate::Equal, &rest, &Sum::number(number.bits, 0))
            }
            Assumption::NoWrap { start, step, is_signed } => {
                let (lowest, count) = (if *is_signed { -1 << (start.bits - 1) } else { 0 }, 1i64 << start.bits);
                let start = start.extended(*is_signed);
                let room = if *step > 0 { start.scaled(-1).offset(lowest + count - 1) } else { start.offset(-lowest) };
                let room = self.integer(builder, &room);
                let steps = with_constant(builder, BinaryOp::UnsignedDivide, room, step.abs());
                let [last, steps] = [last, steps].map(|side| Self::sum_of(builder, side));
                self.compare(builder, Predicate::UnsignedLessOrEqual, &last, &steps)
            }
        }
    }
}
