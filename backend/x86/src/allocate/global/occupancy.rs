//! Which registers are taken at each position, and by whom.

use super::*;

/// The positions are summarized in chunks of this many.
const CHUNK: usize = 32;

pub(super) struct Occupancy {
    /// What fixed operands and clobbers take.
    reserved: Vec<Mask>,
    /// That, and what pieces take.
    taken: Vec<Mask>,
    summary: Vec<Mask>,
    /// For each chunk, the newest of the tenancies that reach into it. Those of evicted pieces stay listed.
    newest: Vec<u32>,
    tenancies: Vec<Tenancy>,
}

#[derive(Clone, Copy)]
pub(super) struct Tenancy {
    pub piece: u32,
    pub register: PReg,
    start: Position,
    end: Position,
    next: u32,
}

fn union(masks: &[Mask]) -> Mask {
    masks.iter().fold(0, |all, each| all | each)
}

fn chunks(range: &Range) -> std::ops::Range<usize> {
    range.start as usize / CHUNK..(range.end as usize).div_ceil(CHUNK)
}

impl Occupancy {
    pub fn new(positions: usize) -> Self {
        let count = positions / CHUNK + 1;
        let (reserved, taken) = (vec![0; count * CHUNK], vec![0; count * CHUNK]);
        Self { reserved, taken, summary: vec![0; count], newest: vec![NONE; count], tenancies: Vec::new() }
    }

    #[inline]
    pub fn reserve(&mut self, at: Position, registers: Mask) {
        self.reserved[at as usize] |= registers;
        self.taken[at as usize] |= registers;
        self.summary[at as usize / CHUNK] |= registers;
    }

    #[inline]
    pub fn taken_in(&self, start: Position, end: Position) -> Mask {
        let (start, end) = (start as usize, end as usize);
        let (first, last) = (start.div_ceil(CHUNK), end / CHUNK);
        if first >= last {
            return union(&self.taken[start..end]);
        }
        union(&self.taken[start..first * CHUNK])
            | union(&self.summary[first..last])
            | union(&self.taken[last * CHUNK..end])
    }

    pub fn reserved_in(&self, range: &Range) -> Mask {
        union(&self.reserved[range.start as usize..range.end as usize])
    }

    /// Whether all of `wanted` are taken at some one position.
    pub fn is_ever_full(&self, start: Position, end: Position, wanted: Mask) -> bool {
        self.taken[start as usize..end as usize].iter().any(|taken| taken & wanted == wanted)
    }

    pub fn is_ever_reserved(&self, start: Position, end: Position, wanted: Mask) -> bool {
        self.reserved[start as usize..end as usize].iter().any(|reserved| reserved & wanted == wanted)
    }

    pub fn take(&mut self, range: &Range, register: PReg, piece: u32) {
        let bit = mask(register);
        self.taken[range.start as usize..range.end as usize].iter_mut().for_each(|taken| *taken |= bit);
        for chunk in chunks(range) {
            self.summary[chunk] |= bit;
            self.tenancies.push(Tenancy {
                piece,
                register,
                start: range.start,
                end: range.end,
                next: self.newest[chunk],
            });
            self.newest[chunk] = self.tenancies.len() as u32 - 1;
        }
    }

    pub fn release(&mut self, range: &Range, register: PReg) {
        let span = range.start as usize..range.end as usize;
        for (taken, reserved) in self.taken[span.clone()].iter_mut().zip(&self.reserved[span]) {
            *taken = *taken & !mask(register) | reserved;
        }
        for chunk in chunks(range) {
            self.summary[chunk] = union(&self.taken[chunk * CHUNK..][..CHUNK]);
        }
    }

    /// The tenancies that overlap a range, some of them more than once.
    pub fn tenants(&self, range: &Range) -> impl Iterator<Item = &Tenancy> {
        let listed = chunks(range).flat_map(|chunk| {
            std::iter::successors(self.tenancies.get(self.newest[chunk] as usize), |each| {
                self.tenancies.get(each.next as usize)
            })
        });
        listed.filter(|each| each.start < range.end && range.start < each.end)
    }
}
