//! Keeps the pointers in a function's variables where the search for leaks will find them.

use super::callees::Callees;
use crate::rewrite::slot_of;
use sancc_ir::{Access, Block, Builder, CastOp, EntityVec, Flags, Function, Instruction, Op, Slot, Type, Value};
use sancc_passes::analysis::{Place, for_each_escape, underlying_object};

/// At a call that may be `exit` in disguise, no more pointers than this are kept.
const MOST_KEPT_AT_CALL: usize = 16;

fn is_roomy_slot(function: &Function, object: Value) -> bool {
    matches!(function[object].op, Op::Slot(_)) && slot_of(function, object).size >= 8
}

/// What a store or a bulk operation writes, if that is in a local with room for a pointer.
fn written_local(function: &Function, value: Value) -> Option<Place> {
    let op = function[value].op;
    let writes = matches!(op, Op::Store(_)) || matches!(op, Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory());
    let is_programs = writes && !function[value].flags.contains(Flags::NO_SANITIZE);
    is_programs.then(|| Place::of(function, value)).flatten().filter(|place| is_roomy_slot(function, place.object))
}

/// The local and the offset of a pointer that a load or a store moves, if both are fixed.
fn fixed_pointer_place(function: &Function, access: Value) -> Option<(Value, i64)> {
    if !matches!(function[access].op, Op::Load(_) | Op::Store(_)) || function.accessed_type(access) != Type::Pointer {
        return None;
    }
    let (slot, offset) = function.base_and_offset(function[access].operands[0]);
    (is_roomy_slot(function, slot) && (0..=slot_of(function, slot).size as i64 - 8).contains(&offset))
        .then_some((slot, offset))
}

fn escapes(function: &Function) -> EntityVec<Value, bool> {
    let mut escapes = function.values.side_table(false);
    for_each_escape(function, |object| escapes[object] = true);
    escapes
}

/// Inlining could bring a callee's writes to a local into sight, and let them go. Not if its address is stored.
fn anchor(function: &mut Function, slots: &[Value]) {
    let Some(anchor) = slots.first().map(|_| function.add_slot(Slot::new(8, 8))) else { return };
    for &slot in slots {
        let store = Instruction::new(Op::Store(Access::aligned(8)), Type::Void, &[anchor, slot]);
        function.insert(function.entry(), 0, Instruction { flags: Flags::VOLATILE, ..store });
    }
}

fn store_for_good(builder: &mut Builder, copies: Value, index: usize, pointer: Value) {
    let copy = builder.offset(copies, 8 * index as i64);
    let store = builder.store(copy, pointer, Access::aligned(8));
    builder.flagged(store, Flags::VOLATILE);
}

/// The variable itself can still live in a register.
fn copy_pointer(builder: &mut Builder, (slot, offset): (Value, i64), copies: Value, index: usize) {
    let place = builder.offset(slot, offset);
    let pointer = builder.load(Type::Pointer, place, Access::aligned(1));
    builder.flagged(pointer, Flags::NO_SANITIZE);
    store_for_good(builder, copies, index, pointer);
}

/// Every write that may put a pointer in a local, or take one out of it, stays.
pub fn all_locals(function: &mut Function) {
    let writes: Vec<(Value, Value)> =
        function.instructions().filter_map(|value| Some((value, written_local(function, value)?.object))).collect();
    let mut holds_pointer = function.values.side_table(false);
    for &(write, slot) in &writes {
        let stored = &function[function[write].operands[1]];
        // A number holds a pointer by a cast, perhaps a callee's or a caller's, or as a member of a union.
        holds_pointer[slot] |= match stored.op {
            Op::Cast(CastOp::PointerToInteger) => true,
            Op::Call(_) | Op::Extract(_) | Op::Parameter(_) if stored.ty == Type::I64 => true,
            Op::Load(_) if stored.ty == Type::I64 => holds_pointer[underlying_object(function, stored.operands[0])],
            _ => stored.ty == Type::Pointer,
        };
    }
    for (write, _) in writes.into_iter().filter(|&(_, slot)| holds_pointer[slot]) {
        function[write].flags |= Flags::VOLATILE;
    }
    let escapes = escapes(function);
    let escaped: Vec<Value> = escapes.keys().filter(|&slot| escapes[slot] && is_roomy_slot(function, slot)).collect();
    anchor(function, &escaped);
}

