//! The least and the greatest that an integer can be in some block: from how it is computed, from the branches that lead
//! there, and from the way that a counter moves. It rests on no flag, so it holds for a program that overflows.

use super::Comparison;
use rustc_hash::FxHashMap;
use sancc_ir::{BinaryOp, Block, CastOp, Dominators, Function, Op, Predicate, Value};
use smallvec::SmallVec;

const DEPTH_LIMIT: u32 = 4;
/// How many facts about one value are kept.
const FACT_LIMIT: usize = 6;

type Bounds = (i128, i128);
/// From this block on, a value stands in this relation to another.
type Fact = (Block, Predicate, Value);

#[derive(Clone, Copy)]
pub struct Interval {
    bits: u32,
    /// Without a sign, and with one.
    bounds: [Bounds; 2],
}

fn all_numbers(bits: u32, is_signed: bool) -> Bounds {
    if is_signed { (-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) }
}

impl Interval {
    fn any(bits: u32) -> Self {
        Self { bits, bounds: [false, true].map(|is_signed| all_numbers(bits, is_signed)) }
    }

    fn view(self, is_signed: bool) -> Bounds {
        self.bounds[usize::from(is_signed)]
    }

    /// Numbers that both views agree on limit both.
    fn within(mut self, is_signed: bool, (lowest, highest): Bounds) -> Self {
        let limit = |own: &mut Bounds, other: Bounds| *own = (own.0.max(other.0), own.1.min(other.1));
        limit(&mut self.bounds[usize::from(is_signed)], (lowest, highest));
        let own = self.view(is_signed);
        if own.0 >= 0 && own.1 <= all_numbers(self.bits, true).1 {
            limit(&mut self.bounds[usize::from(!is_signed)], own);
        }
        self
    }

    /// The bounds of the true result, if it cannot overflow.
    pub fn exact_result(self, op: BinaryOp, other: Self, is_signed: bool) -> Option<Bounds> {
        let ((a, b), (c, d)) = (self.view(is_signed), other.view(is_signed));
        let ends = match op {
            BinaryOp::Add => [a + c, b + d, a + c, b + d],
            BinaryOp::Subtract => [a - d, b - c, a - d, b - c],
            _ => [a.checked_mul(c)?, a.checked_mul(d)?, b.checked_mul(c)?, b.checked_mul(d)?],
        };
        let (result, possible) = ((*ends.iter().min()?, *ends.iter().max()?), all_numbers(self.bits, is_signed));
        (possible.0 <= result.0 && result.1 <= possible.1).then_some(result)
    }

    pub fn decides(self, predicate: Predicate, other: Self) -> Option<bool> {
        let always = |predicate: Predicate| {
            let are_ordered = |low: Self, high: Self, is_signed: bool, gap: i128| {
                low.view(is_signed).1 + gap <= high.view(is_signed).0
            };
            match predicate.to_unsigned() {
                Predicate::UnsignedLess => are_ordered(self, other, predicate.is_signed(), 1),
                Predicate::UnsignedLessOrEqual => are_ordered(self, other, predicate.is_signed(), 0),
                Predicate::UnsignedGreater => are_ordered(other, self, predicate.is_signed(), 1),
                Predicate::UnsignedGreaterOrEqual => are_ordered(other, self, predicate.is_signed(), 0),
                Predicate::NotEqual => [false, true]
                    .into_iter()
                    .any(|sign| are_ordered(self, other, sign, 1) || are_ordered(other, self, sign, 1)),
                _ => false,
            }
        };
        if always(predicate) { Some(true) } else { always(predicate.inverse()).then_some(false) }
    }

    /// Given that `self predicate other` holds.
    fn given(self, predicate: Predicate, other: Self) -> Self {
        let (is_signed, (lowest, highest)) = (predicate.is_signed(), other.view(predicate.is_signed()));
        match predicate.to_unsigned() {
            Predicate::Equal => self.within(false, other.view(false)).within(true, other.view(true)),
            Predicate::NotEqual if highest == 0 => self.within(false, (1, i128::MAX)),
            Predicate::NotEqual => self,
            Predicate::UnsignedLess => self.within(is_signed, (i128::MIN, highest - 1)),
            Predicate::UnsignedLessOrEqual => self.within(is_signed, (i128::MIN, highest)),
            Predicate::UnsignedGreater => self.within(is_signed, (lowest + 1, i128::MAX)),
            _ => self.within(is_signed, (lowest, i128::MAX)),
        }
    }
}

pub struct Intervals<'a> {
    function: &'a Function,
    dominators: &'a Dominators,
    facts: FxHashMap<Value, SmallVec<[Fact; 2]>>,
}

impl<'a> Intervals<'a> {
    pub fn new(function: &'a Function, dominators: &'a Dominators) -> Self {
        let mut facts = FxHashMap::<Value, SmallVec<_>>::default();
        for &block in dominators.preorder() {
            let [from] = function[block].predecessors[..] else { continue };
            let (branch, successors) = (function.terminator(from), &function[from].successors);
            if matches!(function[branch].op, Op::Branch(_))
                && successors[0] != successors[1]
                && let Some(Comparison { predicate, left, right }) =
                    Comparison::of(function, function.operand(branch, 0), successors[0] == block)
            {
                for (subject, fact) in [(left, (block, predicate, right)), (right, (block, predicate.swapped(), left))]
                {
                    let known = facts.entry(subject).or_default();
                    known.extend(
                        (known.len() < FACT_LIMIT && function.constant_bits(subject).is_none()).then_some(fact),
                    );
                }
            }
        }
        Self { function, dominators, facts }
    }

