//! The function behind `Intrinsic::MayBePoisoned`, which each module that needs it gets a copy of.
//!
//! The runtimes' own test goes on to search for the first bad byte, one at a time, and takes the null page for clean.

use super::shadow_of;
use BinaryOp::{Add, And, Or, ShiftLeft, Subtract};
use sancc_ir::named_types::{I8, I64, Pointer};
use sancc_ir::{
    Access, Attribute, BinaryOp, Builder, DEFAULT_SHADOW_OFFSET, Flags, Function, Intrinsic, Linkage, Module, Op,
    Predicate, Signature, Value, Weights,
};
use std::sync::Arc;

const TEST: Op = Op::Intrinsic(Intrinsic::MayBePoisoned);

/// A longer range may be a wild count, whose shadow would take longer to read than the loop to fault.
const LONGEST: i64 = 1 << 30;
/// Where a range may start, for the shadow of all of it to be mapped. The runtimes put shadow between the two.
const LOW_MEMORY: (i64, i64) = (0x1000, 0x7fff_0000 - LONGEST);
const HIGH_MEMORY: (i64, i64) = (0x1000_7fff_8000, 0x7fff_ffff_f000);

pub fn is_wanted(module: &Module) -> bool {
    module.functions.iter().any(|function| function.values.as_slice().iter().any(|instruction| instruction.op == TEST))
}

pub fn run(module: &mut Module) {
    let signature = Arc::new(Signature::simple(I64, &[Pointer, I64]));
    let symbol = module.symbols.declare_function("__sancc_may_be_poisoned", (*signature).clone(), Attribute::empty());
    for function in &mut module.functions {
        for test in function.instructions().filter(|&value| function[value].op == TEST).collect::<Vec<_>>() {
            let (callee, id) = (function.symbol_address(symbol), function.add_signature(&signature));
            let call = &mut function[test];
            (call.op, call.flags) = (Op::Call(id), Flags::NO_SANITIZE);
            call.operands = [callee, call.operands[0], call.operands[1]].into_iter().collect();
        }
    }
    module.symbols[symbol].linkage = Linkage::Internal;
    if let Some(own) = module.symbols[symbol].function_mut() {
        (own.is_defined, own.attributes) = (true, Attribute::NO_INSTRUMENTATION.into());
    }
    let mut function = Function::new(symbol, signature);
    let entry = function.entry();
    define(&mut Builder::new(&mut function, entry));
    module.functions.push(function);
}

fn define(builder: &mut Builder) {
    let (start, size, doubtful) = (builder.parameter(0), builder.parameter(1), builder.create_block());
    let unless = |builder: &mut Builder, predicate: Predicate, left: Value, right: i64| {
        let (holds, next) = (builder.compare_with_constant(predicate, left, right), builder.create_block());
        builder.weighted_branch(holds, doubtful, next, Weights::UNLIKELY);
        builder.start_block(next);
    };
    let first = builder.reinterpret(start, I64);
    let rest = builder.binary_with_constant(Add, size, -1);
    unless(builder, Predicate::UnsignedGreaterOrEqual, rest, LONGEST);
    let last = builder.binary(Add, first, rest);
    let (low, mapped) = (builder.create_block(), builder.create_block());
    let is_high = builder.compare_with_constant(Predicate::SignedGreaterOrEqual, first, HIGH_MEMORY.0);
    let high = builder.create_block();
    builder.branch(is_high, high, low);
    for (block, tested, (lowest, end)) in [(high, last, HIGH_MEMORY), (low, first, LOW_MEMORY)] {
        builder.start_block(block);
        let offset = builder.binary_with_constant(Add, tested, -lowest);
        unless(builder, Predicate::UnsignedGreaterOrEqual, offset, end - lowest);
        builder.jump(mapped);
    }
    builder.start_block(mapped);

    // The shadow of the last granule may be a count of its good bytes.
    let [mut next, end] = [first, last].map(|address| shadow_of(builder, address, DEFAULT_SHADOW_OFFSET));
    let partial = builder.load(I8, end, Access::aligned(1));
    let is_partial = builder.compare_with_constant(Predicate::NotEqual, partial, 0);
    builder.rarely(is_partial, |builder| {
        let (within, good) = (builder.binary_with_constant(And, last, 7), builder.resize(partial, I64, true));
        let spare = builder.binary(Subtract, good, within);
        unless(builder, Predicate::SignedLessOrEqual, spare, 0);
    });
    let end = builder.reinterpret(end, I64);
    let left_from = |builder: &mut Builder, next: Value| {
        let next = builder.reinterpret(next, I64);
        builder.binary(Subtract, end, next)
    };
    for words in [4, 1] {
        let [test, body, done] = [0; 3].map(|_| builder.create_block());
        builder.jump(test);
        builder.start_block(test);
        next = builder.add_phi(test, Pointer, &[next]);
        let left = left_from(builder, next);
        let has_more = builder.compare_with_constant(Predicate::UnsignedGreaterOrEqual, left, 8 * words);
        builder.branch(has_more, body, done);
        builder.start_block(body);
        let all = (1..words).fold(builder.load(I64, next, Access::aligned(1)), |all, word| {
            let address = builder.offset(next, 8 * word);
            let own = builder.load(I64, address, Access::aligned(1));
            builder.binary(Or, all, own)
        });
        unless(builder, Predicate::NotEqual, all, 0);
        let further = builder.offset(next, 8 * words);
        builder[next].operands.push(further);
        builder.jump(test);
        builder.start_block(done);
    }
    let (left, one) = (left_from(builder, next), builder.integer(I64, 1));
    let bits = builder.binary_with_constant(ShiftLeft, left, 3);
    let power = builder.binary(ShiftLeft, one, bits);
    let (mask, word) = (builder.binary_with_constant(Add, power, -1), builder.load(I64, next, Access::aligned(1)));
    let poison = builder.binary(And, word, mask);
    builder.ret(&[poison]);
    builder.start_block(doubtful);
    builder.ret(&[one]);
}