/// Only the error paths that end in such a call pay for this.
pub fn at_last_calls(function: &mut Function, callees: &Callees) {
    let is_last =
        |function: &Function, call: Value| function.callee(call).is_some_and(|callee| callees.is_last[callee]);
    let has_last_call = |&block: &Block| function[block].instructions.iter().any(|&call| is_last(function, call));
    let blocks: Vec<Block> = function.layout.iter().copied().filter(has_last_call).collect();
    if blocks.is_empty() {
        return;
    }
    let (mut places, mut arrays) = (Vec::new(), Vec::new());
    for value in function.instructions() {
        if let Some(place) = fixed_pointer_place(function, value) {
            places.extend((places.len() < MOST_KEPT_AT_CALL && !places.contains(&place)).then_some(place));
        } else if let Some(Place { object, .. }) = written_local(function, value)
            && matches!(function[value].op, Op::Store(_))
            && function.accessed_type(value) == Type::Pointer
        {
            arrays.extend((arrays.len() < MOST_KEPT_AT_CALL && !arrays.contains(&object)).then_some(object));
        }
    }
    // What only a callee fills is never seen as a pointer here.
    let escapes = escapes(function);
    for slot in escapes.keys().filter(|&slot| escapes[slot] && is_roomy_slot(function, slot)) {
        let is_new = places.len() < MOST_KEPT_AT_CALL && !places.contains(&(slot, 0));
        places.extend((is_new && slot_of(function, slot).size == 8).then_some((slot, 0)));
    }
    let copies = function.add_slot(Slot::new(8 * (places.len() + arrays.len()) as u64, 8));
    function.rewrite_blocks(&blocks, |builder, value| {
        if is_last(builder, value) {
            (places.iter().enumerate()).for_each(|(index, &place)| copy_pointer(builder, place, copies, index));
            (arrays.iter().zip(places.len()..))
                .for_each(|(&array, index)| store_for_good(builder, copies, index, array));
        }
        builder.keep(value);
    });
}

/// The stores that may put a fresh block in a local: from a call, from a local that a callee can fill, or from another such.
fn stores_of_fresh_blocks(function: &Function, callees: &Callees, escapes: &EntityVec<Value, bool>) -> Vec<Value> {
    let (mut stores, mut copies) = (Vec::new(), Vec::new());
    for store in function.instructions().filter(|&value| matches!(function[value].op, Op::Store(_))) {
        let stored = function[store].operands[1];
        if function[stored].ty != Type::Pointer || written_local(function, store).is_none() {
            continue;
        }
        let source = underlying_object(function, stored);
        let is_read = matches!(function[source].op, Op::Load(_));
        match is_read.then(|| underlying_object(function, function[source].operands[0])) {
            Some(slot) if is_roomy_slot(function, slot) && escapes[slot] => stores.push(store),
            Some(slot) => copies.push((slot, store)),
            None => stores.extend(callees.is_fresh_block(function, source).then_some(store)),
        }
    }
    copies.sort_unstable();
    let (mut is_followed, mut next) = (function.values.side_table(false), 0);
    while let Some(&store) = stores.get(next) {
        next += 1;
        let slot = underlying_object(function, function[store].operands[0]);
        if !std::mem::replace(&mut is_followed[slot], true) {
            let from_it =
                copies[copies.partition_point(|copy| copy.0 < slot)..].iter().take_while(|copy| copy.0 == slot);
            stores.extend(from_it.map(|copy| copy.1));
        }
    }
    stores
}

/// Any call may lead to `exit`, and another thread may call it at any time. So a variable that is given a fresh block
/// has a copy in the frame until the function returns. Beside the allocation, that costs next to nothing.
pub fn fresh_blocks(function: &mut Function, callees: &Callees) {
    let (escapes, mut places, mut escaped) = (escapes(function), Vec::new(), Vec::new());
    for store in stores_of_fresh_blocks(function, callees, &escapes) {
        match fixed_pointer_place(function, store) {
            // A callee could change it, and leave the copy behind.
            Some((slot, _)) if escapes[slot] => escaped.push(slot),
            Some(place) => places.push(place),
            // An array that is indexed stays in memory.
            None => escaped.push(underlying_object(function, function[store].operands[0])),
        }
    }
    escaped.sort_unstable();
    escaped.dedup();
    anchor(function, &escaped);
    if places.is_empty() {
        return;
    }
    places.sort_unstable();
    places.dedup();
    let copies = function.add_slot(Slot::new(8 * places.len() as u64, 8));
    let null = function.constant(Type::Pointer, 0);
    function.rewrite(|builder, value| {
        let follows_jump =
            || builder[builder.block].instructions.iter().any(|&call| builder[call].flags.contains(Flags::MUST_TAIL));
        if builder[value].op == Op::Return && !follows_jump() {
            // Once it is inlined, its frame outlives it.
            (0..places.len()).for_each(|index| store_for_good(builder, copies, index, null));
        }
        builder.keep(value);
        let Some(written) = written_local(builder, value).filter(|_| !steps_along(builder, value)) else { return };
        let first = places.partition_point(|place| place.0 < written.object);
        for (index, &(slot, offset)) in
            places.iter().enumerate().skip(first).take_while(|each| each.1.0 == written.object)
        {
            if written.base != slot || (offset - written.size + 1..offset + 8).contains(&written.offset) {
                copy_pointer(builder, (slot, offset), copies, index);
            }
        }
    });
}

/// Whether a store is like `p++`, which leaves the variable in the same block.
fn steps_along(function: &Function, write: Value) -> bool {
    let (place, source) =
        (function[write].operands[0], &function[underlying_object(function, function[write].operands[1])]);
    matches!((function[write].op, source.op), (Op::Store(_), Op::Load(_))) && source.operands[0] == place
}
