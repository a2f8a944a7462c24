//! Gives registers to pieces, in order of their worth.

use super::rare_calls::Call;
use super::split::Splitter;
use super::*;
use std::collections::BinaryHeap;

/// A range no longer than this gains nothing from being spilled.
const TINY: Position = 6;
/// Among callee-saved registers, those that make the shortest code come first.
const SAVED_ORDER: [usize; 6] = [3, 5, 14, 15, 12, 13];

impl Allocator<'_> {
    pub(super) fn assign_all(&mut self) -> Option<()> {
        (0..self.pieces.len()).for_each(|piece| self.appraise(piece));
        // Long ranges go first, since short ones fit into gaps and can evict what is in their way.
        let (mut short, mut long): (Vec<u32>, Vec<u32>) =
            (0..self.pieces.len() as u32).partition(|&piece| self.pieces[piece as usize].may_evict);
        long.sort_by(|&left, &right| {
            self.pieces[right as usize].priority.total_cmp(&self.pieces[left as usize].priority)
        });
        short.sort_unstable_by_key(|&piece| (self.pieces[piece as usize].ranges[0].start, piece));
        let mut waiting = BinaryHeap::new();
        for piece in long.into_iter().chain(short) {
            if !self.try_assign(piece, &mut waiting)? {
                waiting.push(self.entry(piece));
            }
        }
        let mut splitter = Splitter::default();
        while let Some((_, piece)) = waiting.pop() {
            if !self.try_assign(piece, &mut waiting)? {
                let first = self.pieces.len();
                splitter.split(self, piece as usize)?;
                for part in first..self.pieces.len() {
                    self.appraise(part);
                    waiting.push(self.entry(part as u32));
                }
            }
        }
        Some(())
    }

    /// The bits of a positive float are in the float's order.
    fn entry(&self, piece: u32) -> (u32, u32) {
        (self.pieces[piece as usize].priority.to_bits(), piece)
    }

    fn appraise(&mut self, id: usize) {
        let piece = &mut self.pieces[id];
        let (start, end) = (piece.ranges[0].start, piece.ranges[piece.ranges.len() - 1].end);
        let size: u32 = piece.ranges.iter().map(|range| range.end - range.start).sum();
        let references = &self.references[piece.references.range()];
        let weight: f32 =
            references.iter().map(|each| each.frequency * if each.needs_register { 1.0 } else { 0.75 }).sum();
        let is_tiny = piece.stage == Stage::Instructions
            || (end - start <= TINY && references.iter().any(|each| each.needs_register));
        piece.priority = if is_tiny { f32::INFINITY } else { weight / (size as f32 + 64.0).sqrt() };
        let is_in_one_block = self.block_of[start as usize / 4] == self.block_of[(end as usize - 1) / 4];
        let crosses_call =
            || self.occupancy.reserved_in(&Range { start, end, value: NONE }) & CALLER_SAVED == CALLER_SAVED;
        piece.may_evict = is_tiny || (is_in_one_block && end - start < 1024 && !crosses_call());
    }

    /// Says whether the piece got a register. Any that it evicts join `waiting`.
    fn try_assign(&mut self, id: u32, waiting: &mut BinaryHeap<(u32, u32)>) -> Option<bool> {
        let piece = &self.pieces[id as usize];
        let allowed = class_mask(piece.class) & self.function.allocatable();
        let mut free = allowed & !self.conflicts(piece, allowed, &[]);
        if let Some(calls) = self.rare_calls(piece, free) {
            let saved = CALLER_SAVED & allowed & !self.conflicts(piece, allowed, &calls);
            free = if saved == 0 { free } else { saved };
        }
        self.budget.spend(piece.ranges.len() + piece.references.range().len())?;
        let register = match free {
            0 if piece.may_evict => self.evict(id, allowed, waiting),
            0 => None,
            _ => Some(self.choose(piece, free)),
        };
        let piece = &mut self.pieces[id as usize];
        (piece.register, piece.may_evict) = (register, false);
        let Some(register) = register else { return Some(false) };
        self.used |= mask(register);
        for range in &piece.ranges {
            self.budget.spend((range.end - range.start) as usize / 16)?;
            self.occupancy.take(range, register, id);
        }
        Some(true)
    }

    /// What the calls in `saved_around` clobber is no conflict.
    fn conflicts(&self, piece: &Piece, allowed: Mask, saved_around: &[Call]) -> Mask {
        let taken_in = |mut start: Position, end: Position| {
            let mut taken = 0;
            for call in saved_around {
                let at = call.clobbers_at();
                if (start..end).contains(&at) {
                    taken |= self.occupancy.taken_in(start, at) | self.occupancy.taken_in(at, at + 1) & !call.registers;
                    start = at + 1;
                }
            }
            taken | self.occupancy.taken_in(start, end)
        };
        // A value may stay in the register that is reserved for an instruction to read it from.
        let references = self.references[piece.references.range()].iter().filter(|each| !each.is_definition);
        let mut own = references.filter_map(|each| Some((each.end, each.value, mask(each.fixed?)))).peekable();
        let mut taken = 0;
        for range in &piece.ranges {
            let mut start = range.start;
            while let Some((at, value, register)) = own.next_if(|each| each.0 < range.end) {
                if at >= start && value == range.value && piece.stage == Stage::Whole {
                    taken |= taken_in(start, at) | taken_in(at, at + 1) & !register;
                    start = at + 1;
                }
            }
            taken |= taken_in(start, range.end);
            if taken & allowed == allowed {
                break;
            }
        }
        taken
    }

    /// The free register that saves the most moves, or else costs the least.
    fn choose(&self, piece: &Piece, free: Mask) -> PReg {
        let mut savings = [0f32; REGISTER_COUNT];
        let mut wanted = 0;
        let mut wish = |register: Option<PReg>, saving: f32| {
            if let Some(register) = register.filter(|&register| free & mask(register) != 0) {
                savings[bit(register)] += saving;
                wanted |= mask(register);
            }
        };
        let references = &self.references[piece.references.range()];
        references.iter().for_each(|each| wish(each.fixed, each.frequency));
        let partners = references
            .iter()
            .filter(|each| each.partner != NONE)
            .map(|each| (self.variable_of[each.partner as usize], each.frequency));
        let phis = self.wishes[self.wishes.partition_point(|wish| wish.0 < piece.variable)..].iter();
        let phis = phis
            .take_while(|wish| wish.0 == piece.variable && piece.stage == Stage::Whole)
            .map(|wish| (wish.1, wish.2));
        for (variable, frequency) in partners.chain(phis).filter(|partner| partner.0 != piece.variable) {
            let partner = &self.pieces[variable as usize];
            match (partner.register, &self.references[partner.references.range()]) {
                // What the partner will ask for in its turn.
                (None, [first, .., last]) => wish(last.fixed.or(first.fixed), frequency / 4.0),
                (register, _) => wish(register, frequency),
            }
        }
        let best = members(wanted).max_by(|left, right| savings[bit(*left)].total_cmp(&savings[bit(*right)]));
        let saved = |among: Mask| SAVED_ORDER.into_iter().map(general).find(|&register| among & mask(register) != 0);
        let cheapest =
            || members(free & CALLER_SAVED).next().or_else(|| saved(free & self.used)).or_else(|| saved(free));
        best.or_else(cheapest).expect("a register is free")
    }

    /// Frees the register whose holders are worth least, if that is less than the piece is.
    fn evict(&mut self, id: u32, allowed: Mask, waiting: &mut BinaryHeap<(u32, u32)>) -> Option<PReg> {
        let piece = &self.pieces[id as usize];
        let mut holders: SmallVec<[(u32, PReg); 32]> = SmallVec::new();
        let mut candidates = allowed;
        for range in &piece.ranges {
            candidates &= !self.occupancy.reserved_in(range);
            let current = self
                .occupancy
                .tenants(range)
                .filter(|each| self.pieces[each.piece as usize].register == Some(each.register));
            holders.extend(current.map(|each| (each.piece, each.register)));
        }
        holders.sort_unstable();
        holders.dedup();
        let mut costs = [0f32; REGISTER_COUNT];
        holders.iter().for_each(|&(holder, register)| costs[bit(register)] += self.pieces[holder as usize].priority);
        let cheapest = members(candidates).min_by(|left, right| costs[bit(*left)].total_cmp(&costs[bit(*right)]));
        let register = cheapest.filter(|&register| costs[bit(register)] < piece.priority)?;
        for &(holder, _) in holders.iter().filter(|holder| holder.1 == register) {
            self.pieces[holder as usize].register = None;
            self.pieces[holder as usize].ranges.iter().for_each(|range| self.occupancy.release(range, register));
            waiting.push(self.entry(holder));
        }
        Some(register)
    }
}
