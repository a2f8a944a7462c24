//! The bytes that an access touches as a loop goes round.

use crate::analysis::{Aliases, Assumptions, Induction, Place, Sum};
use sancc_ir::{AliasTag, Function, Value};

/// Farther than any two rounds' accesses can usefully be apart, and small enough for products not to overflow.
const LARGEST_STEP: i64 = 1 << 24;

#[derive(Clone)]
pub struct Stream {
    pub start: Sum,
    pub step: i64,
    pub size: i64,
    pub assumptions: Assumptions,
    pub object: Value,
    pub tag: AliasTag,
}

impl Stream {
    /// For a load, a store or a check whose address moves by a constant, or not at all.
    pub fn of(function: &Function, access: Value, induction: &mut Induction) -> Option<Self> {
        let Place { size, object, tag, .. } = Place::of(function, access)?;
        let address = induction.recurrence(function, function.operand(access, 0))?;
        let (start, step) = (address.start().clone(), address.constant_step()?);
        let is_moderate =
            [step, size, start.constant >> 16].iter().all(|each| each.unsigned_abs() <= LARGEST_STEP as u64);
        is_moderate.then_some(Self { start, step, size, assumptions: address.assumptions, object, tag })
    }

    /// Whether the two may meet in any rounds.
    pub fn may_meet(&self, other: &Self, function: &Function, aliases: &Aliases) -> bool {
        self.tag.may_alias(other.tag) && !aliases.are_distinct(function, self.object, other.object)
    }

    /// How far the other starts after this one, if the two keep a known distance.
    pub fn distance_to(&self, other: &Self) -> Option<i64> {
        (self.step == other.step && self.start.terms == other.start.terms)
            .then(|| other.start.constant - self.start.constant)
    }

    /// Whether it touches, in each round, all that the other does.
    pub fn covers(&self, other: &Self) -> bool {
        self.distance_to(other).is_some_and(|distance| distance >= 0 && distance + other.size <= self.size)
    }

    /// Takes in another that is at most `gap` bytes away in each round, and says whether it did.
    pub fn absorb(&mut self, other: &Self, gap: i64) -> bool {
        let near =
            self.distance_to(other).filter(|&distance| distance <= self.size + gap && -distance <= other.size + gap);
        if let Some(distance) = near {
            self.size = self.size.max(distance + other.size) - distance.min(0);
            self.start = self.start.offset(distance.min(0));
            self.assumptions |= other.assumptions;
        }
        near.is_some()
    }

    /// The lowest address, and the count of bytes from there, over the rounds up to this one.
    pub fn extent(&self, last: &Sum) -> (Sum, Sum) {
        (self.start.plus(&last.scaled(self.step.min(0))), last.scaled(self.step.abs()).offset(self.size))
    }
}
