//! Whether accesses may be made for several rounds at once.
//!
//! The vector loop makes each access for all its lanes before the next. So a later access of one round comes after an
//! earlier access of the following rounds, and the two must not meet.

use super::Attempt;
use crate::analysis::{Aliases, Sum};
use crate::loops::{Guard, Stream};
use sancc_ir::{Function, Predicate};

const MOST_TESTS: usize = 12;
/// A load of what a recent store wrote in another grouping waits until that has reached the cache.
const STALLING_BYTES: i64 = 128;

pub struct Dependences {
    pub most_lanes: u32,
    /// The earlier and the later of pairs that keep a distance which is not known.
    in_step: Vec<(Stream, Stream)>,
    /// Pairs whose whole extents must be apart.
    apart: Vec<(Stream, Stream)>,
}

/// The distances, from the earlier access to the later, at which they meet in the wrong order.
fn forbidden(earlier: &Stream, later: &Stream, rounds: [i64; 2]) -> (i64, i64) {
    let moved = rounds.map(|round| round * earlier.step);
    (moved[0].min(moved[1]) - later.size + 1, moved[0].max(moved[1]) + earlier.size - 1)
}

impl Dependences {
    /// The accesses are in the order in which they will be made, each with whether it writes.
    pub fn new(
        function: &Function,
        aliases: &Aliases,
        accesses: &[(Stream, bool)],
        is_independent: bool,
    ) -> Attempt<Self> {
        let mut found = Self { most_lanes: 64, in_step: Vec::new(), apart: Vec::new() };
        for (index, (later, later_writes)) in accesses.iter().enumerate() {
            for (earlier, earlier_writes) in &accesses[..index] {
                if !(*earlier_writes || *later_writes) || !earlier.may_meet(later, function, aliases) {
                    continue;
                }
                match earlier.distance_to(later) {
                    Some(distance) => {
                        found.limit_by_distance(earlier, later, distance, *earlier_writes != *later_writes)?
                    }
                    None if is_independent => {}
                    None if earlier.step == later.step && earlier.step != 0 => {
                        add_pair(&mut found.in_step, earlier, later)
                    }
                    None if earlier.start == later.start => return Err("a round may use what an earlier one stores"),
                    None if earlier.start <= later.start => add_pair(&mut found.apart, earlier, later),
                    None => add_pair(&mut found.apart, later, earlier),
                }
            }
        }
        if found.test_count() > MOST_TESTS { Err("too many of its arrays may overlap") } else { Ok(found) }
    }

    fn limit_by_distance(&mut self, earlier: &Stream, later: &Stream, distance: i64, has_load: bool) -> Attempt<()> {
        let meets = |&round: &i64| {
            let (lowest, highest) = forbidden(earlier, later, [round; 2]);
            (lowest..=highest).contains(&distance)
        };
        if let Some(nearest) = (1..64).find(meets) {
            let is_recent = has_load && distance.abs() < STALLING_BYTES;
            self.most_lanes =
                self.most_lanes.min(1 << if is_recent { nearest.trailing_zeros() } else { nearest.ilog2() });
        }
        if self.most_lanes < 2 { Err("a round uses what an earlier one stores") } else { Ok(()) }
    }

    pub fn test_count(&self) -> usize {
        self.in_step.len() + self.apart.len()
    }

    pub fn require(&self, guard: &mut Guard, lanes: u32) {
        for (earlier, later) in &self.in_step {
            let (lowest, highest) = forbidden(earlier, later, [1, i64::from(lanes) - 1]);
            let distance = later.start.minus(&earlier.start).offset(-lowest);
            guard.require_that(Predicate::UnsignedGreater, &distance, &Sum::number(64, highest - lowest));
        }
        self.apart.iter().for_each(|(first, second)| guard.require_apart(first, second));
    }
}

/// One test serves the pairs that differ only by constants.
fn add_pair(pairs: &mut Vec<(Stream, Stream)>, first: &Stream, second: &Stream) {
    const NEAR: i64 = 256;
    for pair in pairs.iter_mut() {
        let mut wider = pair.clone();
        if wider.0.absorb(first, NEAR) && wider.1.absorb(second, NEAR) {
            return *pair = wider;
        }
    }
    pairs.push((first.clone(), second.clone()));
}
