//! Facts about what places hold. Nearly every instruction goes through all that are known, so each is one number.

use crate::machine::{Mask, bit, from_bit};
use regalloc2::{Allocation, PReg};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(PReg),
    Spill(u32),
    /// Among the arguments on the stack.
    Incoming(i32),
    /// At this offset in the slot where a report saves registers.
    Saved(u32),
    /// It needs none.
    Anywhere,
    /// Wherever this virtual register will be made.
    Awaited(u32),
}

impl From<Allocation> for Place {
    fn from(allocation: Allocation) -> Self {
        allocation.as_reg().map_or(Self::Spill(allocation.index() as u32), Self::Register)
    }
}

/// A place, and what it holds: a meaning, or from their count on, a virtual register. They are ordered by that first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact(u64);

/// The low bits of a fact: the kind of place, and then 32 for which one.
const PLACE_BITS: u32 = 35;
const PLACE: u64 = (1 << PLACE_BITS) - 1;

impl Fact {
    #[inline]
    pub fn new(holder: u32, place: Place) -> Self {
        debug_assert!(holder < 1 << (u64::BITS - PLACE_BITS));
        let (kind, number) = match place {
            Place::Register(register) => (0, bit(register) as u32),
            Place::Spill(slot) => (1, slot),
            Place::Incoming(offset) => (2, offset as u32),
            Place::Saved(offset) => (3, offset),
            Place::Anywhere => (4, 0),
            Place::Awaited(value) => (5, value),
        };
        Self(u64::from(holder) << PLACE_BITS | kind << u32::BITS | u64::from(number))
    }

    #[inline]
    pub fn holder(self) -> u32 {
        (self.0 >> PLACE_BITS) as u32
    }

    #[inline]
    pub fn place(self) -> Place {
        let number = self.0 as u32;
        match (self.0 & PLACE) >> u32::BITS {
            0 => Place::Register(from_bit(number as usize)),
            1 => Place::Spill(number),
            2 => Place::Incoming(number as i32),
            3 => Place::Saved(number),
            4 => Place::Anywhere,
            _ => Place::Awaited(number),
        }
    }

    #[inline]
    pub fn is_at(self, place: Place) -> bool {
        self.0 & PLACE == Self::new(0, place).0
    }

    #[inline]
    pub fn is_in(self, registers: Mask) -> bool {
        // No register has the last bit, which stands for all other places.
        (registers << 1 >> 1) >> (self.0 & PLACE).min(Mask::BITS as u64 - 1) & 1 != 0
    }

    #[inline]
    pub fn is_awaited(self) -> bool {
        self.0 & PLACE >= Self::new(0, Place::Awaited(0)).0
    }

    /// That another is in the same place.
    #[inline]
    pub fn about(self, holder: u32) -> Self {
        Self(u64::from(holder) << PLACE_BITS | self.0 & PLACE)
    }

    #[inline]
    pub fn moved_to(self, place: Place) -> Self {
        Self::new(self.holder(), place)
    }
}

/// As `Vec::retain`, but without a branch, since which facts go cannot be predicted.
#[inline]
pub fn remove_if(facts: &mut Vec<Fact>, mut is_lost: impl FnMut(Fact) -> bool) {
    let mut kept = 0;
    for index in 0..facts.len() {
        let fact = facts[index];
        facts[kept] = fact;
        kept += usize::from(!is_lost(fact));
    }
    facts.truncate(kept);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::{REGISTER_COUNT, mask};

    #[test]
    fn a_fact_gives_back_its_holder_and_is_at_no_other_place() {
        let mut places = Vec::from_iter((0..REGISTER_COUNT).map(|bit| Place::Register(from_bit(bit))));
        for number in [0, 1, 63, 64, u32::MAX] {
            places.extend([Place::Spill, Place::Saved, Place::Awaited].map(|kind| kind(number)));
            places.push(Place::Incoming(number as i32));
        }
        places.push(Place::Anywhere);
        for (&place, holder) in places.iter().flat_map(|place| [0, 7, (1 << 29) - 1].map(|holder| (place, holder))) {
            let fact = Fact::new(holder, place);
            assert_eq!((fact.holder(), fact.place()), (holder, place));
            assert_eq!(fact.about(3), Fact::new(3, place));
            assert_eq!(fact.is_awaited(), matches!(place, Place::Awaited(_)));
            assert_eq!(fact.is_in(Mask::MAX), matches!(place, Place::Register(_)));
            for &other in &places {
                assert_eq!(fact.is_at(other), other == place);
                if let Place::Register(register) = other {
                    assert_eq!(fact.is_in(mask(register)), other == place);
                }
            }
        }
    }
}
