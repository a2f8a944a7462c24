//! Induction: the value of an integer or a pointer in each round of a loop, and how many rounds there are.
//!
//! A value is a polynomial in the round's number, whose coefficients the loop does not change. Arithmetic wraps, so
//! that holds whatever overflows. Only an extension needs its operand not to wrap. Where neither a flag nor the loop's
//! own test shows that, it becomes an assumption, which a client must refuse or test as the program runs.

mod expand;
mod rounds;
mod shape;
mod sum;

pub use expand::Expander;
pub use rounds::Rounds;
pub use shape::{SimpleLoop, values_leaving_loops};
pub use sum::{Sum, Term};

use super::{Place, is_speculatable};
use rustc_hash::FxHashMap;
use sancc_ir::{BinaryOp, CastOp, Flags, Function, Op, Predicate, Type, Value};
use smallvec::{SmallVec, smallvec};

const DEPTH_LIMIT: u32 = 24;
const LONGEST_CHAIN: u32 = 6;
const HIGHEST_DEGREE: usize = 3;
const LARGEST_SUM: usize = 24;

#[derive(Clone, PartialEq, Eq)]
pub enum Assumption {
    /// `start + step * round` stays within the numbers that its width can hold.
    NoWrap {
        start: Sum,
        step: i64,
        is_signed: bool,
    },
    Holds(Predicate, Sum, Sum),
    Divides(u64, Sum),
}

/// A bit for each of `Induction::assumptions`.
pub type Assumptions = u32;

#[derive(Clone)]
pub struct Recurrence {
    /// In round N, the value is the sum of each times "N choose its index".
    pub coefficients: SmallVec<[Sum; 2]>,
    pub assumptions: Assumptions,
}

impl Recurrence {
    fn fixed(sum: Sum) -> Self {
        Self { coefficients: smallvec![sum], assumptions: 0 }
    }

    pub fn start(&self) -> &Sum {
        &self.coefficients[0]
    }

    pub fn is_fixed(&self) -> bool {
        self.coefficients.len() == 1
    }

    /// What each round adds, if that is always the same.
    pub fn step(&self) -> Option<Sum> {
        match &self.coefficients[..] {
            [start] => Some(Sum::number(start.bits, 0)),
            [_, step] => Some(step.clone()),
            _ => None,
        }
    }

    pub fn constant_step(&self) -> Option<i64> {
        self.step()?.as_constant()
    }

    fn map(&self, change: impl Fn(&Sum) -> Sum) -> Self {
        Self { coefficients: self.coefficients.iter().map(change).collect(), assumptions: self.assumptions }
    }

    fn plus(&self, other: &Self) -> Self {
        let (long, short) =
            if self.coefficients.len() < other.coefficients.len() { (other, self) } else { (self, other) };
        let mut sum = Self { assumptions: self.assumptions | other.assumptions, ..long.clone() };
        sum.coefficients.iter_mut().zip(&short.coefficients).for_each(|(own, added)| *own = own.plus(added));
        sum
    }

    fn times(&self, other: &Self) -> Option<Self> {
        let coefficients = match (&self.coefficients[..], &other.coefficients[..]) {
            ([factor], all) | (all, [factor]) => all.iter().map(|each| each.times(factor)).collect(),
            ([first, first_step], [second, second_step]) => {
                let steps = first_step.times(second_step);
                let linear = first.times(second_step).plus(&second.times(first_step)).plus(&steps);
                smallvec![first.times(second), linear, steps.scaled(2)]
            }
            _ => return None,
        };
        Some(Self { coefficients, assumptions: self.assumptions | other.assumptions })
    }

    /// Drops the zeros at its end, and gives up on one that has grown too large.
    fn tidied(mut self) -> Option<Self> {
        while self.coefficients.len() > 1 && self.coefficients[self.coefficients.len() - 1].as_constant() == Some(0) {
            self.coefficients.pop();
        }
        let is_small = self.coefficients.len() <= HIGHEST_DEGREE + 1
            && self.coefficients.iter().all(|each| each.size() <= LARGEST_SUM);
        is_small.then_some(self)
    }
}

/// A value as it is, or extended to 64 bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum View {
    Plain,
    Extended { is_signed: bool },
}

impl View {
    /// Whether an operation with these flags gives the same on its operands' views as its own view is.
    fn passes_through(self, flags: Flags) -> bool {
        match self {
            Self::Plain => true,
            Self::Extended { is_signed: true } => flags.contains(Flags::NO_SIGNED_WRAP),
            Self::Extended { is_signed: false } => flags.contains(Flags::NO_UNSIGNED_WRAP),
        }
    }
}

/// The instructions from a phi's next value back to the phi, each with the index of the operand that leads on.
type Chain = SmallVec<[(Value, usize); 2]>;

pub struct Induction {
    pub shape: SimpleLoop,
    /// The loads that are taken to give the same in every round. A client must show that they do.
    pub fixed_loads: Vec<Value>,
    pub assumptions: Vec<Assumption>,
    /// What the loop's own test shows.
    proved: Vec<Assumption>,
    known: FxHashMap<(Value, View), Option<Recurrence>>,
    fixed: FxHashMap<Value, bool>,
    depth: u32,
}

