//! Keeps the fault of an access through a null or wild pointer, which the address sanitizer reports at `-O0`.
//!
//! The shadow of unmapped memory is zero, so a check alone passes there. Where the optimizer has removed the access
//! and left its check, a load of one byte takes the access's place.

use rustc_hash::FxHashSet;
use sancc_ir::*;
use sancc_passes::analysis::Place;
use sancc_passes::{Changed, Context};

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    if !context.has(Attribute::SANITIZE_ADDRESS) || context.has(Attribute::OPTIMIZE_NONE) {
        return Changed::Nothing;
    }
    let (mut touched, mut alone) = (FxHashSet::default(), FxHashSet::default());
    for &block in &function.layout {
        touched.clear();
        // A nearby access through the same pointer faults just as well.
        let base = |pointer: Value| function.base_and_offset(pointer).0;
        for &value in &function[block].instructions {
            match function[value].op {
                Op::Load(_) | Op::Store(_) | Op::AtomicUpdate(..) | Op::CompareExchange(..) => {
                    _ = touched.insert(base(function[value].operands[0]))
                }
                Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory() => {
                    let places = [Place::of(function, value), Place::read_by(function, value)];
                    touched.extend(places.into_iter().flatten().map(|place| place.base));
                }
                _ => {}
            }
        }
        let checks = function[block].instructions.iter().filter(|&&value| matches!(function[value].op, Op::Check(_)));
        alone.extend(checks.filter(|&&check| touched.insert(base(function[check].operands[0]))).copied());
    }
    if alone.is_empty() {
        return Changed::Nothing;
    }
    function.rewrite(|builder, value| {
        builder.keep(value);
        if alone.contains(&value) {
            let probe = builder.load(Type::I8, builder[value].operands[0], Access::aligned(1));
            builder.flagged(probe, Flags::VOLATILE | Flags::NO_SANITIZE);
        }
    });
    Changed::instructions_if(true)
}
