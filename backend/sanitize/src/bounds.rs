//! `-fsanitize=local-bounds`: turns each bounds mark into a test and a trap where the object's size is known,
//! and drops it where not.

use sancc_ir::*;
use sancc_passes::analysis::{emit_object_size, underlying_object};
use sancc_passes::{Changed, Context};

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    let is_mark = |op: Op| matches!(op, Op::Check(Check { kind: CheckKind::Bounds, .. }));
    if !function.instructions().any(|value| is_mark(function[value].op)) {
        return Changed::Nothing;
    }
    function.rewrite(|builder, value| match builder[value].op {
        Op::Check(check) if check.kind == CheckKind::Bounds => {
            let pointer = builder[value].operands[0];
            let object = underlying_object(builder, pointer);
            if let Some(size) = emit_object_size(builder, object, context.symbols) {
                trap_unless_within(builder, pointer, check.size, object, size);
            }
            builder.remove(value);
        }
        _ => builder.keep(value),
    });
    Changed::ControlFlow
}

fn trap_unless_within(builder: &mut Builder, pointer: Value, accessed: u32, object: Value, size: Value) {
    let [address, start] = [pointer, object].map(|each| builder.reinterpret(each, Type::I64));
    let offset = builder.binary(BinaryOp::Subtract, address, start);
    let room = builder.binary(BinaryOp::Subtract, size, offset);
    let starts_outside = builder.compare(Predicate::UnsignedGreater, offset, size);
    let ends_outside = builder.compare_with_constant(Predicate::UnsignedLess, room, accessed.into());
    let is_outside = builder.binary(BinaryOp::Or, starts_outside, ends_outside);
    builder.rarely(is_outside, |builder| {
        builder.intrinsic(Intrinsic::Trap, Type::Void, &[]);
        builder.unreachable();
    });
}
