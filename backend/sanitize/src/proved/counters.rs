//! Loops that surely count from one constant to another, and the offsets that follow from their counters.

use super::Body;
use sancc_ir::{BinaryOp, Block, Flags, LoopId, Op, Value};
use sancc_options::library::LibraryEffects;
use sancc_passes::analysis::library_callee;
use sancc_passes::fold;

/// How many operations deep an index is followed.
const DEPTH: u32 = 8;

/// A counter, and its bits in one round.
pub(super) type Round = (Value, u128);

pub(super) struct Counter {
    latch: Block,
    /// The first and the last, unless the loop may be left early.
    rounds: Option<[Round; 2]>,
}

impl Body<'_> {
    /// Of a loop that steps by one, is entered, and ends by the test in its header.
    pub(super) fn counter(&self, id: LoopId) -> Option<Counter> {
        let (function, header) = (self.function, self.loops.all[id].header);
        let (test, inside) = (function.terminator(header), |block: Block| self.loops.contains(id, block));
        let (Op::Branch(_), &[first, second]) = (function[test].op, &function[header].predecessors[..]) else {
            return None;
        };
        let condition = function.operand(test, 0);
        let (Op::Compare(predicate), &[body, exit]) = (function[condition].op, &function[header].successors[..]) else {
            return None;
        };
        let (back, latch) = if inside(first) { (0, first) } else { (1, second) };
        let bound = function.signed_constant(function.operand(condition, 1))?;
        let mut counter = function.operand(condition, 0);
        if let Op::Cast(_) = function[counter].op {
            counter = function.operand(counter, 0);
        }
        if function[counter].op != Op::Phi || function[counter].block != header || !inside(body) || inside(exit) {
            return None;
        }
        let (start, next) =
            (function.signed_constant(function.operand(counter, 1 - back))?, function.operand(counter, back));
        let Op::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract)) = function[next].op else { return None };
        let step = function.signed_constant(function.operand(next, 1)).filter(|step| matches!(step, 1 | -1))?;
        let step = if op == BinaryOp::Add { step } else { -step };
        let round = |number: i64| (counter, number as u128 & function[counter].ty.mask());
        let goes_on = |number: i64| self.evaluate(condition, Some(round(number)), DEPTH) == Some(1);
        let last = if goes_on(bound) { bound } else { bound.checked_sub(step)? };
        // With these signs, no comparison changes its answer between the first round and the last.
        let is_steady = start.min(last) >= 0 || (predicate.is_signed() && counter == function.operand(condition, 0));
        let fits = last.unsigned_abs() as u128 <= function[counter].ty.mask() >> 1;
        if function.operand(next, 0) != counter
            || !(is_steady && fits && goes_on(start) && goes_on(last))
            || goes_on(last.checked_add(step)?)
            || last.checked_sub(start)?.signum() == -step
        {
            return None;
        }
        let stays = |&block: &Block| {
            let leads_inside = match self.only_successor(block) {
                Some(next) => inside(next),
                None => block == header || function[block].successors.iter().all(|&next| inside(next)),
            };
            leads_inside && function[block].instructions.iter().all(|&value| self.surely_returns(value))
        };
        let rounds = self.loops.all[id].blocks.iter().all(stays).then(|| [round(start), round(last)]);
        Some(Counter { latch, rounds })
    }

    fn surely_returns(&self, value: Value) -> bool {
        let instruction = &self.function[value];
        !matches!(instruction.op, Op::Call(_) | Op::Assembly(_))
            || instruction.flags.contains(Flags::NO_SANITIZE)
            || library_callee(self.function, value, self.symbols).is_some_and(|(_, row)| {
                row.effects == LibraryEffects::Ranges || (row.format.is_some() && !row.may_exit)
            })
    }

    /// The first and last rounds of the loops around a block, as far out as it runs in every round.
    pub(super) fn rounds_of(&self, mut block: Block) -> Vec<[Round; 2]> {
        let (mut rounds, mut id) = (Vec::new(), self.loops.of(block));
        while let Some(around) = self.loops.all.get(id)
            && let Some(&Counter { latch, rounds: Some(ends) }) = self.counters.get(&around.header)
            && block != around.header
            && self.dominators.dominates(block, latch)
        {
            rounds.push(ends);
            (block, id) = (around.header, around.parent);
        }
        rounds
    }

    fn evaluate(&self, value: Value, round: Option<Round>, depth: u32) -> Option<u128> {
        match round {
            Some((counter, bits)) if counter == value => Some(bits),
            _ => self.function.constant_bits(value).or_else(|| {
                let depth = depth.checked_sub(1)?;
                fold::evaluate(self.function, value, |operand| self.evaluate(operand, round, depth))
            }),
        }
    }

    pub(super) fn offset_in(&self, object: Value, mut pointer: Value, round: Option<Round>) -> Option<i64> {
        let mut offset = 0i64;
        while self.function[pointer].op == Op::PointerAdd {
            offset = offset.checked_add(self.evaluate(self.function.operand(pointer, 1), round, DEPTH)? as i64)?;
            pointer = self.function.operand(pointer, 0);
        }
        (pointer == object).then_some(offset)
    }
}
