//! Orders moves that happen at once.

use super::*;
use regalloc2::{Allocation, Edit, SpillSlot};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Move {
    pub from: Allocation,
    pub to: Allocation,
    pub class: RegClass,
}

pub(super) struct Sequencer {
    pub slot_count: usize,
    /// The slots that the widest value takes.
    spare_size: usize,
    /// One slot to break a cycle through, and one for a register that is borrowed.
    spares: [Option<Allocation>; 2],
    moves: Vec<Move>,
    /// For each move, how many that are not yet made read its destination.
    readers: Vec<u32>,
    ready: Vec<usize>,
}

impl Sequencer {
    pub fn new(slot_count: usize, spare_size: usize) -> Self {
        Self { slot_count, spare_size, spares: [None; 2], moves: Vec::new(), readers: Vec::new(), ready: Vec::new() }
    }

    fn spare(&mut self, which: usize) -> Allocation {
        *self.spares[which].get_or_insert_with(|| {
            self.slot_count = self.slot_count.next_multiple_of(self.spare_size) + self.spare_size;
            Allocation::stack(SpillSlot::new(self.slot_count - self.spare_size))
        })
    }

    /// Of moves to one place, the first counts. `free` are registers that hold nothing, unless the moves mention them.
    pub fn sequence(&mut self, given: impl Iterator<Item = Move>, mut free: Mask, emit: &mut impl FnMut(Edit)) {
        let mut moves = std::mem::take(&mut self.moves);
        moves.clear();
        for each in given {
            free &= ![each.from, each.to]
                .iter()
                .filter_map(|place| place.as_reg())
                .fold(0, |all, register| all | mask(register));
            moves.push(each);
        }
        moves.sort_by_key(|each| each.to);
        moves.dedup_by_key(|each| each.to);
        moves.retain(|each| each.from != each.to);
        let writer_of = |moves: &[Move], place: Allocation| moves.binary_search_by_key(&place, |each| each.to).ok();
        self.readers.clear();
        self.readers.resize(moves.len(), 0);
        moves.iter().filter_map(|each| writer_of(&moves, each.from)).for_each(|writer| self.readers[writer] += 1);
        self.ready.extend((0..moves.len()).rev().filter(|&index| self.readers[index] == 0));
        while let Some(index) = self.ready.pop() {
            self.make(moves[index], free, emit);
            if let Some(writer) = writer_of(&moves, moves[index].from) {
                self.readers[writer] -= 1;
                self.ready.extend((self.readers[writer] == 0).then_some(writer));
            }
        }
        // What is left is cycles. One value of each is set aside, and the others follow it round.
        for first in 0..moves.len() {
            if self.readers[first] == 0 {
                continue;
            }
            let Move { to: start, class, .. } = moves[first];
            let register = members(free & class_mask(class)).next();
            let (aside, free) =
                (register.map_or_else(|| self.spare(0), Allocation::reg), free & !register.map_or(0, mask));
            self.make(Move { from: start, to: aside, class }, free, emit);
            let mut next = Some(first);
            while let Some(index) = next {
                let each = moves[index];
                self.readers[index] = 0;
                self.make(Move { from: if each.from == start { aside } else { each.from }, ..each }, free, emit);
                next = writer_of(&moves, each.from).filter(|&writer| writer != first);
            }
        }
        self.moves = moves;
    }

    fn make(&mut self, Move { from, to, class }: Move, free: Mask, emit: &mut impl FnMut(Edit)) {
        if from.is_reg() || to.is_reg() {
            return emit(Edit::Move { from, to });
        }
        let carrier = members(free & class_mask(class)).next();
        let saved = carrier.is_none().then(|| self.spare(1));
        let carrier = Allocation::reg(carrier.unwrap_or(if class == RegClass::Int { RAX } else { vector(0) }));
        let steps = [
            saved.map(|slot| (carrier, slot)),
            Some((from, carrier)),
            Some((carrier, to)),
            saved.map(|slot| (slot, carrier)),
        ];
        steps.into_iter().flatten().for_each(|(from, to)| emit(Edit::Move { from, to }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;

    #[test]
    fn every_assignment_among_five_places_is_carried_out() {
        let slot = |number| Allocation::stack(SpillSlot::new(number));
        let places = [Allocation::reg(RAX), Allocation::reg(RDX), slot(0), slot(1), slot(2)];
        for free in [0, mask(RSI), mask(RSI) | mask(RDI)] {
            for choice in 0..5usize.pow(5) {
                let source = |index: usize| places[choice / 5usize.pow(index as u32) % 5];
                let moves = (0..5).map(|index| Move { from: source(index), to: places[index], class: RegClass::Int });
                let mut contents: HashMap<_, _> = places.iter().map(|&place| (place, place)).collect();
                Sequencer::new(3, 2).sequence(moves, free, &mut |Edit::Move { from, to }| {
                    assert!(from.is_reg() || to.is_reg());
                    contents.insert(to, contents[&from]);
                });
                assert!((0..5).all(|index| contents[&places[index]] == source(index)), "{choice}");
            }
        }
    }
}
