//! Makes a short copy or fill in line when its shadow is all zero. In any doubt the runtime does it, and reports.

use super::{Runtime, shadow_of};
use crate::runtime::short_size;
use BinaryOp::{Add, Or, Subtract};
use sancc_ir::{Access, BinaryOp, Builder, Flags, Intrinsic, Op, Predicate, Type, Value, Weights};

/// Says whether it has dealt with the instruction.
pub fn make_in_line(builder: &mut Builder, copy: Value, runtime: &Runtime) -> bool {
    let (Op::Intrinsic(intrinsic), true) = (builder[copy].op, builder[copy].flags.contains(Flags::OBSERVED)) else {
        return false;
    };
    let [to, from] = [0, 1].map(|index| builder.operand(copy, index));
    let Some(size) = short_size(builder, copy) else { return false };
    let is_fill = intrinsic == Intrinsic::MemorySet;
    if is_fill && builder.constant_bits(from).is_none() {
        return false;
    }
    let [slow, fast, next] = [0; 3].map(|_| builder.create_block());
    builder.flags = Flags::NO_SANITIZE;
    let addresses: Vec<Value> =
        [to, from][..2 - usize::from(is_fill)].iter().map(|&pointer| builder.reinterpret(pointer, Type::I64)).collect();
    let shadows: Vec<Value> =
        addresses.iter().flat_map(|&address| shadows_of(builder, address, size, runtime.shadow_offset)).collect();
    let all = shadows.into_iter().reduce(|all, own| builder.binary(Or, all, own)).expect("there is a destination");
    let mut is_doubtful = builder.compare_with_constant(Predicate::NotEqual, all, 0);
    if intrinsic == Intrinsic::MemoryCopy {
        let apart = builder.create_block();
        builder.weighted_branch(is_doubtful, slow, apart, Weights::UNLIKELY);
        builder.start_block(apart);
        let distance = builder.binary(Subtract, addresses[0], addresses[1]);
        let distance = builder.binary_with_constant(Add, distance, size - 1);
        is_doubtful = builder.compare_with_constant(Predicate::UnsignedLess, distance, 2 * size - 1);
    }
    builder.weighted_branch(is_doubtful, slow, fast, Weights::UNLIKELY);
    builder.start_block(fast);
    let operands = builder[copy].operands.clone();
    builder.intrinsic(intrinsic, Type::Void, &operands);
    builder.flags = Flags::empty();
    builder.jump(next);
    builder.start_block(slow);
    runtime.bulk.replace(builder, copy, intrinsic);
    builder.jump(next);
    builder.start_block(next);
    true
}

/// That of the first granules and that of the last, which together are all.
fn shadows_of(builder: &mut Builder, first: Value, size: i64, shadow_offset: u64) -> [Value; 2] {
    let count = 1 << ((size - 1) / 8 + 1).ilog2();
    let ty = Type::integer(8 * count as u32).expect("at most a word");
    let last = builder.binary_with_constant(Add, first, size - 1 - 8 * (count - 1));
    [first, last].map(|address| {
        let shadow = shadow_of(builder, address, shadow_offset);
        builder.load(ty, shadow, Access::aligned(1))
    })
}
