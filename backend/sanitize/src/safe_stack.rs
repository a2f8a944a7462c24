//! SafeStack: moves the locals that may be overrun to a second stack, away from return addresses and spills.

use crate::rewrite::{for_each_function, rewrite_with_prologue, slot_of, use_moved_slots};
use crate::runtime::{declare_variable, thread_local_address};
use crate::stack_safety::StackSafety;
use sancc_ir::*;
use sancc_passes::analysis::Place;

const STACK_ALIGNMENT: u32 = 16;

pub fn run(module: &mut Module) {
    let pointer = declare_variable(module, "__safestack_unsafe_stack_ptr", Some(TlsModel::InitialExec));
    let safety = StackSafety::new(module);
    for_each_function(module, |function, attributes, symbols| {
        if attributes.has(Attribute::SAFE_STACK) {
            instrument(function, pointer, &safety, symbols);
        }
    });
    // LLVM would do the work again for a dump that still asked for it.
    for id in module.symbols.keys() {
        if let Some(function) = module.symbols[id].function_mut() {
            function.attributes.flags -= Attribute::SAFE_STACK;
        }
    }
}

fn read_top(builder: &mut Builder, pointer: SymbolId) -> Value {
    let address = thread_local_address(builder, pointer);
    builder.load(Type::Pointer, address, Access::aligned(8))
}

fn write_top(builder: &mut Builder, pointer: SymbolId, top: Value) {
    let address = thread_local_address(builder, pointer);
    builder.store(address, top, Access::aligned(8));
}

fn allocate(builder: &mut Builder, pointer: SymbolId, size: Value, alignment: u32) -> Value {
    let top = read_top(builder, pointer);
    let top = builder.reinterpret(top, Type::I64);
    let lowered = builder.binary(BinaryOp::Subtract, top, size);
    let aligned = builder.binary_with_constant(BinaryOp::And, lowered, -i64::from(alignment.max(STACK_ALIGNMENT)));
    let object = builder.reinterpret(aligned, Type::Pointer);
    write_top(builder, pointer, object);
    object
}

fn instrument(function: &mut Function, pointer: SymbolId, safety: &StackSafety, symbols: &Symbols) {
    let may_overrun = |value: Value| {
        let mut places = [Place::of(function, value), Place::read_by(function, value)].into_iter().flatten();
        !function[value].op.is_lifetime_marker() && places.any(|place| !place.is_in_bounds(function, symbols))
    };
    let slots = safety.exposed_slots(function, may_overrun);
    let has_allocas = function.instructions().any(|value| matches!(function[value].op, Op::DynamicAlloca(_)));
    if slots.is_empty() && !has_allocas && !function.calls_returns_twice(symbols) {
        return;
    }
    let enter = |builder: &mut Builder| {
        let (mut size, mut alignment, mut offsets) = (0u64, 1, Vec::new());
        for slot in slots.iter().map(|&slot| slot_of(builder, slot)) {
            offsets.push(size.next_multiple_of(slot.alignment.into()));
            (size, alignment) = (offsets[offsets.len() - 1] + slot.size.max(1), alignment.max(slot.alignment));
        }
        let (on_entry, size) = (read_top(builder, pointer), builder.constant(Type::I64, size.into()));
        let (base, mut moved) = (allocate(builder, pointer, size, alignment), builder.values.side_table(None));
        for (&slot, offset) in slots.iter().zip(offsets) {
            moved[slot] = Some((offset, builder.offset(base, offset as i64)));
        }
        (on_entry, base, moved)
    };
    rewrite_with_prologue(function, &function.layout.clone(), enter, |builder, value, (on_entry, base, moved)| {
        let op = builder[value].op;
        if op.is_lifetime_marker() && moved[builder[value].operands[0]].is_some() {
            return builder.remove(value);
        }
        use_moved_slots(builder, value, moved, *base);
        match op {
            Op::DynamicAlloca(alignment) => {
                let object = allocate(builder, pointer, builder[value].operands[0], alignment);
                builder.replace(value, object);
            }
            Op::Intrinsic(Intrinsic::StackSave)
                if has_allocas && !builder[value].flags.contains(Flags::NO_SANITIZE) =>
            {
                let top = read_top(builder, pointer);
                builder.replace(value, top);
            }
            Op::Intrinsic(Intrinsic::StackRestore) if has_allocas => {
                write_top(builder, pointer, builder[value].operands[0]);
                builder.remove(value);
            }
            Op::Return => {
                write_top(builder, pointer, *on_entry);
                builder.keep(value);
            }
            _ => {
                // A second return comes from deeper down, with the top still there.
                let returns_twice = builder
                    .callee(value)
                    .is_some_and(|callee| symbols.attributes(callee).has(Attribute::RETURNS_TWICE));
                let top = returns_twice.then(|| read_top(builder, pointer));
                builder.keep(value);
                top.into_iter().for_each(|top| write_top(builder, pointer, top));
            }
        }
    });
}
