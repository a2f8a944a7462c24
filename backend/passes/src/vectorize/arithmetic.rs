//! The code for each kind of node, at the width that was chosen for it.

use super::Attempt;
use super::emitter::Emitter;
use super::graph::{Kind, NodeId, Range, fits};
use super::registers::{Parts, Registers, integer};
use BinaryOp::*;
use sancc_ir::{BinaryOp, CastOp, Intrinsic, Op, Predicate, Type, Value};
use sancc_options::Features;

/// In place of an instruction's name: the upper half of a product of unsigned 32-bit lanes, which takes several.
pub const HIGH_PRODUCT: &str = "high product";

impl Emitter<'_, '_> {
    /// Applies `make` to the operands' parts, one register after another.
    fn by_part(
        &mut self,
        operands: &[NodeId],
        bits: u32,
        mut make: impl FnMut(&mut Registers, &[Value]) -> Attempt<Value>,
    ) -> Attempt<Parts> {
        let vectors = operands.iter().map(|&operand| self.at(operand, bits)).collect::<Attempt<Vec<Parts>>>()?;
        let part =
            |index: usize| make(&mut self.registers, &vectors.iter().map(|vector| vector[index]).collect::<Parts>());
        (0..vectors[0].len()).map(part).collect()
    }

    pub fn compute(&mut self, id: NodeId, bits: u32) -> Attempt<Parts> {
        let (graph, ty) = (self.graph, self.registers.part_type(self.lane_type(id, bits)));
        let (node, operands) = (&graph[id], &graph[id].operands[..]);
        let of_floats = |name: &str| format!("{name}_p{}", if bits == 32 { 's' } else { 'd' });
        match node.kind {
            Kind::Load(location) => self.load(id, location),
            Kind::Field { records, offset } => self.field(records, offset, node.ty),
            Kind::Previous(phi) => self.previous(id, phi, bits),
            Kind::Operation(Op::Cast(op)) => self.convert(id, op, bits),
            Kind::Operation(Op::Binary(Multiply)) => self.multiply(operands[0], operands[1], bits),
            Kind::Operation(Op::Binary(op)) if op.is_shift() => self.shift(op, operands[0], operands[1], bits),
            // A mask is -1 where a truth value is 1.
            Kind::Operation(Op::Binary(Add))
                if let Some((zero, taken)) = graph.as_binary(operands[1], Subtract)
                    && graph.number(zero, false) == Some(0) =>
            {
                self.by_part(&[operands[0], taken], bits, |registers, own| {
                    Ok(registers.builder.binary(Subtract, own[0], own[1]))
                })
            }
            Kind::Operation(Op::Compare(predicate)) => {
                let range = graph.compared_range(id, (!predicate.is_equality()).then(|| predicate.is_signed()));
                let predicate = if fits(range, bits, true) { predicate.to_signed() } else { predicate.to_unsigned() };
                // Below a constant is at most the one before it, which takes no change of sign and no negation.
                let bound =
                    graph.number(operands[1], false).filter(|&bound| bound > 0 && predicate == Predicate::UnsignedLess);
                let has_minimum = bits < 64
                    && self.registers.abilities.has(if bits == 8 { Features::empty() } else { Features::SSE4_1 });
                if let Some(bound) = bound.filter(|_| has_minimum) {
                    return self.by_part(&operands[..1], bits, |registers, own| {
                        let highest = registers.constant(ty, bound - 1);
                        let limited = registers.instruction(&format!("min_epu{bits}"), ty, &[own[0], highest])?;
                        Ok(registers.compare(Predicate::Equal, limited, own[0]))
                    });
                }
                self.by_part(operands, bits, |registers, own| Ok(registers.compare(predicate, own[0], own[1])))
            }
            Kind::Operation(Op::FloatCompare(predicate)) => self.by_part(operands, bits, |registers, own| {
                let mask = registers.builder.float_compare(predicate, own[0], own[1]);
                Ok(registers.builder.spread(mask, ty))
            }),
            Kind::Operation(Op::Select) => {
                self.by_part(operands, bits, |registers, own| registers.blend(own[0], own[1], own[2]))
            }
            Kind::Operation(Op::Intrinsic(Intrinsic::ByteSwap)) => self.by_part(operands, bits, |registers, own| {
                let bytes = registers.viewed(own[0], Type::I8);
                let swapped = registers.permuted(bytes, |byte| byte ^ (bits as u8 / 8 - 1));
                Ok(registers.viewed(swapped, ty.lane()))
            }),
            Kind::Operation(op) => self.by_part(operands, bits, |registers, own| {
                let made = registers.builder.emit(op, ty, own);
                registers.builder[made].liberties = node.liberties;
                Ok(made)
            }),
            Kind::Extreme { is_maximum, is_signed } => {
                let range = graph.compared_range(id, Some(is_signed));
                self.by_part(operands, bits, |registers, own| registers.extreme(is_maximum, range, own[0], own[1]))
            }
            Kind::Absolute => self.by_part(operands, bits, |registers, own| registers.absolute(own[0])),
            Kind::Saturated { .. } => {
                let range = graph.range_as(operands[0], true);
                let wide = self.at(
                    operands[0],
                    if fits(range, 16, true) && bits == 8 && self.widths.of(operands[0]) <= Some(16) { 16 } else { 32 },
                )?;
                self.registers.narrow(wide, bits, Some(graph.range(id)))
            }
            Kind::Instruction(HIGH_PRODUCT, _) => {
                self.by_part(operands, bits, |registers, own| registers.high_product(own[0], own[1]))
            }
            Kind::Instruction(stem, _) => {
                self.by_part(operands, bits, |registers, own| registers.instruction(stem, ty, own))
            }
            Kind::Round(mode) => self.by_part(operands, bits, |registers, own| {
                let mode = registers.immediate(mode.into());
                registers.instruction(&of_floats("round"), ty, &[own[0], mode])
            }),
            Kind::FusedMultiplyAdd => {
                self.by_part(operands, bits, |registers, own| registers.instruction(&of_floats("fmadd"), ty, own))
            }
            Kind::Accumulator(_) => Err("a value that is carried round is used in two ways"),
            Kind::Constant(_) | Kind::Uniform(_) | Kind::Scalars(_) | Kind::Counter(..) => {
                unreachable!("it has no width")
            }
        }
    }

