//! `-ftrapv`: signed addition, subtraction and multiplication that overflow trap, or call a handler.

use crate::{Lowering, Operand};
use sancc_ir::{self as ir, Flags, Intrinsic, Value, Weights};
use sancc_options::Sanitizers;
use sancc_sema::{BinaryOperator, Type};

impl Lowering<'_, '_, '_> {
    /// As in clang, UBSan's report takes the place of the trap, but not of a handler.
    pub fn traps_on_overflow(&self, operator: BinaryOperator, ty: Type) -> bool {
        let language = self.shared.language;
        language.trapping_arithmetic
            && matches!(operator, BinaryOperator::Add | BinaryOperator::Subtract | BinaryOperator::Multiply)
            && self.types.is_signed(ty)
            && (language.overflow_handler.is_some() || !self.sanitizers.contains(Sanitizers::SIGNED_INTEGER_OVERFLOW))
    }

    pub fn trapping_operation(&mut self, operator: BinaryOperator, left: Value, right: Value, ty: Type) -> Value {
        let (result, overflows) = self.with_overflow_in(operator, left, right, ty);
        // The handler's number for the operation, and the trap's.
        let (operation, trap) = match operator {
            BinaryOperator::Add => (3, 0),
            BinaryOperator::Subtract => (5, 21),
            _ => (7, 12),
        };
        let bits = self.types.integer(ty).map_or(0, |integer| integer.bits);
        let Some(handler) = self.shared.language.overflow_handler.as_ref().filter(|_| bits <= 64) else {
            self.trap_if(overflows, trap);
            return result;
        };
        let ask = |this: &mut Self| {
            let [left, right] = [left, right].map(|value| this.ir.resize(value, ir::Type::I64, true));
            let [operation, bits] = [operation, bits.into()].map(|number| this.ir.integer(ir::Type::I32, number));
            let answer = this.call_runtime(handler, &[ir::Type::I64], &[left, right, operation, bits]);
            this.convert(Operand::Scalar(answer), Type::LONG, ty).scalar()
        };
        self.choose(overflows, ask, |_| result)
    }

    pub fn trap_if(&mut self, condition: Value, number: i64) {
        let outer = std::mem::replace(&mut self.ir.flags, Flags::NO_SANITIZE);
        let [trap, next] = [(); 2].map(|()| self.ir.create_block());
        self.branch(condition, trap, next, Weights::UNLIKELY);
        self.start(trap);
        let number = self.ir.integer(ir::Type::I8, number);
        self.ir.intrinsic(Intrinsic::CheckTrap, ir::Type::Void, &[number]);
        self.unreachable();
        self.start(next);
        self.ir.flags = outer;
    }

    /// The wrapped result, and whether it differs from the true one.
    pub fn with_overflow_in(
        &mut self,
        operator: BinaryOperator,
        left: Value,
        right: Value,
        ty: Type,
    ) -> (Value, Value) {
        let (result, overflows) = self.with_overflow(operator, left, right, self.types.is_signed(ty));
        let kept = self.normalized(result, ty);
        if kept == result {
            return (result, overflows);
        }
        let is_changed = self.ir.compare(ir::Predicate::NotEqual, kept, result);
        (kept, self.ir.binary(ir::BinaryOp::Or, overflows, is_changed))
    }
}
