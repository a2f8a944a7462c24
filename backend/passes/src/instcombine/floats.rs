//! Rules for floating-point arithmetic. Most need a liberty.

use super::Combiner;
use crate::fold;
use BinaryOp::{FloatAdd, FloatDivide, FloatMultiply, FloatSubtract};
use sancc_ir::{BinaryOp, CastOp, Flags, Instruction, Intrinsic, Op, Type, Value};
use sancc_options::Liberties;

impl Combiner<'_, '_> {
    pub(super) fn float_binary(
        &mut self,
        op: BinaryOp,
        liberties: Liberties,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        let ty = self.type_of(left);
        if !matches!(ty, Type::F32 | Type::F64) {
            return None;
        }
        if !liberties.is_empty()
            && op.is_commutative()
            && self.constant(left).is_some()
            && self.constant(right).is_none()
        {
            return Some(self.with_liberties(op, liberties, [right, left]));
        }
        let bits = self.constant(right)?;
        let (is_zero, may_drop) = (bits & !fold::sign_bit(ty) == 0, self.context.may_fold_undefined());
        match (op, self.as_binary_with_constant(left)) {
            (FloatDivide, _) => {
                let (is_exact, reciprocal) = reciprocal(ty, bits)?;
                let reciprocal = (is_exact || liberties.contains(Liberties::DIVISION))
                    .then(|| self.builder.constant(ty, reciprocal))?;
                Some(self.with_liberties(FloatMultiply, liberties, [left, reciprocal]))
            }
            (FloatAdd | FloatSubtract, _) if is_zero && liberties.contains(Liberties::SIGNED_ZEROS) => Some(left),
            (FloatMultiply, _)
                if is_zero && may_drop && liberties.contains(Liberties::SIGNED_ZEROS | Liberties::NANS) =>
            {
                Some(right)
            }
            (FloatAdd | FloatMultiply, Some((inner, variable, first))) if inner == op => {
                let shared = liberties & self.builder[left].liberties;
                let both = fold::binary(op, ty, first, bits)
                    .filter(|&both| shared.contains(Liberties::REORDERING) && reciprocal(ty, both).is_some())?;
                let both = self.builder.constant(ty, both);
                Some(self.with_liberties(op, shared, [variable, both]))
            }
            _ => None,
        }
    }

    /// C widens a `float` for a constant or a function of `double`. One operation gives the same without that, since a
    /// `double` has more than twice the digits.
    pub(super) fn in_single_precision(&mut self, value: Value) -> Option<Value> {
        let instruction = &self.builder[value];
        let (op, ty, liberties, first) =
            (instruction.op, instruction.ty, instruction.liberties, instruction.operands[0]);
        // Widening spreads an unset bit.
        if self.type_of(first) != Type::F64 || !self.context.may_fold_undefined() {
            return None;
        }
        match op {
            Op::FloatCompare(_) => {
                let operands = self.as_floats(value)?;
                Some(self.add(Instruction { liberties, ..Instruction::new(op, ty, &operands) }))
            }
            Op::Intrinsic(Intrinsic::FloatAbsolute) => {
                let narrow = self.as_float(first)?;
                let absolute = self.make(op, Type::F32, Flags::empty(), &[narrow]);
                Some(self.cast(CastOp::FloatExtend, absolute, ty))
            }
            _ if ty != Type::F32 => None,
            _ => match self.builder[first].op {
                Op::Binary(inner @ (FloatAdd | FloatSubtract | FloatMultiply | FloatDivide))
                    if self.has_one_use(first) =>
                {
                    let operands = self.as_floats(first)?;
                    Some(self.with_liberties(inner, self.builder[first].liberties, operands))
                }
                _ => self.as_float(first),
            },
        }
    }

    fn as_floats(&mut self, user: Value) -> Option<[Value; 2]> {
        Some([self.as_float(self.builder.operand(user, 0))?, self.as_float(self.builder.operand(user, 1))?])
    }

    /// The `float` that a `double` is equal to.
    fn as_float(&mut self, value: Value) -> Option<Value> {
        if let Some((CastOp::FloatExtend, narrow)) = self.as_cast(value) {
            return Some(narrow).filter(|&narrow| self.type_of(narrow) == Type::F32);
        }
        let number = f64::from_bits(self.constant(value)? as u64);
        (f64::from(number as f32) == number).then(|| self.builder.constant(Type::F32, (number as f32).to_bits().into()))
    }

    fn with_liberties(&mut self, op: BinaryOp, liberties: Liberties, operands: [Value; 2]) -> Value {
        self.add(Instruction { liberties, ..Instruction::new(Op::Binary(op), self.type_of(operands[0]), &operands) })
    }
}

/// Nothing unless it is a normal number. That of a power of two is exact.
fn reciprocal(ty: Type, bits: u128) -> Option<(bool, u128)> {
    match ty {
        Type::F32 => Some(f32::from_bits(bits as u32).recip())
            .filter(|it| it.is_normal())
            .map(|it| (bits << 105 == 0, it.to_bits().into())),
        _ => Some(f64::from_bits(bits as u64).recip())
            .filter(|it| it.is_normal())
            .map(|it| (bits << 76 == 0, it.to_bits().into())),
    }
}
