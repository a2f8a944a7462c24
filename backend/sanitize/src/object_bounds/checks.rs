//! A check of bounds stays one instruction while the optimizer works, and becomes a test and a call after the other sanitizers.

use crate::rewrite::for_each_function_without;
use crate::runtime::RuntimeFunction;
use sancc_ir::named_types::{I32, I64, Pointer, Void};
use sancc_ir::{Attribute, BinaryOp, Block, Builder, Flags, Function, Intrinsic, Module, Op, Predicate, Value};
use sancc_passes::analysis::known_bits;
use sancc_passes::{Changed, Context};

const CHECK: Op = Op::Intrinsic(Intrinsic::CheckBounds);

bitflags::bitflags! {
    /// The runtime knows these too.
    #[derive(Clone, Copy)]
    pub struct Mode: u32 {
        const WRITES = 1;
        const RECOVERS = 2;
        /// ASan checks the access next, and says more of one that meets a redzone.
        const HAS_REDZONES = 4;
        /// It is that of a copy or of a library call, and may be empty.
        const RANGE = 8;
        const TRAPS = 16;
        /// It writes zeros.
        const CLEARS = 32;
    }
}

fn operands_of(function: &Function, check: Value) -> [Value; 6] {
    std::array::from_fn(|index| function.operand(check, index))
}

fn is_proved(function: &Function, check: Value) -> bool {
    let [_, size, offset, room, description, _] = operands_of(function, check);
    let most = |value: Value| known_bits(function, value).maximum(I64);
    function.is_zero(description)
        || function.is_zero(size)
        || function.constant_bits(room).is_some_and(|room| most(offset) + most(size) <= room)
}

pub fn prove(function: &mut Function, context: &mut Context) -> Changed {
    let checks = function.instructions().filter(|&value| function[value].op == CHECK);
    let proved: Vec<Value> = checks.filter(|&check| is_proved(function, check)).collect();
    for &check in &proved {
        context.remark(function, check, || "proved an access to be in bounds".into());
        function.remove(check);
    }
    Changed::instructions_if(!proved.is_empty())
}

pub fn expand(module: &mut Module) {
    let parameters = [Pointer, I64, I64, I64, Pointer, I32];
    let report = RuntimeFunction::declare_with(module, "__sancc_bounds_report", Void, &parameters, Attribute::COLD);
    for_each_function_without(Attribute::empty(), module, |function, _, _| {
        let has_check = |&block: &Block| function[block].instructions.iter().any(|&value| function[value].op == CHECK);
        let blocks: Vec<Block> = function.layout.iter().copied().filter(has_check).collect();
        function.rewrite_blocks(&blocks, |builder, check| {
            if builder[check].op != CHECK {
                return builder.keep(check);
            }
            if !is_proved(builder, check) {
                builder.flags = Flags::NO_SANITIZE;
                test(builder, operands_of(builder, check), &report);
                builder.flags = Flags::empty();
            }
            builder.remove(check);
        });
        function.commit();
    });
}

fn test(builder: &mut Builder, operands: [Value; 6], report: &RuntimeFunction) {
    let [_, size, offset, room, description, mode] = operands;
    let strays = match [size, room].map(|value| builder.signed_constant(value)) {
        [Some(1), _] => builder.compare(Predicate::UnsignedGreaterOrEqual, offset, room),
        [Some(size @ 0..), Some(room)] if size <= room => {
            builder.compare_with_constant(Predicate::UnsignedGreater, offset, room - size)
        }
        _ => {
            let (starts_outside, rest) = (
                builder.compare(Predicate::UnsignedGreater, offset, room),
                builder.binary(BinaryOp::Subtract, room, offset),
            );
            let ends_outside = builder.compare(Predicate::UnsignedLess, rest, size);
            builder.binary(BinaryOp::Or, starts_outside, ends_outside)
        }
    };
    let traps = Mode::from_bits_retain(builder.constant_bits(mode).unwrap_or(0) as u32).contains(Mode::TRAPS);
    if !traps {
        return report.report_if(builder, strays, &operands, true);
    }
    builder.rarely(strays, |builder| {
        let [is_known, is_any] =
            [description, size].map(|it| builder.compare_with_constant(Predicate::NotEqual, it, 0));
        let is_bug = builder.binary(BinaryOp::And, is_known, is_any);
        builder.rarely(is_bug, |builder| {
            builder.intrinsic(Intrinsic::Trap, Void, &[]);
            builder.unreachable();
        });
    });
}
