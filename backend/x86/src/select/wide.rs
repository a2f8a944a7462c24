//! `i128`, as a pair of registers.

use super::build::byte_immediate;
use super::*;

impl Selector<'_> {
    pub(super) fn widen(&mut self, value: Value, is_signed: bool) -> [VReg; 2] {
        let low = self.extended(value, is_signed, Size::Quad);
        [low, self.beyond(low, is_signed)]
    }

    /// The half that extends a register.
    fn beyond(&mut self, register: VReg, is_signed: bool) -> VReg {
        if is_signed { self.shift_by(&codes::SHIFT_RIGHT_SIGNED, Size::Quad, register, 63) } else { self.number(0) }
    }

    pub(super) fn wide_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> [VReg; 2] {
        let families = match op {
            BinaryOp::Add => [&codes::ADD, &codes::ADD_WITH_CARRY],
            BinaryOp::Subtract => [&codes::SUBTRACT, &codes::SUBTRACT_WITH_BORROW],
            BinaryOp::And => [&codes::AND; 2],
            BinaryOp::Or => [&codes::OR; 2],
            BinaryOp::Xor => [&codes::XOR; 2],
            BinaryOp::Multiply => return self.wide_multiply(left, right),
            _ if op.is_shift() => return self.wide_shift(op, left, right),
            _ => {
                let name = match op {
                    BinaryOp::UnsignedDivide => "__udivti3",
                    BinaryOp::SignedDivide => "__divti3",
                    BinaryOp::UnsignedRemainder => "__umodti3",
                    _ => "__modti3",
                };
                return self.call_runtime(name, &[left, right], Type::I128);
            }
        };
        let (left, right) = (self.pair(left), self.wide_source(right));
        [0, 1].map(|half| self.arithmetic(families[half], Size::Quad, left[half], right[half]))
    }

    fn wide_source(&mut self, value: Value) -> [Source; 2] {
        let Some(bits) = self.source.constant_bits(value) else { return self.pair(value).map(Source::Register) };
        [bits as i64, (bits >> 64) as i64].map(|half| match i32::try_from(half) {
            Ok(_) => Source::Immediate(half),
            Err(_) => Source::Register(self.number(half as u64)),
        })
    }

    fn is_extension(&self, value: Value, is_signed: bool) -> bool {
        match self.source.constant_bits(value) {
            Some(bits) if is_signed => i64::try_from(bits as i128).is_ok(),
            Some(bits) => bits >> 64 == 0,
            None => self.get(value).op == Op::Cast(if is_signed { CastOp::SignExtend } else { CastOp::ZeroExtend }),
        }
    }

    fn wide_multiply(&mut self, left: Value, right: Value) -> [VReg; 2] {
        for is_signed in [false, true] {
            if self.is_extension(left, is_signed) && self.is_extension(right, is_signed) {
                let [left, right] = [left, right].map(|factor| match self.get(factor).operands[..] {
                    [narrow] => self.extended(narrow, is_signed, Size::Quad),
                    _ => self.register(factor),
                });
                return self.full_product(Size::Quad, is_signed, right, left);
            }
        }
        let (left, right) = (self.pair(left), self.pair(right));
        let [low, mut high] = self.full_product(Size::Quad, false, left[0], right[0]);
        for (first, second) in [(left[1], right[0]), (right[1], left[0])] {
            let cross = self.modify(Code::Imul_r64_rm64, Size::Quad, first, &[Part::UseAnywhere(second, Size::Quad)]);
            high = self.arithmetic(&codes::ADD, Size::Quad, high, Source::Register(cross));
        }
        [low, high]
    }

    fn wide_shift(&mut self, op: BinaryOp, value: Value, count: Value) -> [VReg; 2] {
        let [low, high] = self.pair(value);
        let is_left = op == BinaryOp::ShiftLeft;
        let is_signed = op == BinaryOp::ArithmeticShiftRight;
        // Bits move from the giving half into the taking one.
        let (giving, taking) = if is_left { (low, high) } else { (high, low) };
        let (shift, double) = match op {
            BinaryOp::ShiftLeft => (&codes::SHIFT_LEFT, [Code::Shld_rm64_r64_imm8, Code::Shld_rm64_r64_CL]),
            BinaryOp::LogicalShiftRight => (&codes::SHIFT_RIGHT, [Code::Shrd_rm64_r64_imm8, Code::Shrd_rm64_r64_CL]),
            _ => (&codes::SHIFT_RIGHT_SIGNED, [Code::Shrd_rm64_r64_imm8, Code::Shrd_rm64_r64_CL]),
        };
        let given = Part::Use(giving, Size::Quad);
        let (giving, taking) = match self.source.constant_bits(count).map(|count| count as u32 & 127) {
            Some(0) => (giving, taking),
            Some(64) => (self.beyond(giving, is_signed), giving),
            Some(count @ 65..) => {
                (self.beyond(giving, is_signed), self.shift_by(shift, Size::Quad, giving, count - 64))
            }
            Some(count) => {
                let taken = self.modify(double[0], Size::Quad, taking, &[given, byte_immediate(count)]);
                (self.shift_by(shift, Size::Quad, giving, count), taken)
            }
            None => {
                let count = self.register(count);
                let emptied = self.beyond(giving, is_signed);
                let taken = self.modify(double[1], Size::Quad, taking, &[given, Self::count_register(count)]);
                let shifted =
                    self.modify(shift.by_register[Size::Quad], Size::Quad, giving, &[Self::count_register(count)]);
                self.emit(Code::Test_rm8_imm8, &[Part::Use(count, Size::Byte), byte_immediate(64)]);
                let taken = self.choose(Condition::NotEqual, Size::Quad, shifted, taken);
                (self.choose(Condition::NotEqual, Size::Quad, emptied, shifted), taken)
            }
        };
        if is_left { [giving, taking] } else { [taking, giving] }
    }

    pub(super) fn wide_compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Condition {
        use Predicate::*;
        // A subtraction with borrow leaves the zero flag meaningless.
        if matches!(predicate, UnsignedGreater | UnsignedLessOrEqual | SignedGreater | SignedLessOrEqual) {
            return self.wide_compare(predicate.swapped(), right, left);
        }
        let (left, right) = (self.pair(left), self.wide_source(right));
        if predicate.is_equality() {
            let [low, high] = [0, 1].map(|half| match right[half] {
                Source::Immediate(0) => left[half],
                right => self.arithmetic(&codes::XOR, Size::Quad, left[half], right),
            });
            self.arithmetic(&codes::OR, Size::Quad, low, Source::Register(high));
        } else {
            self.arithmetic(&codes::SUBTRACT, Size::Quad, left[0], right[0]);
            self.arithmetic(&codes::SUBTRACT_WITH_BORROW, Size::Quad, left[1], right[1]);
        }
        Condition::of(predicate)
    }
}