    fn convert(&mut self, id: NodeId, op: CastOp, bits: u32) -> Attempt<Parts> {
        let (source, ty) = (self.graph[id].operands[0], self.graph[id].ty);
        match op {
            CastOp::Truncate | CastOp::ZeroExtend | CastOp::SignExtend => {
                let own = self.graph[source].ty;
                if own == Type::I1 || bits <= own.bits() {
                    return self.at(source, bits);
                }
                let narrow = self.whole(source)?;
                self.registers.widen(narrow, bits, self.graph.range(id))
            }
            CastOp::Bitcast => self.by_part(&[source], bits, |registers, own| Ok(registers.viewed(own[0], ty))),
            _ => {
                let parts = self.whole(source)?;
                self.registers.convert(parts, ty)
            }
        }
    }

    fn multiply(&mut self, left: NodeId, right: NodeId, bits: u32) -> Attempt<Parts> {
        let (graph, abilities) = (self.graph, self.registers.abilities);
        let are_within =
            |bits: u32, is_signed: bool| [left, right].iter().all(|&each| graph.is_within(each, bits, is_signed));
        let has_instruction = bits == 16 || (bits == 32 && abilities.features.contains(Features::SSE4_1));
        if let Some(factor) =
            graph.number(right, true).filter(|&factor| factor > 0 && !has_instruction && abilities.has_instructions)
        {
            let low = factor.trailing_zeros();
            let form = [(Add, factor - (1 << low)), (Subtract, factor + (1 << low))]
                .into_iter()
                .find(|form| form.1.count_ones() == 1);
            if let Some((op, high)) = form.filter(|form| form.1.ilog2() < bits) {
                return self.by_part(&[left], bits, |registers, own| {
                    let [high, low] = [high.ilog2(), low].map(|count| registers.shifted(ShiftLeft, own[0], count));
                    Ok(registers.builder.binary(op, high, low))
                });
            }
        }
        let is_short = |is_signed: &bool| {
            bits == 32 && !has_instruction && abilities.has_instructions && are_within(16, *is_signed)
        };
        if let Some(is_signed) = [true, false].into_iter().find(is_short) {
            let (stem, ty) =
                (if is_signed { "mulhi_epi16" } else { "mulhi_epu16" }, self.registers.part_type(Type::I16));
            let low = self
                .by_part(&[left, right], 16, |registers, own| Ok(registers.builder.binary(Multiply, own[0], own[1])))?;
            let high = self.by_part(&[left, right], 16, |registers, own| registers.instruction(stem, ty, own))?;
            return Ok(self.registers.interleave(&low, &high));
        }
        let ty = self.registers.part_type(integer(bits));
        self.by_part(&[left, right], bits, |registers, own| match bits {
            64 if are_within(32, false) => registers.instruction("mul_epu32", ty, own),
            64 if are_within(32, true) && abilities.has(Features::SSE4_1) => {
                registers.instruction("mul_epi32", ty, own)
            }
            64 => registers.long_product(own[0], own[1]),
            _ => Ok(registers.builder.binary(Multiply, own[0], own[1])),
        })
    }

