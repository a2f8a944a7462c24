//! Follows the source's variables through optimized code, for debug information.
//!
//! A record says that a variable has some value from an instruction on. It holds until the next record for the
//! variable, and into a block if it holds at the end of every predecessor, wherever the value is still live.

use crate::machine::*;
use regalloc2::{Allocation, Function as _};
use rustc_hash::FxHashMap;
use sancc_ir::{LocationId, VariableId};

/// So many variables at most are followed from one block to the next.
const MOST_CARRIED: usize = 48;

/// A variable, in one inlined copy of its function.
pub type Key = (VariableId, LocationId);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Held {
    Nowhere,
    Constant(i64),
    /// In a virtual register.
    Value(u32),
    /// In what the allocator gave it.
    Allocated(Allocation),
}

#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub key: Key,
    pub held: Held,
    pub instruction: u32,
}

/// Where a variable is during some instructions of one block.
#[derive(Clone, Copy, Debug)]
pub struct Stay {
    pub key: Key,
    pub held: Held,
    pub block: BlockId,
    pub instructions: Span,
}

/// For each virtual register, in order, the instructions during which it is somewhere.
pub type Whereabouts = FxHashMap<u32, Vec<(Span, Allocation)>>;

pub fn follow(function: &Function, whereabouts: &Whereabouts) -> Vec<Stay> {
    let places = |value: u32, during: Span| {
        let all = whereabouts.get(&value).map_or(&[][..], Vec::as_slice);
        let overlapping = all[all.partition_point(|place| place.0.end <= during.start)..].iter();
        overlapping.take_while(move |place| place.0.start < during.end)
    };
    let mut changes: Vec<(Key, u32)> = function.records.iter().map(|record| (record.key, record.instruction)).collect();
    changes.sort_unstable();
    let changes_within = |key: Key, start: u32, end: u32| {
        changes.get(changes.partition_point(|&change| change < (key, start))).is_some_and(|&change| change < (key, end))
    };
    let cycle_ends = cycle_ends(function);
    let mut at_exit: Vec<Vec<(Key, Held)>> = Vec::with_capacity(function.blocks.len());
    let mut records = function.records.iter().peekable();
    let mut stays = Vec::new();
    for block in function.block_ids() {
        let span = function.blocks[block.index()].instructions;
        let mut earlier = function.block_preds(block).iter().filter_map(|each| at_exit.get(each.index()));
        let mut carried = earlier.next().cloned().unwrap_or_default();
        earlier.for_each(|other| carried.retain(|entry| other.contains(entry)));
        if let Some(end) = cycle_ends[block.index()] {
            carried.retain(|entry| !changes_within(entry.0, span.start, end));
        }
        let mut open: Vec<(Key, Held, u32)> = carried.into_iter().map(|(key, held)| (key, held, span.start)).collect();
        let mut close = |(key, held, start): (Key, Held, u32), end: u32| match held {
            _ if start == end => {}
            Held::Value(value) => stays.extend(places(value, Span { start, end }).map(|&(span, allocation)| {
                let instructions = Span { start: span.start.max(start), end: span.end.min(end) };
                Stay { key, held: Held::Allocated(allocation), block, instructions }
            })),
            Held::Constant(_) => stays.push(Stay { key, held, block, instructions: Span { start, end } }),
            _ => {}
        };
        while let Some(record) = records.next_if(|record| record.instruction < span.end) {
            let is_full = open.len() > 2 * MOST_CARRIED;
            if let Some(index) = open.iter().position(|entry| entry.0 == record.key).or(is_full.then_some(0)) {
                close(open.remove(index), record.instruction);
            }
            open.push((record.key, record.held, record.instruction));
        }
        open.iter().for_each(|&entry| close(entry, span.end));
        let is_known = |held: Held| match held {
            Held::Value(value) => places(value, Span { start: span.end - 1, end: span.end }).next().is_some(),
            _ => held != Held::Nowhere,
        };
        open.retain(|entry| is_known(entry.1));
        at_exit.push(open[open.len().saturating_sub(MOST_CARRIED)..].iter().map(|entry| (entry.0, entry.1)).collect());
    }
    stays
}

/// For a block that a later one leads back to, the end of the last instruction from which it can be reached so.
fn cycle_ends(function: &Function) -> Vec<Option<u32>> {
    let end_of = |block: &BlockId| function.blocks[block.index()].instructions.end;
    let latest = |block: BlockId| function.block_preds(block).iter().filter(|&&each| each >= block).map(end_of).max();
    let mut ends: Vec<Option<u32>> = function.block_ids().map(latest).collect();
    // A cycle that starts within another and ends beyond it lengthens the other.
    let mut later: Vec<(u32, u32)> = Vec::new();
    for (block, end) in function.blocks.iter().zip(&mut ends).rev() {
        if let Some(end) = end {
            while let Some((_, other_end)) = later.pop_if(|other| other.0 < *end) {
                *end = other_end.max(*end);
            }
            later.push((block.instructions.start, *end));
        }
    }
    ends
}
