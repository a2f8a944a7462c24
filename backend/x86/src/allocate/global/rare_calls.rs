//! Lets a variable keep a caller-saved register across calls that a profile shows to be rare.
//!
//! The register is stored before each such call and loaded after it. That spares the usual path the pushing and popping of
//! a callee-saved register, or the loads of a spilled variable.

use super::liveness::STATIC_WEIGHT;
use super::*;
use regalloc2::OperandConstraint;

/// Each costs two instructions of code.
const MOST_CALLS: usize = 24;
/// How often the calls may run for each run of the entry, which pushes a callee-saved register once.
const CHEAPER_THAN_PUSHING: f32 = 0.5;
/// The same for each use of a variable that would else be spilled. Splitting would save many of its loads too.
const CHEAPER_THAN_SPILLING: f32 = 0.125;

#[derive(Clone, Copy)]
pub(super) struct Call {
    pub instruction: u32,
    frequency: f32,
    /// The general registers that it clobbers.
    pub registers: Mask,
}

impl Call {
    pub fn clobbers_at(&self) -> Position {
        position(self.instruction, LATE)
    }
}

/// The calls around which registers can be saved, in order. A guess at what is rare is not good enough.
pub(super) fn find(function: &Function) -> Vec<Call> {
    let mut calls = Vec::new();
    if !function.has_measured_frequencies || function.clears_dead_values {
        return calls;
    }
    for block in &function.blocks {
        for index in block.instructions.range() {
            let instruction = &function.instructions[index];
            let mut operands = function.operands[instruction.operands.range()].iter();
            if instruction.kind == Kind::Call
                && operands.all(|operand| matches!(operand.constraint(), OperandConstraint::FixedReg(_)))
            {
                let (frequency, registers) = (block.frequency + STATIC_WEIGHT, instruction.clobbers & GENERAL);
                calls.push(Call { instruction: index as u32, frequency, registers });
            }
        }
    }
    calls
}

impl Allocator<'_> {
    pub(super) fn calls_within(&self, piece: &Piece) -> impl Iterator<Item = &Call> {
        piece.ranges.iter().flat_map(|range| {
            let first = self.calls.partition_point(|call| call.clobbers_at() < range.start);
            self.calls[first..].iter().take_while(|call| call.clobbers_at() < range.end)
        })
    }

    /// The calls that the piece lives across, if saving a register around them is cheaper than any of the `free` ones.
    pub(super) fn rare_calls(&self, piece: &Piece, free: Mask) -> Option<Vec<Call>> {
        let has_cheap_register = free & (CALLER_SAVED | self.used) != 0;
        if self.calls.is_empty() || has_cheap_register || piece.stage != Stage::Whole || piece.class != RegClass::Int {
            return None;
        }
        let uses = || self.references[piece.references.range()].iter().map(|each| each.frequency).sum::<f32>();
        let limit = if free == 0 { CHEAPER_THAN_SPILLING * uses() } else { CHEAPER_THAN_PUSHING };
        let calls = Vec::from_iter(self.calls_within(piece).take(MOST_CALLS + 1).copied());
        let cost: f32 = calls.iter().map(|call| call.frequency).sum();
        ((1..=MOST_CALLS).contains(&calls.len()) && cost < limit).then_some(calls)
    }
}
