//! Checks an access against its object where that is known, so that no index is too far off to be seen.
//!
//! Shadow memory alone sees such an access only if it happens to land in some redzone, which depends on the layout.

use super::frame::{GRANULE, MIDDLE_REDZONE};
use crate::marks::cannot_be_poisoned;
use crate::runtime::can_pad;
use crate::scopes::SlotFlags;
use sancc_ir::{
    Access, BinaryOp, Block, Builder, Check, CheckKind, Flags, Function, Op, Predicate, Symbols, Type, Value,
};
use sancc_passes::analysis::{Aliases, Place, size_of_object};

const GLOBAL_REDZONE: u8 = 0xf9;

struct Target {
    object: Value,
    size: u64,
    redzone: u8,
}

fn target_of(function: &Function, value: Value, guards_stack: bool, symbols: &Symbols) -> Option<(Check, Target)> {
    let Op::Check(check @ Check { kind: CheckKind::Address, .. }) = function[value].op else { return None };
    let place = Place::of(function, value)?;
    let redzone = match function[place.object].op {
        Op::Slot(_) if guards_stack => MIDDLE_REDZONE,
        Op::Symbol(symbol) if can_pad(&symbols[symbol]) => GLOBAL_REDZONE,
        _ => return None,
    };
    let size = size_of_object(function, place.object, symbols)?;
    (!place.is_in_bounds(function, symbols)).then_some((check, Target { object: place.object, size, redzone }))
}

pub fn check_bounds(function: &mut Function, shadow_offset: u64, guards_stack: bool, symbols: &Symbols) {
    let has_target = |block: Block| {
        function[block].instructions.iter().any(|&value| target_of(function, value, guards_stack, symbols).is_some())
    };
    if !function.layout.iter().copied().any(has_target) {
        return;
    }
    let order = function.reverse_postorder();
    let (aliases, mut ended) = (Aliases::new(function, symbols), SlotFlags::out_of_scope(function, &order));
    let mut current = Block::NONE;
    function.rewrite_blocks(&order, |builder, value| {
        if std::mem::replace(&mut current, builder[value].block) != current {
            ended.enter(current);
        }
        ended.step(builder, value);
        let Some((check, target)) = target_of(builder, value, guards_stack, symbols) else {
            return builder.keep(value);
        };
        let address = builder[value].operands[0];
        let is_outside = is_outside(builder, address, check, &target);
        builder.rarely(is_outside, |builder| report(builder, address, check, target.redzone, shadow_offset));
        // The comparison is all that such an object needs.
        if cannot_be_poisoned(builder, &aliases, target.object)
            && ended.may_be_raised(target.object) != Some(true)
            && !(check.is_write && aliases.is_constant(builder, target.object))
        {
            builder.remove(value)
        } else {
            builder.keep(value)
        }
    });
}

fn is_outside(builder: &mut Builder, address: Value, check: Check, target: &Target) -> Value {
    let Some(last) = target.size.checked_sub(check.size.into()) else { return builder.boolean(true) };
    let (mut base, mut offset) = (address, None);
    while builder[base].op == Op::PointerAdd {
        let step = builder.operand(base, 1);
        (base, offset) =
            (builder.operand(base, 0), Some(offset.map_or(step, |sum| builder.binary(BinaryOp::Add, step, sum))));
    }
    // A pointer that a loop steps along.
    if base != target.object {
        let [address, start] = [address, target.object].map(|pointer| builder.reinterpret(pointer, Type::I64));
        offset = Some(builder.binary(BinaryOp::Subtract, address, start));
    }
    let offset = offset.unwrap_or_else(|| builder.integer(Type::I64, 0));
    builder.compare_with_constant(Predicate::UnsignedGreater, offset, last as i64)
}

/// The runtime names a bug by the shadow at its address. So for the time of an ordinary check, that becomes a redzone.
fn report(builder: &mut Builder, address: Value, check: Check, redzone: u8, shadow_offset: u64) {
    let number = builder.reinterpret(address, Type::I64);
    let granule = builder.binary_with_constant(BinaryOp::LogicalShiftRight, number, GRANULE.ilog2().into());
    let shadow = builder.binary_with_constant(BinaryOp::Add, granule, shadow_offset as i64);
    let (shadow, redzone) = (builder.reinterpret(shadow, Type::Pointer), builder.constant(Type::I8, redzone.into()));
    builder.flags = Flags::VOLATILE | Flags::NO_SANITIZE;
    let old = builder.load(Type::I8, shadow, Access::aligned(1));
    builder.flags = Flags::NO_SANITIZE;
    let is_poisoned = builder.compare_with_constant(Predicate::SignedLess, old, 0);
    let poisoned = builder.select(is_poisoned, old, redzone);
    let marked = builder.store(shadow, poisoned, Access::aligned(1));
    builder.flagged(marked, Flags::VOLATILE);
    builder.emit(Op::Check(check), Type::Void, &[address]);
    if check.recovers {
        let restored = builder.store(shadow, old, Access::aligned(1));
        builder.flagged(restored, Flags::VOLATILE);
    } else {
        builder.unreachable();
    }
    builder.flags = Flags::empty();
}
