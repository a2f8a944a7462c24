//! Gives each local at risk a tag of its own, in its address and in its memory, for as long as it is in scope.

use super::{GRANULE, LOWEST_TAG, TAG_MASK, TAG_SHIFT};
use crate::rewrite::rewrite_with_prologue;
use crate::runtime::RuntimeFunction;
use crate::scopes::marked_slots;
use BinaryOp::*;
use sancc_ir::*;

struct Local {
    slot: Value,
    size: u64,
    tag: Value,
    tagged_address: Value,
}

struct Frame<'r> {
    /// In the order of their slots' values.
    locals: Vec<Local>,
    /// The stack pointer's own tag, which memory gets back when its local is gone.
    plain_tag: Value,
    tag_memory: &'r RuntimeFunction,
}

pub fn tag_locals(function: &mut Function, slots: &[Value], checks_scopes: bool, tag_memory: &RuntimeFunction) {
    if slots.is_empty() {
        return;
    }
    let is_marked = marked_slots(function);
    let is_scoped = |slot: Value| checks_scopes && is_marked[slot];
    let enter = |builder: &mut Builder| {
        let frame = Frame::new(builder, slots, tag_memory);
        frame.locals.iter().filter(|local| !is_scoped(local.slot)).for_each(|local| frame.start_life(builder, local));
        frame
    };
    rewrite_with_prologue(function, &function.layout.clone(), enter, |builder, value, frame| {
        let op = builder[value].op;
        if op.is_lifetime_marker()
            && let Some(local) = frame.local(builder[value].operands[0])
        {
            match op {
                _ if !is_scoped(local.slot) => {}
                Op::Intrinsic(Intrinsic::LifetimeStart) => frame.start_life(builder, local),
                _ => frame.end_life(builder, local),
            }
            return builder.remove(value);
        }
        if op == Op::Return {
            frame.locals.iter().for_each(|local| frame.end_life(builder, local));
        }
        // A debugger wants the plain address.
        for operand in builder[value].operands.iter_mut().filter(|_| !matches!(op, Op::DebugAddress(_))) {
            *operand = frame.local(*operand).map_or(*operand, |local| local.tagged_address);
        }
        builder.keep(value);
    });
}

impl<'r> Frame<'r> {
    fn new(builder: &mut Builder, slots: &[Value], tag_memory: &'r RuntimeFunction) -> Self {
        // The first tag varies with the frame's depth, and between runs with the stack's place.
        let place = builder.reinterpret(slots[0], Type::I64);
        let [low, high] = [4, 20].map(|shift| builder.binary_with_constant(LogicalShiftRight, place, shift));
        let first = builder.binary(Xor, low, high);
        let mut locals = Vec::new();
        for (&slot, index) in slots.iter().zip(0..) {
            let Op::Slot(id) = builder[slot].op else { unreachable!("the value is a slot's address") };
            let storage = &mut builder.slots[id];
            let size = storage.size.max(1);
            (storage.size, storage.alignment) = (size.next_multiple_of(GRANULE), storage.alignment.max(GRANULE as u32));

            // These 32 tags include neither a user's plain tag, 0, nor a kernel's, 63.
            let counted = builder.binary_with_constant(Add, first, index);
            let wrapped = builder.binary_with_constant(And, counted, 31);
            let tag = builder.binary_with_constant(Add, wrapped, LOWEST_TAG);
            let address = builder.reinterpret(slot, Type::I64);
            let cleared = builder.binary_with_constant(And, address, !(TAG_MASK << TAG_SHIFT));
            let raised = builder.binary_with_constant(ShiftLeft, tag, TAG_SHIFT);
            let tagged = builder.binary(Or, cleared, raised);
            let (tag, tagged_address) =
                (builder.resize(tag, Type::I8, false), builder.reinterpret(tagged, Type::Pointer));
            locals.push(Local { slot, size, tag, tagged_address });
        }
        let top = builder.binary_with_constant(LogicalShiftRight, place, TAG_SHIFT);
        let plain_tag = builder.binary_with_constant(And, top, TAG_MASK);
        Self { locals, plain_tag: builder.resize(plain_tag, Type::I8, false), tag_memory }
    }

    fn local(&self, slot: Value) -> Option<&Local> {
        self.locals.binary_search_by_key(&slot, |local| local.slot).ok().map(|index| &self.locals[index])
    }

    fn set(&self, builder: &mut Builder, local: &Local, offset: u64, size: u64, tag: Value) {
        if size > 0 {
            let arguments = [builder.offset(local.slot, offset as i64), tag, builder.constant(Type::I64, size.into())];
            self.tag_memory.call(builder, &arguments);
        }
    }

    fn start_life(&self, builder: &mut Builder, local: &Local) {
        let (whole, rest) = (local.size / GRANULE * GRANULE, local.size % GRANULE);
        self.set(builder, local, 0, whole, local.tag);
        if rest > 0 {
            let last_byte = builder.offset(local.slot, (whole + GRANULE - 1) as i64);
            let store = builder.store(last_byte, local.tag, Access::aligned(1));
            builder.flagged(store, Flags::VOLATILE | Flags::NO_SANITIZE);
            let rest = builder.constant(Type::I8, rest.into());
            self.set(builder, local, whole, GRANULE, rest);
        }
    }

    fn end_life(&self, builder: &mut Builder, local: &Local) {
        self.set(builder, local, 0, local.size.next_multiple_of(GRANULE), self.plain_tag);
    }
}
