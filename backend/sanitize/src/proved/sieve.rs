//! A glance at a function as it was lowered, which spares most functions the search.

use super::handler;
use sancc_ir::{Function, Op, Symbols, Type, Value};
use sancc_passes::analysis::{Place, constant_size, is_allocation};

/// False only if the search will find nothing, whatever constants are propagated.
pub fn may_have_fault(function: &Function, symbols: &Symbols) -> bool {
    function.instructions().any(|value| {
        let is_risky = |(index, &operand): (usize, &Value)| {
            function[operand].ty == Type::Pointer && is_risky_use(function, value, index, symbols)
        };
        let is_call = matches!(function[value].op, Op::Call(_));
        handler(function, value, symbols).is_some()
            || (is_call && is_allocation(function, value, symbols))
            || function[value].operands.iter().enumerate().any(is_risky)
    })
}

/// Whether this use of a pointer may go outside an object of known size, or lets another do so.
fn is_risky_use(function: &Function, user: Value, index: usize, symbols: &Symbols) -> bool {
    let pointer = function.operand(user, index);
    let (base, offset) = function.base_and_offset(pointer);
    let size = match function[base].op {
        Op::Symbol(symbol) if symbols[symbol].function().is_some() => {
            // Through a variable, an allocator would be known only later.
            let is_called = index == 0 && matches!(function[user].op, Op::Call(_));
            return symbols[symbol].name == "free" || !(is_called || symbols[symbol].is_emitted());
        }
        Op::DynamicAlloca(_) => return true,
        _ => constant_size(function, base, symbols),
    };
    let Some(size) = size else { return false };
    let is_outside = |length: i64| offset < 0 || offset as u64 + length as u64 > size;
    match function[user].op {
        Op::Store(_) if index == 1 => {
            matches!(function[function.base_and_offset(function.operand(user, 0)).0].op, Op::Slot(_))
        }
        Op::PointerAdd => function.signed_constant(function.operand(user, 1)).is_none(),
        Op::Call(_) => is_outside(1),
        Op::Compare(_) => false,
        op if op.is_lifetime_marker() || op.is_debug() => false,
        _ => Place::of(function, user).is_none_or(|place| is_outside(place.size)),
    }
}
