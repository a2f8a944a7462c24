//! Calls of the intrinsics that are rows of the table of target operations.

use crate::{Lowering, Operand, Shared};
use sancc_ir::{self as ir, Access, BinaryOp, Builder, SymbolId, Value};
use sancc_options::operations::{Effect, Kind, TargetOp};
use sancc_sema::Expr;
use sancc_source::Location;

impl<'a> Lowering<'_, '_, 'a> {
    pub fn target_operation(&mut self, op: TargetOp, arguments: &[Expr<'a>], location: Location) -> Operand {
        let mut slots = op.row().operands().iter().filter(|slot| slot.kind != Kind::HighHalf);
        let mut value_of = |argument: &Expr<'a>| {
            let place = slots.next().map(|slot| slot.place).filter(|place| place.is_constant());
            // One that is not constant yet may become so by inlining.
            match place.and_then(|place| place.immediate(self.unit.evaluate_integer(argument)? as u32)) {
                Some(byte) if !argument.has_side_effects() => self.ir.integer(ir::Type::I32, byte.into()),
                _ => self.scalar(argument),
            }
        };
        let values: Vec<Value> = arguments.iter().map(&mut value_of).collect();
        self.locate(location);
        let row = op.row();
        let has_second_result = row.results().iter().filter(|slot| slot.kind != Kind::HighHalf).count() > 1;
        if row.effect == Effect::Stores {
            let ty = arguments[1].ty;
            self.check_store(values[0], ty, self.types.vector(ty).map_or(1, |_| self.types.alignment(ty)));
        } else if has_second_result && let Some(ty) = self.types.pointee(arguments[values.len() - 1].ty) {
            self.check_store(values[values.len() - 1], ty, self.types.alignment(ty));
        }
        emit(&mut self.ir, op, &values).map_or(Operand::Void, Operand::Scalar)
    }
}

impl Shared<'_, '_> {
    /// Gives an intrinsic whose address is taken a body.
    pub fn define_operation(&mut self, op: TargetOp, symbol: SymbolId) {
        let Some(declared) = self.module.symbols[symbol].function() else { return };
        let mut function = ir::Function::new(symbol, declared.signature.clone());
        let parameters: Vec<Value> =
            (0..function.signature.parameters.len()).map(|index| function.parameter(index)).collect();
        let entry = function.entry();
        let mut builder = Builder::new(&mut function, entry);
        let result = emit(&mut builder, op, &parameters);
        builder.ret(result.as_slice());
        self.module.define(function);
    }
}

/// Takes the arguments, and gives the result, as C has them.
fn emit(builder: &mut Builder, op: TargetOp, arguments: &[Value]) -> Option<Value> {
    let (row, mut arguments) = (op.row(), arguments.iter().copied());
    let (mut operands, mut whole) = (Vec::new(), Value::NONE);
    for slot in row.operands() {
        whole = match slot.kind {
            Kind::HighHalf => builder.binary_with_constant(BinaryOp::LogicalShiftRight, whole, 32),
            _ => arguments.next()?,
        };
        let is_half = matches!(slot.kind, Kind::LowHalf | Kind::HighHalf);
        operands.push(if is_half { builder.resize(whole, ir::Type::I32, false) } else { whole });
    }
    let all = builder.emit(ir::Op::Target(op), ir::target_result_type(op), &operands);
    let mut results: Vec<Value> = Vec::new();
    for (index, slot) in row.results().iter().enumerate() {
        let mut part = if row.results().len() == 1 { all } else { builder.extract(all, index) };
        if slot.kind == Kind::HighHalf {
            let [low, high] = [results.pop()?, part].map(|half| builder.resize(half, ir::Type::I64, false));
            let raised = builder.binary_with_constant(BinaryOp::ShiftLeft, high, 32);
            part = builder.binary(BinaryOp::Or, low, raised);
        }
        results.push(part);
    }
    for (&result, address) in results.iter().skip(1).zip(arguments) {
        builder.store(address, result, Access::natural(builder[result].ty));
    }
    results.first().copied()
}
