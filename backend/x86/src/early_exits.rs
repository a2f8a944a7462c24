//! Shrink-wrapping: the prologue waits until the ways out that need no frame have parted from the rest.
//!
//! It works on allocated code. The blocks before the prologue are "bare": where they use a preserved register they get
//! a scratch register instead, which is copied over once the prologue has saved the other. An instruction keeps its
//! order, so that debug information can still follow the variables.

use crate::machine::*;
use iced_x86::Code;
use regalloc2::{Function as _, PReg};
use sancc_ir::{Attribute, Attributes};
use sancc_options::CodeFlags;

/// The share of calls that must leave early.
const LEAST_SHARE: f32 = 0.15;
/// The instructions that bare and framed ways out have in common, and that are therefore copied.
const LONGEST_SHARED_TAIL: usize = 12;

/// A preserved register, and what stands for it.
type Substitute = (PReg, PReg);

pub fn delay_prologue(function: &mut Function, attributes: &Attributes) {
    if !has_plain_frame(function, attributes) || !is_frameless(function, BlockId::new(0)) {
        return;
    }
    let Some(start) = frame_start(function) else { return };
    let frequency = |block: BlockId| function.blocks[block.index()].frequency;
    if frequency(start) > (1.0 - LEAST_SHARE) * frequency(BlockId::new(0)) {
        return;
    }
    let (bare, framed) = (reached(function, BlockId::new(0), Some(start)), reached(function, start, None));
    let bare = Vec::from_iter(function.block_ids().filter(|block| bare[block.index()]));
    let shared = Vec::from_iter(bare.iter().copied().filter(|block| framed[block.index()]));
    let has_code = |instruction: &&Instruction| !matches!(instruction.kind, Kind::Nothing | Kind::Jump);
    if shared.iter().flat_map(|&block| function.body(block)).filter(has_code).count() > LONGEST_SHARED_TAIL {
        return;
    }
    let Some(substitutes) = choose_substitutes(function, &bare, attributes) else { return };
    let handed_over = written_before(function, start);
    for block in separate(function, &bare, &shared) {
        function.blocks[block.index()].is_bare = true;
        substitute(function, block, &substitutes);
    }
    let copy = |&(preserved, scratch): &Substitute| Instruction {
        kind: Kind::Copy,
        clobbers: mask(preserved),
        ..Instruction::new(Code::Mov_r64_rm64, &[preserved, scratch].map(|each| Argument::Register(each, Size::Quad)))
    };
    prepend(
        function,
        start,
        Vec::from_iter(substitutes.iter().filter(|each| handed_over & mask(each.0) != 0).map(copy)),
    );
    function.frame_start = Some(start);
}

/// Whether there is a prologue, and it only saves registers and makes room. Whoever asks for a frame pointer wants to
/// unwind by it from anywhere.
fn has_plain_frame(function: &Function, attributes: &Attributes) -> bool {
    (function.makes_calls || function.written & CALLEE_SAVED != 0)
        && function.blocks.len() > 2
        && function.roles.preserved == CALLEE_SAVED
        && !(function.needs_frame_pointer
            || function.is_protected
            || function.realigns_stack
            || function.is_seen_at_exit)
        && function.save_area.is_none()
        && function.cleanup_slot.is_none()
        && function.returning_twice.is_empty()
        && function.label_blocks.is_empty()
        && !attributes.has(Attribute::NAKED | Attribute::SCRUB_STACK)
        && !attributes.code.has(CodeFlags::RETPOLINE)
        && attributes.code.zeroing.is_none()
}

fn arguments_of(instruction: &mut Instruction) -> impl Iterator<Item = &mut Argument> {
    instruction.arguments.iter_mut().chain([&mut instruction.memory.base, &mut instruction.memory.index])
}

fn named_registers(instruction: &Instruction) -> Mask {
    arguments_of(&mut { *instruction }).filter_map(|each| each.register()).fold(0, |all, each| all | mask(each))
}

fn written_by(instruction: &Instruction) -> Mask {
    if instruction.kind.leaves_function() { 0 } else { instruction.clobbers }
}

fn is_frameless(function: &Function, block: BlockId) -> bool {
    use Kind::*;
    function.body(block).iter().all(|instruction| match instruction.kind {
        Nothing => true,
        Plain | Removable | Commutative | Copy | CopyIf(_) | Locked | Return | TailCall | Jump | Branch(_) => {
            let named = named_registers(instruction);
            let implied = function.fixed_registers(instruction) | written_by(instruction) & !named;
            !instruction.memory.anchor.is_in_frame()
                && named & mask(RSP) == 0
                && implied & (CALLEE_SAVED | mask(RSP)) == 0
        }
        _ => false,
    })
}

/// The last block outside loops that is on every way to what needs the frame, unless that is the entry.
fn frame_start(function: &Function) -> Option<BlockId> {
    let mut leaves_bare = vec![false; function.blocks.len()];
    for block in function.block_ids().rev() {
        leaves_bare[block.index()] =
            function.successors(block).iter().all(|each| leaves_bare[each.index()]) && is_frameless(function, block);
    }
    // The immediate dominator of each block that only bare blocks lead to.
    let mut parents: Vec<Option<BlockId>> = vec![None; function.blocks.len()];
    let mut is_bare = vec![false; function.blocks.len()];
    is_bare[0] = true;
    let common = |parents: &[Option<BlockId>], mut left: BlockId, mut right: BlockId| {
        while left != right {
            let later = if left > right { &mut left } else { &mut right };
            *later = parents[later.index()].expect("only the entry has none");
        }
        left
    };
    let mut start: Option<BlockId> = None;
    for block in function.block_ids().skip(1) {
        let predecessors = function.block_preds(block);
        let bare = predecessors.iter().copied().filter(|each| is_bare[each.index()]);
        let Some(mut needed) = bare.reduce(|left, right| common(&parents, left, right)) else { continue };
        if predecessors.iter().all(|each| is_bare[each.index()]) {
            (parents[block.index()], needed) = (Some(needed), block);
            is_bare[block.index()] = is_frameless(function, block);
        }
        // A block that comes before one of its bare predecessors would be overlooked, and so that one is not bare.
        is_bare[block.index()] &= function.successors(block).iter().all(|&each| each > block);
        if !is_bare[block.index()] && !leaves_bare[block.index()] {
            start = Some(start.map_or(needed, |start| common(&parents, start, needed)));
        }
    }
    start.filter(|start| start.index() != 0)
}

