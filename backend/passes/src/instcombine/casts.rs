//! Rules for conversions. Most undo C's promotion of narrow integers to `int`.

use super::Combiner;
use crate::analysis::is_non_negative;
use crate::fold;
use CastOp::*;
use sancc_ir::*;

impl Combiner<'_, '_> {
    pub(super) fn conversion(&mut self, op: CastOp, source: Value, ty: Type) -> Option<Value> {
        if ty.is_vector() && op != Bitcast {
            return None;
        }
        match (self.as_cast(source), op) {
            (Some((first @ (ZeroExtend | SignExtend), x)), Truncate) => return Some(self.resize(first, x, ty)),
            (Some((first @ (ZeroExtend | SignExtend), x)), SignExtend)
            | (Some((first @ ZeroExtend, x)), ZeroExtend) => return Some(self.cast(first, x, ty)),
            (Some((Truncate, x)), Truncate) | (Some((Bitcast, x)), Bitcast) => return Some(self.cast(op, x, ty)),
            (Some((Truncate, x)), ZeroExtend) if self.type_of(x).bits() <= 64 && self.has_one_use(source) => {
                let masked = self.with_constant(BinaryOp::And, x, self.type_of(source).mask());
                return Some(self.resize(ZeroExtend, masked, ty));
            }
            _ => {}
        }
        match op {
            SignExtend if is_non_negative(self.builder, source) => Some(self.cast(ZeroExtend, source, ty)),
            UnsignedToFloat if is_non_negative(self.builder, source) => Some(self.cast(SignedToFloat, source, ty)),
            // `a[i + 1]` and `a[i + 2]` then share one extension, and their constants join the addresses.
            SignExtend
                if ty == Type::I64
                    && self.builder[source].flags.contains(Flags::NO_SIGNED_WRAP)
                    && self.has_one_use(source) =>
            {
                let (BinaryOp::Add, x, bits) = self.as_binary_with_constant(source)? else { return None };
                let (wide, constant) =
                    (self.cast(SignExtend, x, ty), fold::cast(SignExtend, self.type_of(x), ty, bits)?);
                Some(self.with_constant(BinaryOp::Add, wide, constant))
            }
            Truncate if self.has_one_use(source) && self.is_free_when_narrow(source, ty, 3) => {
                self.narrowed(source, ty)
            }
            _ => None,
        }
    }

    /// The operation that gives the low bits of `value` from the low bits of its operands alone.
    fn as_narrowable(&self, value: Value, ty: Type) -> Option<(BinaryOp, Value, Value)> {
        use BinaryOp::*;
        self.as_binary(value).filter(|&(op, _, right)| match op {
            ShiftLeft => self.constant(right).is_some_and(|count| count < ty.bits().into()),
            _ => matches!(op, Add | Subtract | Multiply | And | Or | Xor),
        })
    }

    /// Whether computing the value narrowly does away with an extension.
    fn is_free_when_narrow(&self, value: Value, ty: Type, depth: u32) -> bool {
        match (self.as_cast(value), self.as_narrowable(value, ty)) {
            (Some((ZeroExtend | SignExtend, x)), _) => self.type_of(x) == ty,
            (_, Some((_, left, right))) if depth > 0 && self.has_one_use(value) && ty != Type::I1 => {
                self.is_free_when_narrow(left, ty, depth - 1) || self.is_free_when_narrow(right, ty, depth - 1)
            }
            _ => false,
        }
    }

    fn narrowed(&mut self, value: Value, ty: Type) -> Option<Value> {
        let (op, left, right) = self.as_narrowable(value, ty)?;
        let (left, right) = (self.cast(Truncate, left, ty), self.cast(Truncate, right, ty));
        Some(self.binary(op, left, right))
    }
}
