//! Rules for floating-point arithmetic. All but one need a liberty.

use super::Combiner;
use crate::fold;
use BinaryOp::{FloatAdd, FloatDivide, FloatMultiply, FloatSubtract};
use sancc_ir::{BinaryOp, Instruction, Op, Type, Value};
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
