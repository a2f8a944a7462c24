//! Finds and leaves the hints that a loop carries.

use crate::analysis::SimpleLoop;
use sancc_ir::{Block, Function, Instruction, Intrinsic, LoopId, Loops, Op, Type, Value};
use sancc_options::LoopHints;

pub const MARKER: Op = Op::Intrinsic(Intrinsic::LoopHints);

fn markers<'f>(function: &'f Function, shape: &'f SimpleLoop) -> impl Iterator<Item = Value> + 'f {
    let own = shape.blocks().iter().filter(|&&block| shape.loops.of(block) == shape.id);
    own.flat_map(|&block| function[block].instructions.iter().copied()).filter(|&value| function[value].op == MARKER)
}

/// For a loop that need not be simple yet.
pub fn has_hints(function: &Function, loops: &Loops, id: LoopId) -> bool {
    loops.all[id]
        .blocks
        .iter()
        .any(|&block| function[block].instructions.iter().any(|&value| function[value].op == MARKER))
}

/// The first marker is the loop's own. A later one is left from an inner loop that proved to run only once.
pub fn hints_of(function: &Function, shape: &SimpleLoop) -> LoopHints {
    markers(function, shape).next().map_or(LoopHints::default(), |marker| hints_at(function, marker))
}

pub fn hints_at(function: &Function, marker: Value) -> LoopHints {
    LoopHints::from_number(function.constant_bits(function.operand(marker, 0)).unwrap_or(0) as u64)
}

pub fn set_hints(function: &mut Function, shape: &SimpleLoop, hints: LoopHints) {
    let first = markers(function, shape).next();
    match first {
        Some(marker) => function[marker].operands[0] = function.constant(Type::I64, hints.to_number().into()),
        None => add_hints(function, shape.header, hints),
    }
}

pub fn add_hints(function: &mut Function, header: Block, hints: LoopHints) {
    let number = function.constant(Type::I64, hints.to_number().into());
    function.insert(header, function.first_after_phis(header), Instruction::new(MARKER, Type::Void, &[number]));
}

/// For blocks that are no longer in their loop, whose hints the loop around it would get.
pub fn drop_hints(function: &mut Function, blocks: &[Block]) {
    let all = blocks.iter().flat_map(|&block| function[block].instructions.iter().copied());
    for marker in all.filter(|&value| function[value].op == MARKER).collect::<Vec<_>>() {
        function.remove(marker);
    }
}
