//! Arithmetic on integers of at most 64 bits.

use super::build::byte_immediate;
use super::*;
use codes::{Family, Shift};

pub fn family_of(op: BinaryOp) -> Option<&'static Family> {
    Some(match op {
        BinaryOp::Add => &codes::ADD,
        BinaryOp::Subtract => &codes::SUBTRACT,
        BinaryOp::And => &codes::AND,
        BinaryOp::Or => &codes::OR,
        BinaryOp::Xor => &codes::XOR,
        _ => return None,
    })
}

impl Selector<'_> {
    pub(super) fn integer_binary(&mut self, value: Value, op: BinaryOp) -> VReg {
        let instruction = self.get(value);
        let (left, right) = (instruction.operands[0], instruction.operands[1]);
        let size = Size::of(instruction.ty).widened();
        match op {
            BinaryOp::Add => self.add(value),
            BinaryOp::Subtract if self.immediate(left) == Some(0) => {
                let operand = self.register(right);
                self.modify(codes::NEGATE[size], size, operand, &[])
            }
            BinaryOp::Subtract => self.two_operand(&codes::SUBTRACT, size, left, right),
            BinaryOp::Multiply => self.multiply(size, left, right),
            BinaryOp::And => match self.get(right).op {
                Op::Constant(Bits(bits)) => self.mask(size, left, bits),
                _ => self.commutative(&codes::AND, size, left, right),
            },
            BinaryOp::Xor if self.immediate(right) == Some(-1) => {
                let operand = self.register(left);
                self.modify(codes::NOT[size], size, operand, &[])
            }
            // Shadow addresses are made so, and the constant would take a register and ten bytes each time.
            BinaryOp::Xor if let (Op::Constant(Bits(bits)), None) = (self.get(right).op, self.immediate(right)) => {
                let (operand, constant) = (self.register(left), self.constant_address(bits.into(), 8));
                self.arithmetic(&codes::XOR, size, operand, Source::Memory(constant))
            }
            BinaryOp::Or => self.commutative(&codes::OR, size, left, right),
            BinaryOp::Xor => self.commutative(&codes::XOR, size, left, right),
            _ if op.is_shift() => self.shift(op, size, left, right),
            _ => self.divide(op, size, left, right),
        }
    }

    pub(super) fn two_operand(&mut self, family: &Family, size: Size, left: Value, right: Value) -> VReg {
        let (left, right) = (self.register(left), self.source_for(right, size));
        self.arithmetic(family, size, left, right)
    }

    fn commutative(&mut self, family: &Family, size: Size, left: Value, right: Value) -> VReg {
        let (left, right) = self.commuted(left, right);
        let result = self.two_operand(family, size, left, right);
        self.last_instruction().kind = Kind::Commutative;
        result
    }

    pub(super) fn add(&mut self, value: Value) -> VReg {
        let instruction = self.get(value);
        let (left, right) = (instruction.operands[0], instruction.operands[1]);
        let size = Size::of(instruction.ty).widened();
        let shape = self.shape(value);
        let is_anchored = matches!(self.get(shape.base).op, Op::Slot(_));
        if shape.index.is_none() && !is_anchored {
            if let Some((index, scale)) = self.as_scaled(shape.base).filter(|_| self.is_foldable(shape.base))
                && scale == 2
            {
                let index = self.register(index);
                let address = Address::indexed(index, index, 1).plus(shape.displacement as i32);
                return self.produce(codes::LOAD_ADDRESS[size], size, Part::Memory(address));
            }
            let base = self.register(shape.base);
            let sum = self.arithmetic(&codes::ADD, size, base, Source::Immediate(shape.displacement));
            self.last_instruction().kind = Kind::Commutative;
            return sum;
        }
        if shape.scale == 1 && shape.displacement == 0 && !is_anchored {
            return self.commutative(&codes::ADD, size, left, right);
        }
        let address = self.address_of_shape(shape, false);
        self.produce(codes::LOAD_ADDRESS[size], size, Part::Memory(address))
    }

    fn mask(&mut self, size: Size, value: Value, bits: u64) -> VReg {
        let narrow = [(0xff, Size::Byte), (0xffff, Size::Word), (0xffff_ffff, Size::Long)];
        if let Some(&(_, from)) = narrow.iter().find(|entry| entry.0 == bits) {
            let source = self.register_or_memory(value).part(from);
            return self.produce(codes::ZERO_EXTEND[from], Size::Long, source);
        }
        let input = self.register(value);
        let (size, mask) = match bits {
            ..=0xffff_ffff => (Size::Long, Source::Immediate((bits as i32).into())),
            _ if i32::try_from(bits as i64).is_ok() => (size, Source::Immediate(bits as i64)),
            _ => (size, Source::Register(self.number(bits))),
        };
        self.arithmetic(&codes::AND, size, input, mask)
    }

    fn shift_left_by(&mut self, size: Size, input: VReg, count: u32) -> VReg {
        if count == 1 {
            return self.produce(codes::LOAD_ADDRESS[size], size, Part::Memory(Address::indexed(input, input, 1)));
        }
        self.shift_by(&codes::SHIFT_LEFT, size, input, count)
    }

    pub(super) fn multiply(&mut self, size: Size, left: Value, right: Value) -> VReg {
        let (left, right) = self.commuted(left, right);
        if let Some(factor @ 1..) = self.source.signed_constant(right) {
            let twos = factor.trailing_zeros();
            if let odd @ (1 | 3 | 5 | 9) = factor >> twos {
                let mut product = self.register(left);
                if odd > 1 {
                    let address = Address::indexed(product, product, odd as u8 - 1);
                    product = self.produce(codes::LOAD_ADDRESS[size], size, Part::Memory(address));
                }
                return if twos == 0 && odd > 1 { product } else { self.shift_left_by(size, product, twos) };
            }
        }
        self.multiply_setting_flags(size, left, right)
    }

    pub(super) fn multiply_setting_flags(&mut self, size: Size, left: Value, right: Value) -> VReg {
        match self.source_for(right, size) {
            Source::Immediate(factor) => {
                let (code, kind) = match i8::try_from(factor) {
                    Ok(_) => (codes::MULTIPLY_SMALL[size], codes::SMALL_IMMEDIATE[size as usize]),
                    Err(_) => (codes::MULTIPLY_IMMEDIATE[size], codes::IMMEDIATE[size as usize]),
                };
                let left = match self.source_for(left, size) {
                    Source::Immediate(_) => Source::Register(self.register(left)),
                    source => source,
                };
                self.produce_with(code, size, left.part(size), Part::Immediate(factor, kind))
            }
            right => {
                let left = self.register(left);
                let product = self.modify(codes::MULTIPLY[size], size, left, &[right.part(size)]);
                self.last_instruction().kind = Kind::Commutative;
                product
            }
        }
    }

    /// The low and high halves of a full product.
    pub(super) fn full_product(&mut self, size: Size, is_signed: bool, left: VReg, right: VReg) -> [VReg; 2] {
        let halves = [self.fresh(RegClass::Int), self.fresh(RegClass::Int)];
        let parts = [
            Part::UseAnywhere(right, size),
            Part::Implicit(Operand::reg_fixed_use(left, RAX)),
            Part::Implicit(Operand::reg_fixed_def(halves[0], RAX)),
            Part::Implicit(Operand::reg_fixed_def(halves[1], RDX)),
        ];
        self.emit(if is_signed { codes::MULTIPLY_WIDE_SIGNED[size] } else { codes::MULTIPLY_WIDE[size] }, &parts);
        halves
    }

    fn shift(&mut self, op: BinaryOp, size: Size, value: Value, count: Value) -> VReg {
        let (shift, input, separate) = match op {
            BinaryOp::ShiftLeft => {
                (&codes::SHIFT_LEFT, self.register(value), [Code::VEX_Shlx_r32_rm32_r32, Code::VEX_Shlx_r64_rm64_r64])
            }
            BinaryOp::LogicalShiftRight => (
                &codes::SHIFT_RIGHT,
                self.extended(value, false, size),
                [Code::VEX_Shrx_r32_rm32_r32, Code::VEX_Shrx_r64_rm64_r64],
            ),
            _ => (
                &codes::SHIFT_RIGHT_SIGNED,
                self.extended(value, true, size),
                [Code::VEX_Sarx_r32_rm32_r32, Code::VEX_Sarx_r64_rm64_r64],
            ),
        };
        match self.source.signed_constant(count) {
            Some(1) if op == BinaryOp::ShiftLeft => self.shift_left_by(size, input, 1),
            None if self.goals.features.contains(Features::BMI2) => {
                let count = self.shift_count(count, size);
                let code = separate[usize::from(size == Size::Quad)];
                self.produce_with(code, size, Part::UseAnywhere(input, size), Part::Use(count, size))
            }
            _ => self.shift_register(shift, size, input, count),
        }
    }

    pub(super) fn shift_register(&mut self, shift: &Shift, size: Size, input: VReg, count: Value) -> VReg {
        if let Some(count) = self.source.signed_constant(count) {
            return self.shift_by(shift, size, input, count as u32 & (size.bytes() * 8 - 1));
        }
        let count = self.shift_count(count, size);
        self.modify(shift.by_register[size], size, input, &[Self::count_register(count)])
    }

    /// A register whose low bits are a count's. The processor masks it, and so reads no more than a byte.
    pub(super) fn shift_count(&mut self, mut count: Value, size: Size) -> VReg {
        let needed = i64::from(size.bytes()) * 8 - 1;
        loop {
            let instruction = self.get(count);
            match instruction.op {
                Op::Cast(CastOp::ZeroExtend | CastOp::SignExtend | CastOp::Truncate)
                    if ![instruction.ty, self.ty(instruction.operands[0])].contains(&Type::I1) => {}
                Op::Binary(BinaryOp::And)
                    if self.immediate(instruction.operands[1]).is_some_and(|mask| mask & needed == needed) => {}
                _ => return self.register(count),
            }
            count = instruction.operands[0];
        }
    }

    fn divide(&mut self, op: BinaryOp, size: Size, dividend: Value, divisor: Value) -> VReg {
        let is_signed = matches!(op, BinaryOp::SignedDivide | BinaryOp::SignedRemainder);
        let (low, divisor) = (self.extended(dividend, is_signed, size), self.extended(divisor, is_signed, size));
        let high = if is_signed {
            let high = self.fresh(RegClass::Int);
            let parts =
                [Operand::reg_fixed_use_at_end(low, RAX), Operand::reg_fixed_def(high, RDX)].map(Part::Implicit);
            self.emit(if size == Size::Quad { Code::Cqo } else { Code::Cdq }, &parts);
            high
        } else {
            self.number(0)
        };
        let (quotient, remainder) = (self.fresh(RegClass::Int), self.fresh(RegClass::Int));
        let parts = [
            Part::UseAnywhere(divisor, size),
            Part::Implicit(Operand::reg_fixed_use(low, RAX)),
            Part::Implicit(Operand::reg_fixed_use(high, RDX)),
            Part::Implicit(Operand::reg_fixed_def(quotient, RAX)),
            Part::Implicit(Operand::reg_fixed_def(remainder, RDX)),
        ];
        self.emit(if is_signed { codes::DIVIDE_SIGNED[size] } else { codes::DIVIDE[size] }, &parts);
        if matches!(op, BinaryOp::SignedDivide | BinaryOp::UnsignedDivide) { quotient } else { remainder }
    }

    pub(super) fn count_bits(&mut self, intrinsic: Intrinsic, value: Value) -> VReg {
        let ty = self.ty(value);
        let size = Size::of(ty).widened();
        let input = self.extended(value, false, size);
        let codes = match intrinsic {
            Intrinsic::CountOnes => codes::COUNT_ONES,
            // Older processors run this as `bsf`, which differs only for zero.
            Intrinsic::CountTrailingZeros => codes::COUNT_TRAILING,
            _ if ty.bits() >= 32 && self.goals.features.contains(Features::LZCNT) => codes::COUNT_LEADING,
            _ => codes::SCAN_REVERSE,
        };
        // Working in place avoids a false dependence on the old result.
        let count = self.modify(codes[size], size, input, &[Part::Physical(Argument::Operand(1, size))]);
        if codes != codes::SCAN_REVERSE {
            return count;
        }
        self.arithmetic(&codes::XOR, Size::Long, count, Source::Immediate(i64::from(ty.bits()) - 1))
    }

    pub(super) fn swap_bytes(&mut self, value: Value) -> VReg {
        let input = self.register(value);
        match Size::of(self.ty(value)) {
            Size::Byte => input,
            Size::Word => self.modify(Code::Rol_rm16_imm8, Size::Word, input, &[byte_immediate(8)]),
            Size::Long => self.modify(Code::Bswap_r32, Size::Long, input, &[]),
            _ => self.modify(Code::Bswap_r64, Size::Quad, input, &[]),
        }
    }
}