fn width_of(ty: Type) -> Option<u32> {
    (ty == Type::Pointer || (ty.is_integer() && (8..=64).contains(&ty.bits()))).then(|| ty.bits())
}

impl Induction {
    pub fn new(shape: SimpleLoop) -> Self {
        let (known, fixed) = Default::default();
        Self { shape, fixed_loads: Vec::new(), assumptions: Vec::new(), proved: Vec::new(), known, fixed, depth: 0 }
    }

    /// Takes as fixed each load that every round makes from one address, unless it is plainly stored to as well.
    /// The first round must be sure to reach the latch, or to end the program.
    pub fn assuming_fixed_loads(shape: SimpleLoop, function: &Function) -> Self {
        let mut induction = Self::new(shape.clone());
        let (mut has_stored, mut late) = (false, Vec::new());
        let stores = shape.instructions(function).filter(|&value| matches!(function[value].op, Op::Store(_)));
        let written: Vec<Place> = stores.filter_map(|store| Place::of(function, store)).collect();
        let is_written = |load: Value| {
            Place::of(function, load).is_some_and(|place| written.iter().any(|each| each.overlaps(&place)))
        };
        for value in shape.instructions(function) {
            has_stored |= matches!(function[value].op, Op::Store(_));
            let is_load = matches!(function[value].op, Op::Load(_)) && function[value].is_plain_access();
            // Before the loop, a load that follows a store may give what the program never sees: no address to load from.
            if is_load
                && shape.runs_every_round(function[value].block)
                && induction.is_fixed(function, function.operand(value, 0))
                && !is_written(value)
            {
                if has_stored { late.push(value) } else { induction.fix_load(value) }
            }
        }
        induction.fixed.retain(|_, is_fixed| *is_fixed);
        late.into_iter().for_each(|load| induction.fix_load(load));
        induction
    }

    fn fix_load(&mut self, load: Value) {
        self.fixed_loads.push(load);
        self.fixed.insert(load, true);
    }

    /// Whether the value is the same in every round, and can be computed before the loop.
    pub fn is_fixed(&mut self, function: &Function, value: Value) -> bool {
        if !self.shape.defines(function, value) {
            return true;
        }
        if let Some(&known) = self.fixed.get(&value) {
            return known;
        }
        self.depth += 1;
        let is_fixed = self.depth < DEPTH_LIMIT
            && is_speculatable(function, value)
            && (0..function[value].operands.len()).all(|index| self.is_fixed(function, function.operand(value, index)));
        self.depth -= 1;
        self.fixed.insert(value, is_fixed);
        is_fixed
    }

    /// Call `rounds` first, since what that proves spares assumptions here.
    pub fn recurrence(&mut self, function: &Function, value: Value) -> Option<Recurrence> {
        self.evaluate(function, value, View::Plain)
    }

    /// That of the value extended to 64 bits.
    pub fn extended_recurrence(&mut self, function: &Function, value: Value, is_signed: bool) -> Option<Recurrence> {
        self.evaluate(function, value, View::Extended { is_signed })
    }

    fn evaluate(&mut self, function: &Function, value: Value, view: View) -> Option<Recurrence> {
        let view = if width_of(function[value].ty)? == 64 { View::Plain } else { view };
        if let Some(known) = self.known.get(&(value, view)) {
            return known.clone();
        }
        if self.depth >= DEPTH_LIMIT {
            return None;
        }
        // Whatever comes back to this value is no polynomial.
        self.known.insert((value, view), None);
        self.depth += 1;
        let found = self.through_operands(function, value, view).and_then(Recurrence::tidied).or_else(|| match view {
            View::Plain if self.is_fixed(function, value) => {
                let bits = function[value].ty.bits();
                let number = function.signed_constant(value).filter(|_| function[value].ty != Type::Pointer);
                Some(Recurrence::fixed(number.map_or(Sum::of(bits, Term::Value(value)), |it| Sum::number(bits, it))))
            }
            View::Plain => None,
            View::Extended { is_signed } => {
                let narrow = self.evaluate(function, value, View::Plain)?;
                self.extend(narrow, is_signed)
            }
        });
        self.depth -= 1;
        self.known.insert((value, view), found.clone());
        found
    }

