//! Keeps in memory the locals that may be read unset.
//!
//! In registers they would all be the one undefined value. That has no origin to report, and a program that recovers
//! from testing one of them would seem to know the next.

use crate::rewrite::{for_each_function, rewrite_with_prologue, slot_of};
use crate::runtime::RuntimeFunction;
use crate::scopes::{SlotFlags, marked_slots};
use sancc_ir::*;
use sancc_passes::analysis::Place;

/// Runs before any optimization. The call that it adds does nothing new, but no pass sees through it.
pub fn pin_unset_locals(module: &mut Module) {
    let poison = RuntimeFunction::declare(module, "__msan_poison_stack", Type::Void, &[Type::Pointer, Type::I64]);
    for_each_function(module, |function, attributes, _| {
        if !attributes.has(Attribute::SANITIZE_MEMORY) || attributes.has(Attribute::OPTIMIZE_NONE) {
            return;
        }
        let is_doubtful = used_while_unset(function);
        let pin = |builder: &mut Builder, slot: Value| {
            if is_doubtful[slot] {
                let size = slot_of(builder, slot).size;
                let size = builder.constant(Type::I64, size.into());
                poison.call(builder, &[slot, size]);
            }
        };
        let is_marked = marked_slots(function);
        let enter = |builder: &mut Builder| {
            is_marked.keys().filter(|&slot| !is_marked[slot]).for_each(|slot| pin(builder, slot))
        };
        rewrite_with_prologue(function, &function.layout.clone(), enter, |builder, value, ()| {
            builder.keep(value);
            if builder[value].op == Op::Intrinsic(Intrinsic::LifetimeStart) {
                pin(builder, builder[value].operands[0]);
            }
        });
    });
}

/// A slot is unset from the start of its life until it is written whole.
fn unsets(function: &Function, value: Value) -> Option<(Value, bool)> {
    let op = function[value].op;
    if op == Op::Intrinsic(Intrinsic::LifetimeStart) {
        return Some((function[value].operands[0], true));
    }
    let writes = matches!(op, Op::Store(_)) || matches!(op, Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory());
    let place = Place::of(function, value).filter(|_| writes)?;
    let is_whole = matches!(function[place.base].op, Op::Slot(_))
        && (place.offset, place.size as u64) == (0, slot_of(function, place.base).size);
    is_whole.then_some((place.base, false))
}

pub(super) fn used_while_unset(function: &Function) -> EntityVec<Value, bool> {
    let order = function.reverse_postorder();
    let (mut unset, mut is_doubtful) = (SlotFlags::new(function, &order, unsets), function.values.side_table(false));
    for block in order {
        unset.enter(block);
        for &value in &function[block].instructions {
            unset.step(function, value);
            if !function[value].op.is_lifetime_marker() && !function[value].op.is_debug() {
                for &slot in function[value].operands.iter().filter(|&&each| matches!(function[each].op, Op::Slot(_))) {
                    is_doubtful[slot] |= unset.may_be_raised(slot).unwrap_or(true);
                }
            }
        }
    }
    is_doubtful
}
