//! Tests of floating-point numbers, and the operations of a function that uses the floating-point environment.

use crate::{Lowering, Operand, integer_type, ir};
use ir::BinaryOp;
use ir::{FloatPredicate, Intrinsic, Op, Predicate, StrictOp, Value};
use sancc_options::Liberties;
use sancc_options::operations::Effect;
use sancc_sema::{BinaryOperator, FloatKind, FloatTest, Type};

impl Lowering<'_, '_, '_> {
    /// Says of each floating-point operation of the finished function what it need not preserve.
    pub fn give_liberties(&mut self) {
        let liberties = self.source.liberties;
        for instruction in self.ir.values.as_mut_slice().iter_mut().filter(|each| each.can_take_liberties()) {
            instruction.liberties = liberties & Liberties::FAST;
        }
        if !liberties.contains(Liberties::CONTRACTION_IN_EXPRESSIONS) {
            return;
        }
        // Variables are still in memory, so a product that a sum alone uses stands in the sum's expression.
        let uses = self.ir.use_counts();
        for sum in self.ir.values.keys() {
            let (Op::Binary(BinaryOp::FloatAdd | BinaryOp::FloatSubtract), operands) =
                (self.ir[sum].op, &self.ir[sum].operands)
            else {
                continue;
            };
            let is_product =
                |&value: &Value| self.ir[value].op == Op::Binary(BinaryOp::FloatMultiply) && uses[value] == 1;
            if let Some(product) = operands.iter().copied().find(is_product) {
                self.ir[sum].liberties |= Liberties::CONTRACTION;
                self.ir[product].liberties |= Liberties::CONTRACTION;
            }
        }
    }

    /// Gives each floating-point operation of the finished function its effects.
    pub fn make_floats_strict(&mut self) {
        for instruction in self.ir.values.as_mut_slice() {
            instruction.op = StrictOp::of(instruction.op).map_or(instruction.op, Op::Strict);
            if matches!(instruction.op, Op::Target(op) if op.row().effect == Effect::Rounds) {
                instruction.flags |= ir::Flags::VOLATILE;
            }
        }
        // Assembly may round, and raise flags, too.
        self.ir.assemblies.as_mut_slice().iter_mut().for_each(|statement| statement.is_volatile = true);
    }

    /// A comparison that raises no flag for a quiet NaN.
    pub fn compare_quietly(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        let strict = Op::Strict(StrictOp::Compare { predicate, signals: false });
        self.ir.emit(
            if self.source.has_strict_floats { strict } else { Op::FloatCompare(predicate) },
            ir::Type::I1,
            &[left, right],
        )
    }

    /// Compares a number's magnitude with a bound, and takes a NaN's for the greatest. Not even a signalling NaN may
    /// raise a flag, so where flags count it is the bits that are compared.
    fn magnitude_is(&mut self, (value, ty): (Value, Type), predicate: Predicate, bound: u128) -> Value {
        let (float, kind) = (self.ir[value].ty, self.types.float(ty).expect("the operand is floating"));
        if self.source.has_strict_floats || self.types.is_half(ty) {
            let place = self.in_memory(Operand::Scalar(value), ty);
            let bits = self.load_bytes(place, (float.bits() / 8).into());
            let (magnitude, integer) = (self.ir.narrowed(bits, kind.sign_bit().ilog2(), false), self.ir[bits].ty);
            let bound = self.ir.constant(integer, bound);
            return self.ir.compare(predicate, magnitude, bound);
        }
        let predicate = match predicate {
            Predicate::UnsignedGreater if bound == kind.infinity() => {
                return self.ir.float_compare(FloatPredicate::Unordered, value, value);
            }
            Predicate::UnsignedGreater => FloatPredicate::UnorderedOrGreater,
            Predicate::UnsignedGreaterOrEqual => FloatPredicate::UnorderedOrGreaterOrEqual,
            Predicate::UnsignedLess => FloatPredicate::Less,
            _ => FloatPredicate::Equal,
        };
        let (magnitude, bound) =
            (self.ir.intrinsic(Intrinsic::FloatAbsolute, float, &[value]), self.ir.constant(float, bound));
        self.ir.float_compare(predicate, magnitude, bound)
    }

    pub fn float_test(&mut self, test: FloatTest, values: &[Value], ty: Type) -> Value {
        let (value, kind) = (values[values.len() - 1], self.types.float(ty).expect("the operand is floating"));
        let magnitude_is =
            |this: &mut Self, predicate: Predicate, bound: u128| this.magnitude_is((value, ty), predicate, bound);
        match test {
            FloatTest::Unordered => self.compare_quietly(FloatPredicate::Unordered, values[0], value),
            FloatTest::LessOrGreater => self.compare_quietly(FloatPredicate::LessOrGreater, values[0], value),
            FloatTest::Quietly(operator) => {
                let predicate = match operator {
                    BinaryOperator::Less => FloatPredicate::Less,
                    BinaryOperator::LessEqual => FloatPredicate::LessOrEqual,
                    BinaryOperator::Greater => FloatPredicate::Greater,
                    _ => FloatPredicate::GreaterOrEqual,
                };
                self.compare_quietly(predicate, values[0], value)
            }
            FloatTest::Nan => magnitude_is(self, Predicate::UnsignedGreater, kind.infinity()),
            FloatTest::Infinite => magnitude_is(self, Predicate::Equal, kind.infinity()),
            FloatTest::Finite => magnitude_is(self, Predicate::UnsignedLess, kind.infinity()),
            FloatTest::Normal => {
                let (is_finite, is_large) = (
                    self.float_test(FloatTest::Finite, values, ty),
                    magnitude_is(self, Predicate::UnsignedGreaterOrEqual, kind.smallest_normal()),
                );
                self.ir.binary(BinaryOp::And, is_finite, is_large)
            }
            FloatTest::SignBit => {
                let bits = if kind > FloatKind::Double {
                    let whole = self.in_memory(Operand::Scalar(value), ty);
                    let top = self.displaced(whole, (kind.sign_bit().ilog2() / 8).into());
                    self.load_bytes(top, 1)
                } else {
                    self.ir.reinterpret(value, integer_type(self.types.size(ty)))
                };
                self.ir.compare_with_constant(Predicate::SignedLess, bits, 0)
            }
            FloatTest::SignedInfinite => {
                let [is_infinite, is_negative] =
                    [FloatTest::Infinite, FloatTest::SignBit].map(|test| self.float_test(test, values, ty));
                let [negative, positive] =
                    [true, false].map(|is_signed| self.ir.resize(is_infinite, ir::Type::I32, is_signed));
                self.ir.select(is_negative, negative, positive)
            }
            FloatTest::Class(classes) => {
                let place = self.in_memory(Operand::Scalar(value), ty);
                let bits = self.load_bytes(place, (kind.sign_bit().ilog2() / 8 + 1).into());
                let (integer, mut is_any) = (self.ir[bits].ty, self.ir.boolean(false));
                for range in kind.class_ranges(classes) {
                    let [low, span] =
                        [*range.start(), range.end() - range.start()].map(|it| self.ir.constant(integer, it));
                    let distance = self.ir.binary(BinaryOp::Subtract, bits, low);
                    let is_inside = self.ir.compare(Predicate::UnsignedLessOrEqual, distance, span);
                    is_any = self.ir.binary(BinaryOp::Or, is_any, is_inside);
                }
                is_any
            }
            FloatTest::Classify => {
                let tests = [
                    magnitude_is(self, Predicate::UnsignedGreater, kind.infinity()),
                    magnitude_is(self, Predicate::Equal, kind.infinity()),
                    magnitude_is(self, Predicate::UnsignedGreaterOrEqual, kind.smallest_normal()),
                    magnitude_is(self, Predicate::UnsignedGreater, 0),
                ];
                tests
                    .into_iter()
                    .zip(values)
                    .rev()
                    .fold(values[4], |otherwise, (test, &result)| self.ir.select(test, result, otherwise))
            }
        }
    }
}
