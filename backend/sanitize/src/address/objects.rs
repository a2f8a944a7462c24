//! Checks an access against its object where that is known, so that no index is too far off to be seen.
//!
//! Shadow memory alone sees such an access only if it happens to land in some redzone, which depends on the layout.

use super::Runtime;
use super::frame::MIDDLE_REDZONE;
use crate::marks::cannot_be_poisoned;
use crate::runtime::can_pad;
use crate::scopes::SlotFlags;
use sancc_ir::{
    Access, BinaryOp, Block, Builder, Check, CheckKind, Flags, Function, Instruction, Intrinsic, Op, Predicate,
    Symbols, Type, Value,
};
use sancc_passes::analysis::{Aliases, Place, size_of_object};

pub const GLOBAL_REDZONE: u8 = 0xf9;

struct Target {
    object: Value,
    size: u64,
    redzone: u8,
}

fn target_of(function: &Function, value: Value, guards_stack: bool, symbols: &Symbols) -> Option<(Check, Target)> {
    let Op::Check(check @ Check { kind: CheckKind::Address, .. }) = function[value].op else { return None };
    Some((check, object_of(function, &Place::of(function, value)?, guards_stack, symbols)?))
}

/// The sides of a copy or a fill that the runtime checks, each with the index of its operand.
fn copied_targets(
    function: &Function,
    value: Value,
    guards_stack: bool,
    symbols: &Symbols,
) -> Vec<(usize, Place, Target)> {
    let Instruction { op: Op::Intrinsic(intrinsic), flags, .. } = function[value] else { return Vec::new() };
    if !intrinsic.is_bulk_memory() || !flags.contains(Flags::OBSERVED) {
        return Vec::new();
    }
    let sides = [(1, Place::read_by(function, value)), (0, Place::of(function, value))];
    let target = |(index, place): (usize, Option<Place>)| {
        let first_byte = Place { size: 1, ..place.filter(|place| place.size > 0)? };
        Some((index, place?, object_of(function, &first_byte, guards_stack, symbols)?))
    };
    sides.into_iter().skip((intrinsic == Intrinsic::MemorySet).into()).filter_map(target).collect()
}

/// The runtime finds the redzone in a range that starts within its object, but not in one that starts far beyond it.
fn check_start(
    builder: &mut Builder,
    copy: Value,
    (index, place, target): (usize, Place, Target),
    recovers: bool,
    shadow_offset: u64,
) {
    let (address, count) = (builder[copy].operands[index], builder[copy].operands[2]);
    let size = if place.size <= i32::MAX.into() { place.size as u32 } else { 1 };
    let check = Check { kind: CheckKind::Address, is_write: index == 0, recovers, alignment_log2: 0, size };
    let is_outside = is_outside(builder, address, Check { size: 1, ..check }, &target);
    builder.rarely(is_outside, |builder| {
        let touches_any = builder.compare_with_constant(Predicate::NotEqual, count, 0);
        builder.rarely(touches_any, |builder| report(builder, address, check, target.redzone, shadow_offset));
    });
}

fn object_of(function: &Function, place: &Place, guards_stack: bool, symbols: &Symbols) -> Option<Target> {
    let redzone = match function[place.object].op {
        Op::Slot(_) if guards_stack => MIDDLE_REDZONE,
        Op::Symbol(symbol) if can_pad(&symbols[symbol]) => GLOBAL_REDZONE,
        Op::Intrinsic(Intrinsic::ThreadLocalAddress) => match function[function.operand(place.object, 0)].op {
            Op::Symbol(symbol) if super::thread_locals::can_guard(&symbols[symbol]) => GLOBAL_REDZONE,
            _ => return None,
        },
        _ => return None,
    };
    let size = size_of_object(function, place.object, symbols)?;
    (!place.is_in_bounds(function, symbols)).then_some(Target { object: place.object, size, redzone })
}

pub fn check_bounds(function: &mut Function, runtime: &Runtime, symbols: &Symbols) {
    let Runtime { shadow_offset, guards_stack, recovers, .. } = *runtime;
    let has_target = |block: Block| {
        function[block].instructions.iter().any(|&value| {
            target_of(function, value, guards_stack, symbols).is_some()
                || !copied_targets(function, value, guards_stack, symbols).is_empty()
        })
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
        for side in copied_targets(builder, value, guards_stack, symbols) {
            check_start(builder, value, side, recovers, shadow_offset);
        }
        let Some((check, target)) = target_of(builder, value, guards_stack, symbols) else {
            return builder.keep(value);
        };
        let address = builder[value].operands[0];
        let is_outside = is_outside(builder, address, check, &target);
        builder.rarely(is_outside, |builder| report(builder, address, check, target.redzone, shadow_offset));
        // The comparison is all that such an object needs.
        if cannot_be_poisoned(builder, &aliases, target.object, symbols)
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
    let (shadow, redzone) =
        (super::shadow_of(builder, number, shadow_offset), builder.constant(Type::I8, redzone.into()));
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
