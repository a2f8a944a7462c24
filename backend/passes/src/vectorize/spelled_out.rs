//! Translates an instruction into nodes, and spells out what vectors have no instruction for.

use super::Attempt;
use super::graph::{Graph, Kind, Node, NodeId, fits, lane_of};
use BinaryOp::*;
use sancc_ir::{BinaryOp, CastOp, Instruction, Intrinsic, Op, Type};

const UNSUPPORTED: &str = "an operation has no vector form";

impl Graph {
    /// For a pure instruction, given the nodes of its operands.
    pub fn translate(&mut self, instruction: &Instruction, operands: &[NodeId]) -> Attempt<NodeId> {
        let (ty, first) = (lane_of(instruction.ty).ok_or(UNSUPPORTED)?, *operands.first().ok_or(UNSUPPORTED)?);
        let as_it_is = |graph: &mut Self| {
            let (kind, liberties) = (Kind::Operation(instruction.op), instruction.liberties);
            graph.add_node(Node { kind, ty, operands: operands.into(), liberties }, None)
        };
        Ok(match instruction.op {
            Op::Binary(op) if op.is_float() => as_it_is(self),
            Op::Binary(op) if ty == Type::I1 && !matches!(op, And | Or | Xor) => return Err(UNSUPPORTED),
            Op::Binary(op) if op.is_division() => self.divide(op, first, operands[1])?,
            Op::Binary(op) => self.binary(op, first, operands[1]),
            Op::PointerAdd => self.binary(Add, first, operands[1]),
            Op::Compare(_) if self[first].ty == Type::I1 => return Err(UNSUPPORTED),
            Op::Compare(_) | Op::FloatCompare(_) | Op::FloatNegate => as_it_is(self),
            Op::Select => self.select(first, operands[1], operands[2]),
            Op::Cast(op) => self.convert(op, first, ty)?,
            Op::Intrinsic(Intrinsic::FloatAbsolute | Intrinsic::SquareRoot | Intrinsic::CopySign) => as_it_is(self),
            Op::Intrinsic(Intrinsic::Expect) => first,
            // Their parts spread an unset bit in other ways than they do.
            Op::Intrinsic(_) if !self.abilities.has_instructions || ty == Type::I1 => return Err(UNSUPPORTED),
            Op::Intrinsic(Intrinsic::RotateLeft) => self.rotate([ShiftLeft, LogicalShiftRight], first, operands[1]),
            Op::Intrinsic(Intrinsic::RotateRight) => self.rotate([LogicalShiftRight, ShiftLeft], first, operands[1]),
            Op::Intrinsic(Intrinsic::CountOnes) => self.count_ones(first),
            Op::Intrinsic(Intrinsic::ByteSwap) => as_it_is(self),
            _ => return Err(UNSUPPORTED),
        })
    }

    fn convert(&mut self, op: CastOp, source: NodeId, ty: Type) -> Attempt<NodeId> {
        Ok(match op {
            CastOp::Truncate | CastOp::ZeroExtend | CastOp::SignExtend => {
                self.resize(source, ty, op == CastOp::SignExtend)
            }
            CastOp::PointerToInteger | CastOp::IntegerToPointer | CastOp::Bitcast => self.reinterpreted(source, ty),
            CastOp::FloatExtend | CastOp::FloatTruncate => self.operation(Op::Cast(op), ty, &[source]),
            CastOp::FloatToSigned | CastOp::FloatToUnsigned => {
                if ty.bits() + u32::from(op == CastOp::FloatToUnsigned) > 32 {
                    return Err("only AVX-512 converts floats to such wide integers");
                }
                let number = self.operation(Op::Cast(CastOp::FloatToSigned), Type::I32, &[source]);
                self.resize(number, ty, true)
            }
            CastOp::SignedToFloat | CastOp::UnsignedToFloat => {
                let range = self.range_as(source, op == CastOp::SignedToFloat);
                let number = self.resize(source, Type::I32, op == CastOp::SignedToFloat);
                if fits(range, 32, true) {
                    return Ok(self.operation(Op::Cast(CastOp::SignedToFloat), ty, &[number]));
                }
                if !fits(range, 32, false) {
                    return Err("only AVX-512 converts such wide integers to floats");
                }
                // Both halves and the product are exact, so only the sum rounds.
                let halves =
                    [self.with_constant(LogicalShiftRight, number, 16), self.with_constant(And, number, 0xffff)];
                let [high, low] = halves.map(|half| self.operation(Op::Cast(CastOp::SignedToFloat), ty, &[half]));
                let scale = self
                    .constant(ty, if ty == Type::F32 { 65536f32.to_bits().into() } else { 65536f64.to_bits().into() });
                let high = self.operation(Op::Binary(FloatMultiply), ty, &[high, scale]);
                self.operation(Op::Binary(FloatAdd), ty, &[high, low])
            }
        })
    }

    fn rotate(&mut self, [forward, back]: [BinaryOp; 2], bits: NodeId, count: NodeId) -> NodeId {
        let (ty, last) = (self[bits].ty, i128::from(self[bits].ty.bits()) - 1);
        let [count, rest] = match self.number(count, false) {
            Some(count) => [count, -count].map(|each| self.constant(ty, each & last)),
            None => {
                let zero = self.constant(ty, 0);
                [count, self.binary(Subtract, zero, count)].map(|each| self.with_constant(And, each, last))
            }
        };
        let (moved, wrapped) = (self.binary(forward, bits, count), self.binary(back, bits, rest));
        self.binary(Or, moved, wrapped)
    }

