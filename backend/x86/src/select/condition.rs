//! Conditions: whatever tests one sets the flags again just before it reads them.
//!
//! Nothing between the two may change the flags. The allocator's moves do not, but making a constant can, so
//! callers put their operands in registers first.

use super::build::byte_immediate;
use super::*;

impl Selector<'_> {
    /// Sets the flags from an `i1`, and gives the condition under which it is true.
    pub(super) fn condition(&mut self, mut value: Value) -> Condition {
        let mut is_inverted = false;
        while let Some((inner, flip)) = self.as_binary(value, BinaryOp::Xor)
            && let Some(flip) = self.immediate(flip)
        {
            is_inverted ^= flip == 1;
            value = inner;
        }
        let instruction = self.get(value);
        let is_cheap = || self.ty(instruction.operands[0]).bits() <= 64 || self.is_foldable(value);
        let condition = match instruction.op {
            Op::Compare(_) | Op::FloatCompare(_) if is_cheap() => self.evaluate(value),
            Op::Intrinsic(intrinsic) if intrinsic.is_overflow_test() => self.evaluate(value),
            Op::Cast(CastOp::Truncate) if self.ty(instruction.operands[0]) != Type::I128 => {
                self.test_mask(instruction.operands[0], 1)
            }
            _ => {
                let register = self.register(value);
                self.test_register(register, Size::Byte);
                Condition::NotEqual
            }
        };
        if is_inverted { condition.inverse() } else { condition }
    }

    /// Sets the flags from a comparison or an overflow test.
    fn evaluate(&mut self, value: Value) -> Condition {
        let instruction = self.get(value);
        let (left, right) = (instruction.operands[0], instruction.operands[1]);
        match instruction.op {
            Op::Compare(predicate) if self.ty(left) == Type::I128 => self.wide_compare(predicate, left, right),
            Op::Compare(predicate) => self.compare(predicate, left, right),
            Op::FloatCompare(predicate) => self.float_compare(predicate, left, right),
            Op::Intrinsic(intrinsic) => self.overflow(intrinsic, left, right),
            op => unreachable!("{op:?} is not a test"),
        }
    }

    /// A comparison or an overflow test as a byte.
    pub(super) fn boolean(&mut self, value: Value) -> VReg {
        let condition = self.evaluate(value);
        self.set(condition)
    }

    pub(super) fn set(&mut self, condition: Condition) -> VReg {
        let (family, first, second) = match condition {
            Condition::EqualAndNoParity => (&codes::AND, Condition::Equal, Condition::NoParity),
            Condition::NotEqualOrParity => (&codes::OR, Condition::NotEqual, Condition::Parity),
            _ => {
                let result = self.fresh(RegClass::Int);
                self.emit(condition.set(), &[Part::Define(result, Size::Byte)]);
                return result;
            }
        };
        let (first, second) = (self.set(first), self.set(second));
        self.arithmetic(family, Size::Byte, first, Source::Register(second))
    }

    pub(super) fn test_register(&mut self, register: VReg, size: Size) {
        self.emit(codes::TEST[size], &[Part::Use(register, size), Part::Physical(Argument::Operand(0, size))]);
    }

    fn compare(&mut self, mut predicate: Predicate, mut left: Value, mut right: Value) -> Condition {
        if self.immediate(left).is_some() && self.immediate(right).is_none() {
            (predicate, left, right) = (predicate.swapped(), right, left);
        }
        if self.ty(left) == Type::I1 && predicate.is_signed() {
            predicate = predicate.to_unsigned().swapped();
        }
        let size = Size::of(self.ty(left));
        let Some(number) = self.immediate(right) else {
            if self.is_foldable_load(left) {
                let (left, right) = (self.register_or_memory(left), self.register(right));
                self.emit(codes::COMPARE.to_memory[size], &[left.part(size), Part::Use(right, size)]);
            } else {
                let (left, right) = (self.register(left), self.register_or_memory(right));
                self.emit(codes::COMPARE.to_register[size], &[Part::Use(left, size), right.part(size)]);
            }
            return Condition::of(predicate);
        };
        let (predicate, number) = match (predicate, number) {
            (Predicate::SignedGreater, -1) => (Predicate::SignedGreaterOrEqual, 0),
            (Predicate::SignedLess, 1) => (Predicate::SignedLessOrEqual, 0),
            (Predicate::UnsignedGreater, 0) => (Predicate::NotEqual, 0),
            (Predicate::UnsignedLess, 128) if size > Size::Byte => (Predicate::UnsignedLessOrEqual, 127),
            (Predicate::SignedLess, 128) => (Predicate::SignedLessOrEqual, 127),
            other => other,
        };
        if number == 0
            && predicate.is_equality()
            && let Some(nonzero) = self.test_nonzero(left)
        {
            return if predicate == Predicate::NotEqual { nonzero } else { nonzero.inverse() };
        }
        // A 16-bit immediate stalls the decoder.
        if size == Size::Word && i8::try_from(number).is_err() {
            let wide = self.extended(left, predicate.is_signed(), Size::Long);
            let number = if predicate.is_signed() { number } else { number & 0xffff };
            self.emit(
                Code::Cmp_rm32_imm32,
                &[Part::Use(wide, Size::Long), Part::Immediate(number, OpKind::Immediate32)],
            );
            return Condition::of(predicate);
        }
        match self.register_or_memory(left) {
            Source::Register(register) if number == 0 => self.test_register(register, size),
            left => {
                let (code, kind) = codes::COMPARE.with_immediate(size, number);
                self.emit(code, &[left.part(size), Part::Immediate(number, kind)]);
            }
        }
        match (predicate, number) {
            (Predicate::SignedLess, 0) => Condition::Sign,
            (Predicate::SignedGreaterOrEqual, 0) => Condition::NoSign,
            _ => Condition::of(predicate),
        }
    }

    /// Tests a value against zero without computing it, where that can be done.
    fn test_nonzero(&mut self, value: Value) -> Option<Condition> {
        let instruction = self.get(value);
        if !self.is_foldable(value) {
            return None;
        }
        if let Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend) = instruction.op {
            let narrow = instruction.operands[0];
            return Some(if self.ty(narrow) == Type::I1 {
                self.condition(narrow)
            } else {
                self.test_mask(narrow, u64::MAX)
            });
        }
        let (left, right) = self.as_binary(value, BinaryOp::And)?;
        let size = Size::of(instruction.ty);
        for (bits, other) in [(left, right), (right, left)].into_iter().filter(|_| size >= Size::Long) {
            let shifted_one =
                self.as_binary(other, BinaryOp::ShiftLeft).filter(|shift| self.immediate(shift.0) == Some(1));
            let shifted_bits =
                self.as_binary(bits, BinaryOp::LogicalShiftRight).filter(|_| self.immediate(other) == Some(1));
            let shift = shifted_one.filter(|_| self.is_foldable(other)).map(|shift| (bits, shift.1));
            if let Some((bits, index)) = shift.or(shifted_bits.filter(|_| self.is_foldable(bits))) {
                if let Some(index) = self.immediate(index) {
                    return Some(self.test_mask(bits, 1 << (index & 63)));
                }
                let (bits, index) = (self.register(bits), self.shift_count(index, size));
                self.emit(codes::TEST_BIT[size], &[Part::Use(bits, size), Part::Use(index, size)]);
                return Some(Condition::Below);
            }
        }
        if let Op::Constant(Bits(mask)) = self.get(right).op {
            return Some(self.test_mask(left, mask));
        }
        let (left, right) = self.commuted(left, right);
        let (left, right) = (self.register(left), self.register_or_memory(right));
        self.emit(codes::TEST[size], &[right.part(size), Part::Use(left, size)]);
        Some(Condition::NotEqual)
    }

    /// Tests whether any of the mask's bits is set in a value.
    fn test_mask(&mut self, value: Value, mask: u64) -> Condition {
        let ty = self.ty(value);
        let (size, mask) = (Size::of(ty), mask & ty.mask() as u64);
        let byte = mask.trailing_zeros() / 8 % 8;
        let fits_byte = mask >> (8 * byte) <= 0xff;
        let is_whole = u128::from(mask) == ty.mask();
        let source = if fits_byte || is_whole || size >= Size::Long {
            self.register_or_memory(value)
        } else {
            Source::Register(self.register(value))
        };
        match source {
            Source::Register(register) if is_whole => self.test_register(register, size),
            _ if is_whole => {
                let (code, kind) = codes::COMPARE.with_immediate(size, 0);
                self.emit(code, &[source.part(size), Part::Immediate(0, kind)]);
            }
            Source::Memory(address) if fits_byte => {
                self.emit(
                    Code::Test_rm8_imm8,
                    &[Part::Memory(address.plus(byte as i32)), byte_immediate((mask >> (8 * byte)) as u8)],
                );
            }
            _ if mask <= 0xff => self.emit(Code::Test_rm8_imm8, &[source.part(Size::Byte), byte_immediate(mask as u8)]),
            _ if mask <= 0xffff_ffff || i32::try_from(mask as i64).is_ok() => {
                let size = if mask <= 0xffff_ffff { Size::Long } else { Size::Quad };
                let mask = Part::Immediate((mask as i32).into(), codes::IMMEDIATE[size as usize]);
                self.emit(codes::TEST_IMMEDIATE[size], &[source.part(size), mask]);
            }
            _ if mask.is_power_of_two() => {
                self.emit(Code::Bt_rm64_imm8, &[source.part(size), byte_immediate(mask.trailing_zeros())]);
                return Condition::Below;
            }
            _ => {
                let mask = self.number(mask);
                self.emit(codes::TEST[size], &[source.part(size), Part::Use(mask, size)]);
            }
        }
        Condition::NotEqual
    }

    fn overflow(&mut self, test: Intrinsic, left: Value, right: Value) -> Condition {
        let size = Size::of(self.ty(left));
        match test {
            Intrinsic::SignedAddOverflows | Intrinsic::UnsignedAddOverflows => {
                self.two_operand(&codes::ADD, size, left, right)
            }
            Intrinsic::SignedMultiplyOverflows => self.multiply_setting_flags(size, left, right),
            Intrinsic::UnsignedMultiplyOverflows => {
                let (left, right) = (self.register(left), self.register(right));
                self.full_product(size, false, left, right)[0]
            }
            _ => self.two_operand(&codes::SUBTRACT, size, left, right),
        };
        let is_carry = matches!(test, Intrinsic::UnsignedAddOverflows | Intrinsic::UnsignedSubtractOverflows);
        if is_carry { Condition::Below } else { Condition::Overflow }
    }

    /// Picks one of two registers by the flags.
    pub(super) fn choose(&mut self, condition: Condition, size: Size, if_true: VReg, if_false: VReg) -> VReg {
        match condition {
            _ if size.is_vector() => {
                let result = self.fresh(RegClass::Float);
                let parts = [Part::Modify { result, input: if_false, size }, Part::Use(if_true, size)];
                self.emit_kind(Kind::CopyIf(condition), Code::Movaps_xmm_xmmm128, &parts);
                result
            }
            Condition::EqualAndNoParity => self.choose(condition.inverse(), size, if_false, if_true),
            Condition::NotEqualOrParity => {
                let unless_parity = self.choose(Condition::NotEqual, size, if_true, if_false);
                self.choose(Condition::Parity, size, if_true, unless_parity)
            }
            _ => self.modify(condition.conditional_move(size), size, if_false, &[Part::UseAnywhere(if_true, size)]),
        }
    }

    pub(super) fn select(&mut self, value: Value) {
        let instruction = self.get(value);
        let (ty, [test, if_true, if_false]) = (instruction.ty, [0, 1, 2].map(|index| instruction.operands[index]));
        let size = Size::of(ty).widened();
        if ty == Type::I128 {
            let (if_true, if_false) = (self.pair(if_true), self.pair(if_false));
            let condition = self.condition(test);
            let pair = [0, 1].map(|half| self.choose(condition, size, if_true[half], if_false[half]));
            return self.define_pair(value, pair);
        }
        if let Some(extreme) = self.float_extreme(test, if_true, if_false) {
            return self.define(value, extreme);
        }
        // The arm that is overwritten should be one that is not needed again.
        let is_spare = |arm: Value| self.source.constant_bits(arm).is_some() || self.registers[arm] == NO_REGISTER;
        let is_swapped =
            (is_spare(if_true) && !is_spare(if_false)) || (self.get(if_true).op == Op::Phi && is_spare(if_true));
        let (if_true, if_false) = (self.register(if_true), self.register(if_false));
        let condition = self.condition(test);
        let result = if is_swapped {
            self.choose(condition.inverse(), size, if_false, if_true)
        } else {
            self.choose(condition, size, if_true, if_false)
        };
        if ty == Type::F80 {
            let home = self.x87_address(value);
            self.store_register(Type::F128, home, result);
        } else {
            self.define(value, result);
        }
    }
}
