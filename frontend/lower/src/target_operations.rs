//! Calls of the intrinsics that are rows of the table of target operations.

use crate::{Lowering, Operand, Shared, compositions};
use sancc_ir::{self as ir, Access, BinaryOp, Builder, SymbolId, Value};
use sancc_options::Features;
use sancc_options::operations::{Effect, Expression, Kind, Place, TargetFunction, TargetOp};
use sancc_sema::{Expr, Type};
use sancc_source::Location;

impl<'a> Lowering<'_, '_, 'a> {
    pub fn target_function(
        &mut self,
        named: TargetFunction,
        arguments: &[Expr<'a>],
        ty: Type,
        location: Location,
    ) -> Operand {
        let Some(function) = named.within(self.features) else {
            let needs_all_bits = self.features.contains(named.needs());
            self.locate(location);
            self.refuse_without(
                &format!("'{}'", named.name()),
                if needs_all_bits { Features::EVEX512 } else { named.needs() },
            );
            let nothing = (!self.types.is_void(ty)).then(|| self.temporary(ty));
            return nothing.map_or(Operand::Void, |place| self.load(place, ty));
        };
        // What must be constant may yet become so by inlining.
        let mut value_of = |argument: &Expr<'a>| {
            let may_fold = self.types.is_integer(argument.ty) && !argument.has_side_effects();
            match may_fold.then(|| self.unit.evaluate_integer(argument)).flatten() {
                Some(number) => self.ir.constant(crate::integer_type(self.types.size(argument.ty)), number as u128),
                None => self.scalar(argument),
            }
        };
        let values: Vec<Value> = arguments.iter().map(&mut value_of).collect();
        self.locate(location);
        self.check_addresses(function, arguments, &values, ty);
        call(&mut self.ir, function, &values).map_or(Operand::Void, Operand::Scalar)
    }

    /// UBSan's checks, for an intrinsic that is a plain access.
    fn check_addresses(&mut self, function: TargetFunction, arguments: &[Expr<'a>], values: &[Value], result: Type) {
        let (stored, is_aligned) = match function {
            TargetFunction::Operation(op) if op.row().effect == Effect::Stores => {
                (arguments[1].ty, self.types.vector(arguments[1].ty).is_some())
            }
            TargetFunction::Operation(_) => {
                let last = arguments.last().filter(|_| function.signature().0.len() > 1);
                if let Some(ty) = last.and_then(|last| self.types.pointee(last.ty)) {
                    self.check_store(values[values.len() - 1], ty, self.types.alignment(ty));
                }
                return;
            }
            TargetFunction::Composition(composition) => match &composition.get().body {
                Expression::Call(name, _) if name == "store" || name == "storeu" => (arguments[1].ty, name == "store"),
                Expression::Call(name, _) if name == "load" || name == "loadu" => {
                    let alignment = if name == "load" { self.types.alignment(result) } else { 1 };
                    return self.check_load(values[0], result, alignment);
                }
                _ => return,
            },
        };
        self.check_store(values[0], stored, if is_aligned { self.types.alignment(stored) } else { 1 });
    }
}

impl Shared<'_, '_> {
    /// Gives an intrinsic whose address is taken a body.
    pub fn define_operation(&mut self, op: TargetFunction, symbol: SymbolId) {
        let Some(declared) = self.module.symbols[symbol].function() else { return };
        let mut function = ir::Function::new(symbol, declared.signature.clone());
        let parameters: Vec<Value> =
            (0..function.signature.parameters.len()).map(|index| function.parameter(index)).collect();
        let entry = function.entry();
        let mut builder = Builder::new(&mut function, entry);
        let result = call(&mut builder, op, &parameters);
        builder.ret(result.as_slice());
        self.module.define(function);
    }
}

/// Takes the arguments, and gives the result, as C has them.
pub fn call(builder: &mut Builder, function: TargetFunction, arguments: &[Value]) -> Option<Value> {
    match function {
        TargetFunction::Operation(op) => emit(builder, op, arguments),
        TargetFunction::Composition(composition) => compositions::spell_out(builder, composition.get(), arguments),
    }
}

fn emit(builder: &mut Builder, op: TargetOp, arguments: &[Value]) -> Option<Value> {
    // A shift takes a count that is not constant in a vector.
    if let (Some(Place::Count), Some((&count, others))) =
        (op.row().operands().last().map(|slot| slot.place), arguments.split_last())
        && builder.constant_bits(count).is_none()
        && let Some(by_vector) = op.with_other_count()
    {
        let zero = builder.constant(ir::Type::I32x4, 0);
        let count = builder.emit(ir::Op::InsertLane(0), ir::Type::I32x4, &[zero, count]);
        return Some(builder.target_operation(by_vector, &[others, &[count]].concat()));
    }
    let (row, mut arguments) = (op.row(), arguments.iter().copied());
    let (mut operands, mut whole) = (Vec::new(), Value::NONE);
    for slot in row.operands() {
        whole = match slot.kind {
            Kind::HighHalf => builder.binary_with_constant(BinaryOp::LogicalShiftRight, whole, 32),
            _ => arguments.next()?,
        };
        if let Some(byte) = builder.constant_bits(whole).and_then(|bits| slot.place.immediate(bits as u32)) {
            whole = builder.integer(ir::Type::I32, byte.into());
        }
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
