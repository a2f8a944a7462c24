//! The allocator for optimized code: priority-based colouring of whole variables, with splitting for the losers.
//!
//! 1. `liveness` finds where each virtual register is live.
//! 2. `variables` joins those that a phi or a two-address instruction ties together, where they do not overlap.
//! 3. `assign` gives each variable one register for its whole life if it can, the most valuable first. With a
//!    profile that may be one which `rare_calls` clobber.
//! 4. A variable that gets none is spilled: it has a stack slot, which is written wherever the variable is.
//!    `split` then cuts out the pieces of its life in which a register would save loads, and these compete in turn.
//!    Since the slot is always valid, a piece ends for free and starts with a load.
//! 5. `resolve` writes out the allocation, with the moves for phis, fixed operands, loads and stores.
//!
//! Every step draws on a budget that is linear in the function's size, and gives up when that runs out.

mod assign;
mod liveness;
mod moves;
mod occupancy;
mod rare_calls;
mod resolve;
mod split;
mod variables;

use crate::machine::*;
use regalloc2::{Output, PReg, RegClass};
use smallvec::SmallVec;

const BUDGET_PER_INSTRUCTION: usize = 400;
const LEAST_BUDGET: usize = 20_000_000;

/// Each instruction has four positions.
type Position = u32;
/// Where the moves before the instruction read their sources.
const BEFORE: Position = 0;
/// Where it reads its inputs.
const EARLY: Position = 1;
/// Where it writes its results and its clobbers.
const LATE: Position = 2;
/// Where the moves after it write.
const AFTER: Position = 3;

const NONE: u32 = u32::MAX;

#[inline]
fn position(instruction: u32, phase: Position) -> Position {
    4 * instruction + phase
}

#[derive(Clone, Copy, Debug)]
struct Range {
    start: Position,
    end: Position,
    /// The virtual register that is live at the start.
    value: u32,
}

/// In order, and disjoint.
type Ranges = SmallVec<[Range; 2]>;

/// A place where a value is read or written.
#[derive(Clone, Copy, Debug)]
struct Reference {
    start: Position,
    end: Position,
    value: u32,
    frequency: f32,
    is_definition: bool,
    /// If not, a stack slot will do.
    needs_register: bool,
    /// The register that a move takes the value to or from.
    fixed: Option<PReg>,
    /// The virtual register that a move takes it to or from, or `NONE`.
    partner: u32,
}

/// How finely a variable has been cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Whole,
    /// Cut wherever no register is free.
    Regions,
    /// Cut at calls and at the boundaries of loops too.
    Loops,
    Blocks,
    Instructions,
}

/// A variable, or a part of a spilled one, which gets a single register or none.
struct Piece {
    variable: u32,
    class: RegClass,
    stage: Stage,
    ranges: Ranges,
    references: Span,
    /// The instructions before which the piece is loaded, and with which virtual register's value.
    loads: Span,
    priority: f32,
    register: Option<PReg>,
    may_evict: bool,
}

struct Allocator<'f> {
    function: &'f Function,
    /// Each instruction's block.
    block_of: Vec<u32>,
    /// For a virtual register that is a block's parameter, that block; else `NONE`.
    parameter_of: Vec<u32>,
    /// Each virtual register's variable, whose number is also that of its first piece.
    variable_of: Vec<u32>,
    variable_count: usize,
    pieces: Vec<Piece>,
    references: Vec<Reference>,
    /// Sorted: a variable, another that a phi copies into it, and how often.
    wishes: Vec<(u32, u32, f32)>,
    loads: Vec<(u32, u32)>,
    occupancy: occupancy::Occupancy,
    /// Those around which a register may be saved.
    calls: Vec<rare_calls::Call>,
    /// The registers given out so far.
    used: Mask,
    budget: Budget,
}

struct Budget(usize);

impl Budget {
    #[inline]
    fn spend(&mut self, amount: usize) -> Option<()> {
        self.0 = self.0.checked_sub(amount)?;
        Some(())
    }
}

/// Gives nothing if the function is too tangled to allocate in linear time.
pub fn allocate(function: &mut Function) -> Option<Output> {
    let mut budget = Budget(LEAST_BUDGET + BUDGET_PER_INSTRUCTION * function.instructions.len());
    let liveness = liveness::Liveness::new(function, &mut budget)?;
    let mut allocator = variables::gather(function, liveness, budget)?;
    allocator.assign_all()?;
    Some(allocator.resolve())
}
