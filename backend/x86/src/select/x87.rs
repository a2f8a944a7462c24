//! `x86_fp80`. Each value has a stack slot, and the x87 stack is empty between operations.

use super::*;
use Code::*;

const TOP: Part = Part::Physical(Argument::Stack(0));
const SECOND: Part = Part::Physical(Argument::Stack(1));
/// The rounding bits of the control word, set to truncate.
const TOWARD_ZERO: i64 = 0xc00;

impl Selector<'_> {
    pub(super) fn x87_address(&mut self, value: Value) -> Address {
        match (self.source.constant_bits(value), self.get(value).op) {
            (Some(bits), _) => self.constant_address(bits, 16),
            (_, Op::Undefined) => self.constant_address(0, 16),
            (_, Op::Parameter(index)) => Address::fixed(self.incoming_stack(index as usize)),
            _ => {
                let number = self.register_number(value);
                self.x87_slot(number)
            }
        }
    }

    /// The slot that stands for a virtual register.
    pub(super) fn x87_slot(&mut self, number: usize) -> Address {
        Address::anchored(Anchor::Slot(
            *self.x87_slots.entry(number as u32).or_insert_with(|| self.machine.add_slot(16, 16)),
        ))
    }

    pub(super) fn x87_push(&mut self, value: Value) {
        let address = match self.is_foldable_load(value) {
            true => self.address(self.get(value).operands[0]),
            false => self.x87_address(value),
        };
        self.emit(Fld_m80fp, &[Part::Memory(address)]);
    }

    pub(super) fn x87_pop(&mut self, value: Value) {
        let address = self.x87_address(value);
        self.emit(Fstp_m80fp, &[Part::Memory(address)]);
    }

    pub(super) fn x87_arithmetic(&mut self, value: Value) {
        let instruction = self.get(value);
        self.x87_push(instruction.operands[0]);
        match instruction.op.plain() {
            Op::Binary(op) => {
                self.x87_push(instruction.operands[1]);
                let code = match op {
                    BinaryOp::FloatAdd => Faddp_sti_st0,
                    BinaryOp::FloatSubtract => Fsubp_sti_st0,
                    BinaryOp::FloatMultiply => Fmulp_sti_st0,
                    _ => Fdivp_sti_st0,
                };
                self.emit(code, &[SECOND, TOP]);
            }
            Op::FloatNegate => self.emit(Fchs, &[]),
            Op::Intrinsic(Intrinsic::SquareRoot) => self.emit(Fsqrt, &[]),
            _ => self.emit(Fabs, &[]),
        }
        self.x87_pop(value);
        if instruction.op == Op::Intrinsic(Intrinsic::CopySign) {
            let [sign, result] = [instruction.operands[1], value].map(|each| self.x87_address(each).plus(9));
            let sign = self.load_from(Type::I8, sign);
            let sign = self.arithmetic(&codes::AND, Size::Long, sign, Source::Immediate(-0x80));
            self.emit(Or_rm8_r8, &[Part::Memory(result), Part::Use(sign, Size::Byte)]);
        }
    }

    pub(super) fn x87_compare(&mut self, left: Value, right: Value, signals: bool) {
        self.x87_push(right);
        self.x87_push(left);
        self.emit(if signals { Fcomip_st0_sti } else { Fucomip_st0_sti }, &[TOP, SECOND]);
        self.emit(Fstp_sti, &[TOP]);
    }

    /// Pushes a `float`, a `double` or an `x86_fp80`.
    pub(super) fn x87_push_float(&mut self, value: Value) {
        let code = match self.ty(value) {
            Type::F80 => return self.x87_push(value),
            Type::F32 => Fld_m32fp,
            _ => Fld_m64fp,
        };
        let scratch = self.scratch();
        self.store_value(scratch, value);
        self.emit(code, &[Part::Memory(scratch)]);
    }

    /// Pops a `float` or a `double`.
    pub(super) fn x87_pop_float(&mut self, ty: Type) -> VReg {
        let scratch = self.scratch();
        self.emit(if ty == Type::F32 { Fstp_m32fp } else { Fstp_m64fp }, &[Part::Memory(scratch)]);
        self.load_from(ty, scratch)
    }

    pub(super) fn x87_convert(&mut self, value: Value, op: CastOp, operand: Value) {
        let scratch = self.scratch();
        match op {
            CastOp::SignedToFloat | CastOp::UnsignedToFloat => {
                let integer = self.extended(operand, op == CastOp::SignedToFloat, Size::Quad);
                self.store_register(Type::I64, scratch, integer);
                self.emit(Fild_m64int, &[Part::Memory(scratch)]);
            }
            _ => self.x87_push_float(operand),
        }
        let result = match self.ty(value) {
            Type::F80 => return self.x87_pop(value),
            ty if ty.is_float() => self.x87_pop_float(ty),
            _ => {
                let (usual, truncating) = (scratch.plus(8), scratch.plus(12));
                self.emit(Fnstcw_m2byte, &[Part::Memory(usual)]);
                let control = self.load_from(Type::I16, usual);
                let control = self.arithmetic(&codes::OR, Size::Long, control, Source::Immediate(TOWARD_ZERO));
                self.store_register(Type::I16, truncating, control);
                self.emit(Fldcw_m2byte, &[Part::Memory(truncating)]);
                self.emit(Fistp_m64int, &[Part::Memory(scratch)]);
                self.emit(Fldcw_m2byte, &[Part::Memory(usual)]);
                self.load_from(Type::I64, scratch)
            }
        };
        self.define(value, result);
    }
}