    fn through_operands(&mut self, function: &Function, value: Value, view: View) -> Option<Recurrence> {
        let instruction = &function[value];
        let (bits, is_inside) = (instruction.ty.bits(), self.shape.defines(function, value));
        let constant = || function.signed_constant(function.operand(value, 1));
        if !is_inside {
            // What is made before the loop is taken apart only as far as costs nothing to make again.
            let around = self.shape.loops.of(instruction.block);
            let is_cheap = match instruction.op {
                Op::PointerAdd | Op::Binary(BinaryOp::Add) => constant().is_some(),
                op => matches!(op, Op::Cast(CastOp::SignExtend | CastOp::ZeroExtend)),
            };
            if !is_cheap || (around.is_some() && !self.shape.loops.contains(around, self.shape.header)) {
                return None;
            }
        }
        if instruction.op == Op::Phi && instruction.block == self.shape.header {
            return self.of_phi(function, value, view);
        }
        let mut operand = |index: usize, view: View| self.evaluate(function, function.operand(value, index), view);
        let passes = view.passes_through(instruction.flags);
        match instruction.op {
            Op::PointerAdd | Op::Binary(BinaryOp::Add) if passes => Some(operand(0, view)?.plus(&operand(1, view)?)),
            Op::Binary(BinaryOp::Subtract) if passes => {
                Some(operand(0, view)?.plus(&operand(1, view)?.map(|each| each.scaled(-1))))
            }
            Op::Binary(BinaryOp::Multiply) if passes => operand(0, view)?.times(&operand(1, view)?),
            Op::Binary(BinaryOp::ShiftLeft) if passes => {
                let count = constant().filter(|&count| (0..i64::from(bits) - 1).contains(&count))?;
                Some(operand(0, view)?.map(|each| each.scaled(1 << count)))
            }
            Op::Cast(CastOp::Truncate) if view == View::Plain => {
                Some(operand(0, view)?.map(|each| each.truncated(bits)))
            }
            Op::Cast(op @ (CastOp::SignExtend | CastOp::ZeroExtend)) => {
                let is_signed = op == CastOp::SignExtend;
                let wide = operand(0, View::Extended { is_signed })?;
                match view {
                    View::Plain => Some(wide.map(|each| each.truncated(bits))),
                    View::Extended { is_signed: false } if is_signed => None,
                    View::Extended { .. } => Some(wide),
                }
            }
            // This is what becomes of an extension of a truncation.
            Op::Binary(BinaryOp::And) if view == View::Plain => {
                let mask = constant()?;
                let kept = [8, 16, 32].into_iter().find(|&kept| mask == (1 << kept) - 1)?;
                let narrow = operand(0, view)?.map(|each| each.truncated(kept)).tidied()?;
                Some(self.extend(narrow, false)?.map(|each| each.truncated(bits)))
            }
            _ => None,
        }
    }

    fn of_phi(&mut self, function: &Function, phi: Value, view: View) -> Option<Recurrence> {
        let mut step =
            Recurrence::fixed(Sum::number(if view == View::Plain { function[phi].ty.bits() } else { 64 }, 0));
        for (link, leading) in self.chain_of(function, phi)? {
            if !view.passes_through(function[link].flags) {
                return None;
            }
            let sign = if function[link].op == Op::Binary(BinaryOp::Subtract) { -1 } else { 1 };
            step = step
                .plus(&self.evaluate(function, function.operand(link, 1 - leading), view)?.map(|it| it.scaled(sign)));
        }
        let start = self.evaluate(function, self.shape.start_of(function, phi), view)?;
        step.coefficients.insert(0, start.start().clone());
        Some(step)
    }

    fn chain_of(&self, function: &Function, phi: Value) -> Option<Chain> {
        self.chain_from(function, self.shape.next_of(function, phi), phi, LONGEST_CHAIN)
    }

    fn chain_from(&self, function: &Function, value: Value, phi: Value, length: u32) -> Option<Chain> {
        let ways = match function[value].op {
            _ if value == phi => return Some(Chain::new()),
            _ if length == 0 || !self.shape.defines(function, value) => 0,
            Op::Binary(BinaryOp::Add) => 2,
            Op::Binary(BinaryOp::Subtract) | Op::PointerAdd => 1,
            _ => 0,
        };
        (0..ways).find_map(|index| {
            let mut chain = self.chain_from(function, function.operand(value, index), phi, length - 1)?;
            chain.push((value, index));
            Some(chain)
        })
    }

    fn extend(&mut self, narrow: Recurrence, is_signed: bool) -> Option<Recurrence> {
        let (start, step) = (narrow.start().clone(), narrow.constant_step()?);
        let mut wide = Recurrence { coefficients: smallvec![start.extended(is_signed)], ..narrow };
        if step != 0 {
            wide.coefficients.push(Sum::number(64, step));
            wide.assumptions |= self.assume(Assumption::NoWrap { start, step, is_signed })?;
        }
        Some(wide)
    }

    pub fn assumed(&self, chosen: Assumptions) -> impl Iterator<Item = &Assumption> {
        let numbered = self.assumptions.iter().zip(0..Assumptions::BITS);
        numbered.filter(move |entry| chosen >> entry.1 & 1 == 1).map(|entry| entry.0)
    }

    fn assume(&mut self, assumption: Assumption) -> Option<Assumptions> {
        if self.proved.contains(&assumption) {
            return Some(0);
        }
        let index = self.assumptions.iter().position(|known| *known == assumption).unwrap_or_else(|| {
            self.assumptions.push(assumption);
            self.assumptions.len() - 1
        });
        Assumptions::checked_shl(1, index as u32)
    }
}