fn reached(function: &Function, first: BlockId, barrier: Option<BlockId>) -> Vec<bool> {
    let (mut is_reached, mut pending) = (vec![false; function.blocks.len()], vec![first]);
    while let Some(block) = pending.pop() {
        if Some(block) != barrier && !std::mem::replace(&mut is_reached[block.index()], true) {
            pending.extend(function.successors(block));
        }
    }
    is_reached
}

fn written_before(function: &Function, start: BlockId) -> Mask {
    let (mut leads_there, mut written) = (vec![false; start.index() + 1], 0);
    leads_there[start.index()] = true;
    for block in (0..start.index()).rev().map(BlockId::new) {
        if function.successors(block).iter().any(|each| leads_there.get(each.index()) == Some(&true)) {
            leads_there[block.index()] = true;
            written = function.body(block).iter().fold(written, |written, each| written | each.clobbers);
        }
    }
    written
}

/// A preserved register that only ever holds a copy of a parameter gives way to the parameter's own.
fn choose_substitutes(function: &Function, bare: &[BlockId], attributes: &Attributes) -> Option<Vec<Substitute>> {
    let instructions = Vec::from_iter(bare.iter().flat_map(|&block| function.body(block)));
    let touched = |each: &Instruction| named_registers(each) | written_by(each) | function.fixed_registers(each);
    let used = instructions.iter().fold(0, |used, each| used | touched(each));
    // Probing the stack takes that register.
    if used & mask(R11) != 0 && attributes.has(Attribute::PROBE_STACK) {
        return None;
    }
    let mut free = members(CALLER_SAVED & GENERAL & !used & !mask(R11));
    let origin = |register: PReg| {
        let position = instructions.iter().position(|each| each.clobbers & mask(register) != 0)?;
        let (copy, later) = (instructions[position], &instructions[position + 1..]);
        let source = copy.arguments[1].register().filter(|&source| mask(source) & CALLEE_SAVED == 0)?;
        let is_lasting = later.iter().all(|each| written_by(each) & (mask(register) | mask(source)) == 0);
        (copy.kind == Kind::Copy && position < function.body(bare[0]).len() && is_lasting).then_some(source)
    };
    members(used & CALLEE_SAVED).map(|register| Some((register, origin(register).or_else(|| free.next())?))).collect()
}

/// Gives the bare blocks their own copies of the shared ones, and returns all that are then bare.
fn separate(function: &mut Function, bare: &[BlockId], shared: &[BlockId]) -> Vec<BlockId> {
    let first = function.blocks.len();
    let own = |block: BlockId| shared.binary_search(&block).map_or(block, |position| BlockId::new(first + position));
    for &block in shared {
        let (mut copy, start) = (function.blocks[block.index()].clone(), function.instructions.len());
        function.tracking.copy_instructions(copy.instructions, start as u32);
        function.instructions.extend_from_within(copy.instructions.range());
        copy.instructions = Span::new(start, function.instructions.len());
        function.edges.extend_from_within(copy.successors.range());
        copy.successors = Span::new(function.edges.len() - copy.successors.range().len(), function.edges.len());
        copy.label = Some(function.labels.push(function.labels[label_of(block)].clone()));
        function.blocks.push(copy);
    }
    let bare = Vec::from_iter(bare.iter().map(|&block| own(block)));
    for block in &bare {
        function.edges[function.blocks[block.index()].successors.range()]
            .iter_mut()
            .for_each(|each| *each = own(*each));
    }
    bare
}

fn substitute(function: &mut Function, block: BlockId, substitutes: &[Substitute]) {
    let stand_in = |register: PReg| substitutes.iter().find(|each| each.0 == register).map_or(register, |each| each.1);
    let span = function.blocks[block.index()].instructions;
    function.tracking.rename_registers(span, stand_in);
    for instruction in &mut function.instructions[span.range()] {
        for argument in arguments_of(instruction) {
            if let Argument::Register(register, _) = argument {
                *register = stand_in(*register);
            }
        }
        instruction.clobbers = members(instruction.clobbers).fold(0, |all, each| all | mask(stand_in(each)));
        if instruction.kind == Kind::Copy && instruction.arguments[0] == instruction.arguments[1] {
            instruction.kind = Kind::Nothing;
        }
    }
}

fn prepend(function: &mut Function, block: BlockId, instructions: Vec<Instruction>) {
    let (position, count) = (function.blocks[block.index()].instructions.start, instructions.len() as u32);
    function.instructions.splice(position as usize..position as usize, instructions);
    function.tracking.make_room(position, count);
    for Block { instructions: span, .. } in &mut function.blocks {
        span.start += if span.start > position { count } else { 0 };
        span.end += if span.end > position { count } else { 0 };
    }
}