    fn count_ones(&mut self, number: NodeId) -> NodeId {
        let repeated = |byte: u128| (u128::MAX / 255 * byte) as i128;
        let mut counts = number;
        for (shift, mask) in [(1, repeated(0x55)), (2, repeated(0x33))] {
            let shifted = self.with_constant(LogicalShiftRight, counts, shift);
            let [high, low] = [shifted, counts].map(|each| self.with_constant(And, each, mask));
            counts = self.binary(Add, high, low);
        }
        for shift in [4, 8, 16, 32].into_iter().filter(|&shift| shift < self[number].ty.bits()).collect::<Vec<_>>() {
            let shifted = self.with_constant(LogicalShiftRight, counts, shift.into());
            counts = self.binary(Add, counts, shifted);
            if shift == 4 {
                counts = self.with_constant(And, counts, repeated(0x0f));
            }
        }
        self.with_constant(And, counts, 0x7f)
    }

    fn divide(&mut self, op: BinaryOp, dividend: NodeId, divisor: NodeId) -> Attempt<NodeId> {
        let (ty, is_signed) = (self[dividend].ty, matches!(op, SignedDivide | SignedRemainder));
        let number = self.number(divisor, is_signed).filter(|number| number.abs() > 1 && ty.bits() <= 32);
        let number =
            number.filter(|_| self.abilities.has_instructions).ok_or("vectors divide only 32 bits, by a constant")?;
        let wide = self.resize(dividend, Type::I32, is_signed);
        let (lowest, highest) = self.range_as(wide, is_signed);
        let mut quotient = if lowest < 0 && number.abs().count_ones() == 1 {
            // A negative number is raised first, so that the shift rounds toward zero.
            let exponent = number.abs().ilog2();
            let sign = if exponent == 1 { wide } else { self.with_constant(ArithmeticShiftRight, wide, 31) };
            let bias = match fits((lowest, highest), 16, true) {
                true => {
                    let sign = self.with_constant(ArithmeticShiftRight, wide, 31);
                    self.with_constant(And, sign, number.abs() - 1)
                }
                false => self.with_constant(LogicalShiftRight, sign, (32 - exponent).into()),
            };
            let raised = self.add(
                Kind::Operation(Op::Binary(Add)),
                Type::I32,
                &[wide, bias],
                Some((lowest, highest.max(number.abs()))),
            );
            self.with_constant(ArithmeticShiftRight, raised, exponent.into())
        } else if lowest < 0 {
            let (sign, magnitude) = (self.with_constant(ArithmeticShiftRight, wide, 31), self.absolute(wide));
            let unsigned = self.unsigned_quotient(magnitude, number.abs(), highest.max(-lowest));
            let flipped = self.binary(Xor, unsigned, sign);
            self.binary(Subtract, flipped, sign)
        } else {
            self.unsigned_quotient(wide, number.abs(), highest)
        };
        if number < 0 {
            let zero = self.constant(Type::I32, 0);
            quotient = self.binary(Subtract, zero, quotient);
        }
        if matches!(op, SignedRemainder | UnsignedRemainder) {
            let whole = self.with_constant(Multiply, quotient, number);
            quotient = self.binary(Subtract, wide, whole);
        }
        Ok(self.resize(quotient, ty, false))
    }

    /// By the method of Granlund and Montgomery, with the smallest factor that is exact up to `highest`.
    fn unsigned_quotient(&mut self, dividend: NodeId, divisor: i128, highest: i128) -> NodeId {
        if divisor.count_ones() == 1 {
            return self.with_constant(LogicalShiftRight, dividend, divisor.trailing_zeros().into());
        }
        let high_product = |graph: &mut Self, bits: u32, factor: i128| {
            let kind =
                Kind::Instruction(if bits == 16 { "mulhi_epu16" } else { super::arithmetic::HIGH_PRODUCT }, bits);
            let operands = [dividend, graph.constant(Type::I32, factor)];
            graph.add(kind, Type::I32, &operands, Some((0, (highest * factor) >> bits)))
        };
        for (bits, shift) in [16, 32].into_iter().flat_map(|bits| (0..bits).map(move |shift| (bits, shift))) {
            let power = 1i128 << (bits + shift);
            let factor = power / divisor + 1;
            if highest >> bits == 0 && factor >> bits == 0 && (factor * divisor - power) * highest < power {
                let high = high_product(self, bits, factor);
                return self.with_constant(LogicalShiftRight, high, shift.into());
            }
        }
        let exponent = divisor.ilog2() + 1;
        let high = high_product(self, 32, (((1 << exponent) - divisor) << 32) / divisor + 1);
        let rest = self.binary(Subtract, dividend, high);
        let half = self.with_constant(LogicalShiftRight, rest, 1);
        let sum = self.binary(Add, half, high);
        self.with_constant(LogicalShiftRight, sum, (exponent - 1).into())
    }
}
