//! Keeps the fault of an access through a null or wild pointer, which the runtimes report at `-O0`.
//!
//! The shadow of unmapped memory is zero, so a check alone passes there. Where the optimizer has removed the access
//! and left its check, a plain access takes its place.

use rustc_hash::FxHashMap;
use sancc_ir::{Access, Attribute, Block, CheckKind, Flags, Function, Intrinsic, Op, Symbols, Type, Value};
use sancc_passes::analysis::{Effects, Place, UNKNOWN_SIZE};
use sancc_passes::{Changed, Context};

/// A byte between two that are no further apart than this is in the page of one of them.
const PAGE: i64 = 4096;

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
            let (whole, last) = (Type::integer(check.size.min(9) * 8), i64::from(check.size) - 1);
            for offset in std::iter::once(0).chain(whole.is_none().then_some(last)) {
                let address = builder.offset(address, offset);
                let found = builder.load(whole.unwrap_or(Type::I8), address, Access::aligned(1));
                // The source writes here, with nothing between that another thread could wait for.
                if check.is_write {
                    builder.store(address, found, Access::aligned(1));
                }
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
                op @ (Op::Load(_) | Op::Store(_) | Op::AtomicUpdate(..) | Op::CompareExchange(..)) => {
                    note(operands[0], function.accessed_type(value).size().into(), !matches!(op, Op::Load(_)));
                }
                Op::Intrinsic(intrinsic) if intrinsic.is_bulk_memory() => {
                    let size = Place::of(function, value).map_or(0, |place| place.size);
                    // One of unknown size may touch nothing.
                    if size == 0 || size == UNKNOWN_SIZE {
                        continue;
                    }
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
            // Past the limit a check just gets an access of its own.
            let fitting = || near.iter().take(256).filter(|access| access.2 || !check.is_write);
            let is_served = |byte: i64| {
                let distances = || fitting().map(|&(start, size, _)| (byte.wrapping_sub(start), size));
                distances().any(|(distance, size)| (0..size).contains(&distance))
                    || (distances().any(|(distance, _)| (0..PAGE / 2).contains(&distance))
                        && distances().any(|(distance, _)| (-PAGE / 2..0).contains(&distance)))
            };
            if check.size > 0 && ![offset, offset.wrapping_add(i64::from(check.size) - 1)].into_iter().all(is_served) {
                near.push((offset, check.size.into(), check.is_write));
                visit(value);
            }
        }
    }
}
