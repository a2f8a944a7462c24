//! Finds the dead values that a frame would show at its calls, in spill slots and in the registers that callees save.
//!
//! A place is cleared at the first call after its value dies, on each path. Where many paths part, that can be far more code than
//! the function has. One that is known to be running at exit then clears its spill slots at the ends of blocks too.

use crate::machine::{CALLEE_SAVED, Function, Kind, general, mask};
use fixedbitset::FixedBitSet;
use regalloc2::{Allocation, Edit, Inst, OperandKind, Output, ProgPoint, RegClass, SpillSlot};

/// Places are numbered with the general registers first, then the spill slots.
const REGISTERS: usize = 16;

/// The sets grow with instructions times spill slots. Past this, a function that may not be running at exit is left alone.
const MOST_BITS: usize = 1 << 22;
/// More than one clearing for so many instructions is too much.
const INSTRUCTIONS_PER_CLEARING: usize = 3;

#[derive(Clone, Copy)]
enum Event {
    Read(usize),
    Write(usize),
    /// The instruction of this index is a call, whose operands are read next.
    Call(usize),
    /// The same for the end of a block, where the flags may be in use.
    End(usize),
}

/// The places to zero, each with the index of the instruction to do it before, in that order.
pub fn find(function: &Function, output: &Output) -> Vec<(usize, Allocation)> {
    let is_cheap = (1..MOST_BITS / function.instructions.len()).contains(&output.num_spillslots);
    if !function.is_seen_at_exit && !is_cheap {
        return Vec::new();
    }
    let with_ends = || function.is_seen_at_exit.then(|| search(function, output, true)).flatten();
    search(function, output, false).or_else(with_ends).unwrap_or_default()
}

/// Unless it may clear at the ends of blocks, it gives up when there is too much to clear.
fn search(function: &Function, output: &Output, clears_at_ends: bool) -> Option<Vec<(usize, Allocation)>> {
    let events = events(function, output, clears_at_ends);
    let nothing = FixedBitSet::with_capacity(REGISTERS + output.num_spillslots);
    let live = live_at_calls(function, &events, &nothing);

    let mut written_before = vec![nothing; events.len()];
    let (mut stale, mut is_changed) = (Vec::new(), true);
    while std::mem::take(&mut is_changed) {
        stale.clear();
        for block in function.block_ids() {
            let mut written = written_before[block.index()].clone();
            for &event in &events[block.index()] {
                match event {
                    Event::Write(place) => written.insert(place),
                    Event::Call(call) => {
                        stale.extend(written.difference(&live[call]).map(|place| (call, allocation(place))));
                        written.intersect_with(&live[call]);
                    }
                    Event::End(end) => {
                        let dead = Vec::from_iter(written.difference(&live[end]).filter(|&place| place >= REGISTERS));
                        stale.extend(dead.iter().map(|&place| (end, allocation(place))));
                        dead.into_iter().for_each(|place| written.remove(place));
                    }
                    Event::Read(_) => {}
                }
            }
            if !clears_at_ends && stale.len() * INSTRUCTIONS_PER_CLEARING > function.instructions.len() {
                return None;
            }
            for next in function.successors(block) {
                is_changed |= !written.is_subset(&written_before[next.index()]);
                written_before[next.index()].union_with(&written);
            }
        }
    }
    stale.sort_by_key(|&(call, _)| call);
    Some(stale)
}

/// By the index of the instruction. Only the sets of the calls and the ends have any room.
fn live_at_calls(function: &Function, events: &[Vec<Event>], nothing: &FixedBitSet) -> Vec<FixedBitSet> {
    let mut at_calls = vec![FixedBitSet::new(); function.instructions.len()];
    let mut live_before = vec![nothing.clone(); events.len()];
    // Any call may lead to `longjmp`, and so to a second return.
    let mut at_second_returns = nothing.clone();
    let mut is_changed = true;
    while std::mem::take(&mut is_changed) {
        for block in function.block_ids().rev() {
            let mut live = nothing.clone();
            function.successors(block).iter().for_each(|next| live.union_with(&live_before[next.index()]));
            for &event in events[block.index()].iter().rev() {
                match event {
                    Event::Read(place) => live.insert(place),
                    Event::Write(place) => live.remove(place),
                    Event::End(end) => at_calls[end].clone_from(&live),
                    Event::Call(call) => {
                        if function.returns_twice(&function.instructions[call]) {
                            at_second_returns.union_with(&live);
                        }
                        at_calls[call].clone_from(&live);
                    }
                }
            }
            is_changed |= live != live_before[block.index()];
            live_before[block.index()] = live;
        }
    }
    at_calls.iter_mut().filter(|live| !live.is_empty()).for_each(|live| live.union_with(&at_second_returns));
    at_calls
}

/// What each block does to the places, in order.
fn events(function: &Function, output: &Output, has_ends: bool) -> Vec<Vec<Event>> {
    let places = |allocation: Allocation, class: RegClass| match allocation.as_reg() {
        Some(register) if mask(register) & CALLEE_SAVED != 0 => register.hw_enc()..register.hw_enc() + 1,
        None if allocation.is_stack() => {
            let first = REGISTERS + allocation.index();
            first..first + regalloc2::Function::spillslot_size(function, class)
        }
        _ => 0..0,
    };
    let mut edits = output.edits.iter().peekable();
    let mut add_moves = |events: &mut Vec<Event>, point: ProgPoint| {
        while let Some(&(_, Edit::Move { from, to })) = edits.next_if(|edit| edit.0 <= point) {
            let class = from.as_reg().or(to.as_reg()).map_or(RegClass::Int, |register| register.class());
            events.extend(places(from, class).map(Event::Read).chain(places(to, class).map(Event::Write)));
        }
    };
    let mut blocks = vec![Vec::new(); function.blocks.len()];
    for (block, events) in function.blocks.iter().zip(&mut blocks) {
        for index in block.instructions.range() {
            let (instruction, position) = (&function.instructions[index], Inst::new(index));
            let touched = |kind: OperandKind| {
                let operands = function.operands[instruction.operands.range()].iter().zip(output.inst_allocs(position));
                operands
                    .filter(move |(operand, _)| operand.kind() == kind)
                    .flat_map(|(operand, &allocation)| places(allocation, operand.class()))
            };
            add_moves(events, ProgPoint::before(position));
            if instruction.kind == Kind::Call {
                events.push(Event::Call(index));
            } else if has_ends && instruction.kind.is_branch() {
                events.push(Event::End(index));
            }
            events
                .extend(touched(OperandKind::Use).map(Event::Read).chain(touched(OperandKind::Def).map(Event::Write)));
            add_moves(events, ProgPoint::after(position));
        }
    }
    blocks
}

fn allocation(place: usize) -> Allocation {
    match place.checked_sub(REGISTERS) {
        Some(slot) => Allocation::stack(SpillSlot::new(slot)),
        None => Allocation::reg(general(place)),
    }
}
