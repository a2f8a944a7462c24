//! How many rounds a loop has, by the test at its latch.

use super::{Assumption, Assumptions, Induction, Sum, View};
use crate::analysis::{Comparison, Range};
use sancc_ir::{Flags, Function, Op, Predicate, Type, Value};

/// How many of the blocks that dominate a loop are searched for a test that lets it run.
const GUARD_DISTANCE: usize = 16;

/// The number of the last round, counted from 0, unless another exit is taken before that.
#[derive(Clone)]
pub struct Rounds {
    /// Taken as unsigned, and divided by the stride.
    pub distance: Sum,
    pub stride: u64,
    /// If there is one, the quotient lacks one round where this holds, and otherwise the first round is the last.
    pub second_round: Option<(Predicate, Sum, Sum)>,
    pub assumptions: Assumptions,
}

impl Rounds {
    pub fn constant_last(&self) -> Option<u64> {
        let quotient = self.distance.as_number(false)? as u64 / self.stride;
        match &self.second_round {
            Some((predicate, left, right)) => Some(if holds(*predicate, left, right)? { quotient + 1 } else { 0 }),
            None => Some(quotient),
        }
    }
}

fn holds(predicate: Predicate, left: &Sum, right: &Sum) -> Option<bool> {
    let ty = Type::integer(left.bits)?;
    Some(predicate.evaluate(ty, left.as_number(false)? as u128, right.as_number(false)? as u128))
}

impl Induction {
    pub fn rounds(&mut self, function: &Function) -> Option<Rounds> {
        let (latch, exit) = (self.shape.latch, self.shape.exit?);
        let condition = function.operand(function.terminator(latch), 0);
        let Comparison { mut predicate, mut left, mut right } =
            Comparison::of(function, condition, function[latch].successors[1] == exit)?;
        if self.recurrence(function, left)?.is_fixed() {
            (predicate, left, right) = (predicate.swapped(), right, left);
        }
        let (counter, limit) = (self.recurrence(function, left)?, self.recurrence(function, right)?);
        let step = counter.constant_step().filter(|&step| step != 0 && step != i64::MIN && limit.is_fixed())?;
        let (first, bound, stride) = (counter.start(), limit.start(), step.unsigned_abs());
        let gap = bound.minus(first).scaled(step.signum());
        let is_promised = self.cannot_wrap(function, left, predicate);
        let mut assumptions = counter.assumptions | limit.assumptions;

        let is_strict = match (predicate.to_unsigned(), step > 0) {
            (Predicate::NotEqual, _) => {
                match gap.as_number(false) {
                    Some(gap) if gap % i128::from(stride) != 0 => return None,
                    None if stride > 1 && !(is_promised && self.shape.leaves_only_at_latch(function)) => {
                        assumptions |= self.assume(Assumption::Divides(stride, gap.clone()))?;
                    }
                    _ => {}
                }
                return Some(Rounds { distance: gap, stride, second_round: None, assumptions });
            }
            (Predicate::UnsignedLess, true) | (Predicate::UnsignedGreater, false) => true,
            (Predicate::UnsignedLessOrEqual, true) | (Predicate::UnsignedGreaterOrEqual, false) => false,
            _ => return None,
        };

        // The step past the bound must not come round to the other end of the numbers.
        let (is_signed, overshoot) = (predicate.is_signed(), (stride - u64::from(is_strict)) as i64);
        let mut may_wrap = false;
        if overshoot > 0 && !is_promised {
            let lowest = Sum::number(first.bits, if is_signed { 1 << (first.bits - 1) } else { 0 });
            let (within, farthest) = match step > 0 {
                true => (Predicate::UnsignedLessOrEqual, lowest.offset(-1 - overshoot)),
                false => (Predicate::UnsignedGreaterOrEqual, lowest.offset(overshoot)),
            };
            let within = if is_signed { within.to_signed() } else { within };
            match holds(within, bound, &farthest) {
                Some(true) => {}
                Some(false) => return None,
                None => may_wrap = true,
            }
            if may_wrap {
                assumptions |= self.assume(Assumption::Holds(within, bound.clone(), farthest))?;
            }
        }
        let before = first.offset(-step);
        // Where the first value may have wrapped, the test before the loop says nothing of it.
        let is_guarded = (overshoot == 0 || !is_promised || self.is_one_step_on(function, left))
            && self.is_known_on_entry(function, predicate, &before, bound);
        if assumptions == 0 && !may_wrap {
            self.note_no_wrap(first, step, is_signed);
            if is_guarded {
                self.note_no_wrap(&before, step, is_signed);
            }
        }
        let distance = gap.offset(-i64::from(is_strict));
        Some(match is_guarded {
            true => Rounds { distance: distance.offset(stride as i64), stride, second_round: None, assumptions },
            false => {
                let second_round = Some((predicate, first.clone(), bound.clone()));
                Rounds { distance, stride, second_round, assumptions }
            }
        })
    }