    fn shift(&mut self, op: BinaryOp, number: NodeId, count: NodeId, bits: u32) -> Attempt<Parts> {
        let (graph, ty) = (self.graph, self.registers.part_type(integer(bits)));
        let op = if op == ArithmeticShiftRight && graph.range_as(number, true).0 >= 0 { LogicalShiftRight } else { op };
        if let Some(count) = graph.number(count, false) {
            return self
                .by_part(&[number], bits, |registers, own| Ok(registers.shifted(op, own[0], count.min(64) as u32)));
        }
        let name = match op {
            ShiftLeft => "sll",
            LogicalShiftRight => "srl",
            _ if bits == 64 => return Err("only AVX-512 shifts signed 64-bit lanes by a variable"),
            _ => "sra",
        };
        if let Kind::Uniform(value) = graph[count].kind {
            let count = self.in_setup(|this| {
                let (scalar, zeros) = (this.scalar(value, Type::I32), this.registers.constant(Type::I32x4, 0));
                this.registers.builder.emit(Op::InsertLane(0), Type::I32x4, &[zeros, scalar])
            });
            return self.by_part(&[number], bits, |registers, own| {
                registers.instruction(&format!("{name}_epi{bits}"), ty, &[own[0], count])
            });
        }
        if bits < 32 || !self.registers.abilities.has(Features::AVX2) {
            return Err("a shift by a different count in each lane needs AVX2");
        }
        self.by_part(&[number, count], bits, |registers, own| Ok(registers.builder.binary(op, own[0], own[1])))
    }
}

impl Registers<'_, '_> {
    /// A count beyond the lanes' width gives what it would in wider ones.
    pub fn shifted(&mut self, op: BinaryOp, part: Value, count: u32) -> Value {
        let (ty, bits) = (self.type_of(part), self.type_of(part).lane().bits());
        match op {
            _ if count == 0 => part,
            ArithmeticShiftRight if bits == 64 => {
                let count = count.min(63);
                let (lowered, sign) = (self.with_constant(LogicalShiftRight, part, count.into()), 1 << (63 - count));
                let flipped = self.with_constant(Xor, lowered, sign);
                self.with_constant(Subtract, flipped, sign)
            }
            ArithmeticShiftRight => self.with_constant(op, part, count.min(bits - 1).into()),
            _ if count >= bits => self.constant(ty, 0),
            _ => self.with_constant(op, part, count.into()),
        }
    }

    /// The range is that of both operands, and fits the lanes.
    pub fn extreme(&mut self, is_maximum: bool, range: Range, left: Value, right: Value) -> Attempt<Value> {
        let (ty, name) = (self.type_of(left), if is_maximum { "max" } else { "min" });
        let bits = ty.lane().bits();
        if ty.lane().is_float() {
            return self.instruction(&format!("{name}_p{}", if bits == 32 { 's' } else { 'd' }), ty, &[left, right]);
        }
        let exists = |&is_signed: &bool| {
            let is_basic = (bits, is_signed) == (8, false) || (bits, is_signed) == (16, true);
            fits(range, bits, is_signed)
                && bits < 64
                && self.abilities.has(if is_basic { Features::empty() } else { Features::SSE4_1 })
        };
        if let Some(is_signed) = [true, false].into_iter().find(exists) {
            return self.instruction(
                &format!("{name}_ep{}{bits}", if is_signed { 'i' } else { 'u' }),
                ty,
                &[left, right],
            );
        }
        if bits == 16 && self.abilities.has_instructions {
            let excess = self.instruction("subs_epu16", ty, &[left, right])?;
            return Ok(if is_maximum {
                self.builder.binary(Add, excess, right)
            } else {
                self.builder.binary(Subtract, left, excess)
            });
        }
        let greater = if fits(range, bits, true) { Predicate::SignedGreater } else { Predicate::UnsignedGreater };
        let is_left_greater = self.compare(greater, left, right);
        if is_maximum { self.blend(is_left_greater, left, right) } else { self.blend(is_left_greater, right, left) }
    }

    fn absolute(&mut self, part: Value) -> Attempt<Value> {
        let ty = self.type_of(part);
        if ty.lane().bits() < 64 && self.abilities.has(Features::SSSE3) {
            return self.instruction(&format!("abs_epi{}", ty.lane().bits()), ty, &[part]);
        }
        let signs = self.signs(part);
        let flipped = self.builder.binary(Xor, part, signs);
        Ok(self.builder.binary(Subtract, flipped, signs))
    }

    /// The factor is the same in every lane.
    fn high_product(&mut self, part: Value, factor: Value) -> Attempt<Value> {
        let pairs = self.viewed(part, Type::I64);
        let (ty, odd) = (self.type_of(pairs), self.shifted(LogicalShiftRight, pairs, 32));
        let (even, odd) =
            (self.instruction("mul_epu32", ty, &[pairs, factor])?, self.instruction("mul_epu32", ty, &[odd, factor])?);
        let (even, odd) = (self.shifted(LogicalShiftRight, even, 32), self.with_constant(And, odd, -1 << 32));
        let both = self.builder.binary(Or, even, odd);
        Ok(self.viewed(both, Type::I32))
    }

    pub fn long_product(&mut self, left: Value, right: Value) -> Attempt<Value> {
        let (ty, [left_high, right_high]) =
            (self.type_of(left), [left, right].map(|each| self.shifted(LogicalShiftRight, each, 32)));
        let mut product = |left: Value, right: Value| self.instruction("mul_epu32", ty, &[left, right]);
        let (low, first, second) = (product(left, right)?, product(left_high, right)?, product(left, right_high)?);
        let crossed = self.builder.binary(Add, first, second);
        let high = self.shifted(ShiftLeft, crossed, 32);
        Ok(self.builder.binary(Add, low, high))
    }
}
