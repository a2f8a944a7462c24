//! Keeps the fault of an access through a null or wild pointer, which the runtimes report at `-O0`.
//!
//! The shadow of unmapped memory is zero, so a check alone passes there. Where the optimizer has removed the access
//! and left its check, an access of one byte takes its place.

use rustc_hash::FxHashMap;
use sancc_ir::{Access, Attribute, Block, CheckKind, Flags, Function, Intrinsic, Op, Symbols, Type, Value};
use sancc_passes::analysis::{Effects, Place};
use sancc_passes::{Changed, Context};

/// An access that starts this near to a check is taken to be in the same page.
const NEAR: u64 = 16;

pub fn run(function: &mut Function, context: &mut Context) -> Changed {
    let is_optimized = !context.has(Attribute::OPTIMIZE_NONE);
    if !(context.has(CheckKind::Mapped.attribute()) || (context.has(Attribute::SANITIZE_ADDRESS) && is_optimized)) {
        return Changed::Nothing;
    }
    let mut is_alone = function.values.side_table(false);
    for &block in &function.layout {
        for_each_lone_check(function, block, context.symbols, |check| is_alone[check] = true);
    }
    let is_mark = |op: Op| matches!(op, Op::Check(check) if check.kind == CheckKind::Mapped);
    let has_work = |&block: &Block| {
        function[block].instructions.iter().any(|&value| is_alone[value] || is_mark(function[value].op))
    };
    let blocks: Vec<Block> = function.layout.iter().copied().filter(has_work).collect();
    function.rewrite_blocks(&blocks, |builder, value| {
        let Op::Check(check) = builder[value].op else { return builder.keep(value) };
        let address = builder[value].operands[0];
        if check.kind == CheckKind::Mapped {
            builder.remove(value)
        } else {
            builder.keep(value)
        }
        if is_alone[value] {
            builder.flags = Flags::VOLATILE | Flags::NO_SANITIZE;
            let byte = builder.load(Type::I8, address, Access::aligned(1));
            // The source writes here, with nothing between that another thread could wait for.
            if check.is_write {
                builder.store(address, byte, Access::aligned(1));
            }
            builder.flags = Flags::empty();
        }
    });
    Changed::instructions_if(!blocks.is_empty())
}

/// Visits the checks that have no such access beside them in the block, with nothing between that may unmap memory.
fn for_each_lone_check(function: &Function, block: Block, symbols: &Symbols, mut visit: impl FnMut(Value)) {
    let mut touched = FxHashMap::<Value, Vec<(i64, i64, bool)>>::default();
    let may_unmap = |&value: &Value| {
        matches!(function[value].op, Op::Call(_) | Op::Assembly(_))
            && !function[value].flags.contains(Flags::NO_SANITIZE)
            && Effects::of(function, value, symbols).frees
    };
    for stretch in function[block].instructions.split(may_unmap) {
        touched.clear();
        let mut note = |pointer: Value, size: i64, is_write: bool| {
            let (base, offset) = function.base_and_offset(pointer);
            touched.entry(base).or_default().push((offset, size, is_write));
        };
        for &value in stretch {
            let operands = &function[value].operands;
            match function[value].op {
                Op::Load(_) => note(operands[0], 1, false),
                Op::Store(_) | Op::AtomicUpdate(..) | Op::CompareExchange(..) => note(operands[0], 1, true),
                Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory() => {
                    let size = Place::of(function, value).map_or(1, |place| place.size);
                    note(operands[0], size, true);
                    if intrinsic != Intrinsic::MemorySet {
                        note(operands[1], size, false);
                    }
                }
                _ => {}
            }
        }
        for &value in stretch {
            let Op::Check(check) = function[value].op else { continue };
            let (base, offset) = function.base_and_offset(function[value].operands[0]);
            let near = touched.entry(base).or_default();
            let serves = |&(start, size, is_write): &(i64, i64, bool)| {
                (is_write || !check.is_write)
                    && (start.abs_diff(offset) < NEAR || (start..start.saturating_add(size)).contains(&offset))
            };
            // Past the limit a check just gets an access of its own.
            if !near.iter().take(256).any(serves) {
                near.push((offset, 1, check.is_write));
                visit(value);
            }
        }
    }
}