    fn note_no_wrap(&mut self, start: &Sum, step: i64, is_signed: bool) {
        self.proved.push(Assumption::NoWrap { start: start.clone(), step, is_signed });
        if is_signed && step > 0 && start.as_constant().is_some_and(|start| start >= 0) {
            self.proved.push(Assumption::NoWrap { start: start.clone(), step, is_signed: false });
        }
    }

    /// Whether the value is the next value of a phi.
    fn is_one_step_on(&self, function: &Function, value: Value) -> bool {
        function.phis(self.shape.header).any(|phi| self.shape.next_of(function, phi) == value)
    }

    /// Whether the value is a phi or its next value, whose steps all promise not to wrap in the way that the test minds.
    fn cannot_wrap(&self, function: &Function, value: Value, predicate: Predicate) -> bool {
        let promise = match function[value].ty {
            Type::Pointer if predicate.is_signed() => return false,
            Type::Pointer => Flags::IN_BOUNDS,
            _ if predicate.is_signed() || predicate.is_equality() => Flags::NO_SIGNED_WRAP,
            _ => return false,
        };
        let mut phis = function.phis(self.shape.header);
        let phi = phis.find(|&phi| phi == value || self.shape.next_of(function, phi) == value);
        let chain = phi.and_then(|phi| self.chain_of(function, phi));
        chain.is_some_and(|chain| chain.iter().all(|&(link, _)| function[link].flags.contains(promise)))
    }

    fn is_known_on_entry(&mut self, function: &Function, predicate: Predicate, left: &Sum, right: &Sum) -> bool {
        if let Some(truth) = holds(predicate, left, right) {
            return truth;
        }
        let dominators = self.shape.dominators.clone();
        let above = std::iter::successors(Some(self.shape.preheader), |&block| {
            Some(dominators.parent(block)).filter(|it| it.is_some())
        });
        for block in above.take(GUARD_DISTANCE) {
            let [from] = function[block].predecessors[..] else { continue };
            let (branch, successors) = (function.terminator(from), &function[from].successors);
            if matches!(function[branch].op, Op::Branch(_))
                && successors[0] != successors[1]
                && let Some(fact) = Comparison::of(function, function.operand(branch, 0), successors[0] == block)
                && (self.follows_from(function, fact, predicate, left, right)
                    || self.follows_from(function, fact, predicate.swapped(), right, left))
            {
                return true;
            }
        }
        false
    }

    fn follows_from(
        &mut self,
        function: &Function,
        fact: Comparison,
        predicate: Predicate,
        left: &Sum,
        right: &Sum,
    ) -> bool {
        let mut is =
            |value: Value, sum: &Sum| self.evaluate(function, value, View::Plain).is_some_and(|it| it.start() == sum);
        if !is(fact.left, left) {
            return false;
        }
        let by_range = |range: Range| range.decides(predicate, right.as_number(false)? as u128);
        (fact.predicate == predicate && is(fact.right, right)) || fact.range(function).and_then(by_range) == Some(true)
    }
}