    /// For an integer of 8 to 64 bits. In a block that cannot run, it may be empty.
    pub fn of(&self, value: Value, block: Block) -> Option<Interval> {
        let ty = self.function[value].ty;
        (ty.is_integer() && (8..=64).contains(&ty.bits())).then(|| self.find(value, block, DEPTH_LIMIT))
    }

    fn find(&self, value: Value, block: Block, depth: u32) -> Interval {
        let (function, ty) = (self.function, self.function[value].ty);
        let any = Interval::any(ty.bits());
        if let Some(bits) = function.constant_bits(value) {
            return any.within(false, (bits as i128, bits as i128)).within(true, (ty.signed(bits), ty.signed(bits)));
        }
        if depth == 0 {
            return any;
        }
        self.by_branches(self.by_definition(value, block, depth - 1).unwrap_or(any), value, block, depth - 1)
    }

    fn by_branches(&self, known: Interval, value: Value, block: Block, depth: u32) -> Interval {
        let facts =
            self.facts.get(&value).into_iter().flatten().filter(|fact| self.dominators.dominates(fact.0, block));
        facts.fold(known, |known, &(from, predicate, other)| {
            known.given(predicate, self.find(other, from, depth.min(1)))
        })
    }

    fn by_definition(&self, value: Value, block: Block, depth: u32) -> Option<Interval> {
        let (function, instruction) = (self.function, &self.function[value]);
        let any = Interval::any(instruction.ty.bits());
        let operand = |index: usize| {
            let operand = function.operand(value, index);
            (function[operand].ty.bits() <= 64).then(|| self.find(operand, block, depth))
        };
        let constant =
            || function.signed_constant(function.operand(value, 1)).map(i128::from).filter(|&number| number > 0);
        let count = || constant().filter(|&count| count < any.bits.into());
        let fitting = |own: Interval, (is_signed, bounds): (bool, Bounds)| {
            let possible = all_numbers(any.bits, is_signed);
            if possible.0 <= bounds.0 && bounds.1 <= possible.1 { own.within(is_signed, bounds) } else { own }
        };
        let map = |is_signed: bool, change: &dyn Fn(i128) -> i128| {
            operand(0)
                .map(|own| own.view(is_signed))
                .map(|(lowest, highest)| fitting(any, (is_signed, (change(lowest), change(highest)))))
        };
        match instruction.op {
            Op::Cast(op @ (CastOp::ZeroExtend | CastOp::SignExtend)) => map(op == CastOp::SignExtend, &|number| number),
            Op::Cast(CastOp::Truncate) => {
                operand(0).map(|wide| [false, true].map(|sign| (sign, wide.view(sign))).into_iter().fold(any, fitting))
            }
            Op::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply)) => {
                let (left, right) = (operand(0)?, operand(1)?);
                Some(
                    [false, true]
                        .into_iter()
                        .filter_map(|sign| Some((sign, left.exact_result(op, right, sign)?)))
                        .fold(any, fitting),
                )
            }
            Op::Binary(BinaryOp::And) => {
                Some(any.within(false, (0, operand(0)?.view(false).1.min(operand(1)?.view(false).1))))
            }
            Op::Binary(BinaryOp::ShiftLeft) => count().and_then(|count| map(false, &|number| number << count)),
            Op::Binary(op @ (BinaryOp::LogicalShiftRight | BinaryOp::ArithmeticShiftRight)) => {
                count().and_then(|count| map(op == BinaryOp::ArithmeticShiftRight, &|number| number >> count))
            }
            Op::Binary(op @ (BinaryOp::UnsignedDivide | BinaryOp::SignedDivide)) => {
                constant().and_then(|divisor| map(op == BinaryOp::SignedDivide, &|number| number / divisor))
            }
            Op::Binary(BinaryOp::UnsignedRemainder) => Some(any.within(false, (0, constant()? - 1))),
            Op::Binary(BinaryOp::SignedRemainder) => Some(
                any.within(true, (if operand(0)?.view(true).0 < 0 { 1 - constant()? } else { 0 }, constant()? - 1)),
            ),
            Op::Phi => self.of_counter(value, depth),
            _ => None,
        }
    }

    /// A counter whose step cannot overflow stays on one side of its start.
    fn of_counter(&self, phi: Value, depth: u32) -> Option<Interval> {
        let (function, any) = (self.function, Interval::any(self.function[phi].ty.bits()));
        let is_step = |&index: &usize| {
            let next = function.operand(phi, index);
            matches!(function[next].op, Op::Binary(BinaryOp::Add | BinaryOp::Subtract))
                && function.operand(next, 0) == phi
        };
        let back = (0..2).filter(|_| function[phi].operands.len() == 2).find(is_step)?;
        let (next, entering) = (function.operand(phi, back), function[function[phi].block].predecessors[1 - back]);
        let (Op::Binary(op), step) = (function[next].op, function.operand(next, 1)) else { return None };
        let goes_up = (function.signed_constant(step)? > 0) == (op == BinaryOp::Add);
        let (start, step) = (self.find(function.operand(phi, 1 - back), entering, depth), self.find(step, entering, 0));
        let before_step = self.by_branches(any, phi, function[next].block, depth);
        let keeps_direction = |&is_signed: &bool| {
            (is_signed || step.view(true).0 > 0) && before_step.exact_result(op, step, is_signed).is_some()
        };
        Some([false, true].into_iter().filter(keeps_direction).fold(any, |known, is_signed| {
            let (lowest, highest) = start.view(is_signed);
            known.within(is_signed, if goes_up { (lowest, i128::MAX) } else { (i128::MIN, highest) })
        }))
    }
}
