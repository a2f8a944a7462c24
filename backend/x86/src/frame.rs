//! Lays out the stack frame. Offsets are from the frame base, the stack pointer just before the call, which is a
//! multiple of 16.
//!
//! From the base down: the return address, saved general and vector registers, the canary, locals and spills, outgoing arguments.

use crate::machine::*;
use regalloc2::PReg;
use sancc_support::{Result, error};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const RED_ZONE: u64 = 128;
/// Leaves room in a 32-bit displacement for the offsets that are folded into it.
const LARGEST_FRAME: u64 = (1 << 31) - (1 << 26);
/// How many freed places are considered for a local.
const CANDIDATES: usize = 16;

pub struct Frame {
    pub has_pointer: bool,
    /// In the order in which they are pushed, after the frame pointer.
    pub saved: Vec<PReg>,
    /// Each with its offset from the base.
    pub saved_vectors: Vec<(PReg, i32)>,
    /// How far the stack pointer is moved after the pushes.
    pub adjustment: u32,
    /// The distance from the base to the stack pointer in the body.
    pub depth: u32,
    pub canary: i32,
    slots: Vec<i32>,
    spills: i32,
}

/// Space for locals that are never in scope together, or with no members for the spills.
struct Place {
    size: u64,
    alignment: u32,
    holds_array: bool,
    members: Vec<usize>,
}

fn share(slots: &[Slot]) -> Vec<Place> {
    let mut order: Vec<usize> = (0..slots.len()).filter(|&index| slots[index].size > 0).collect();
    order.sort_by_key(|&index| slots[index].lifetime);
    let mut places: Vec<Place> = Vec::with_capacity(order.len() + 1);
    let mut taken: BinaryHeap<Reverse<(u32, usize)>> = BinaryHeap::new();
    let mut free: Vec<usize> = Vec::new();
    for index in order {
        let slot = &slots[index];
        while let Some(&Reverse((end, place))) = taken.peek()
            && slot.lifetime.is_some_and(|(start, _)| end < start)
        {
            free.push(place);
            taken.pop();
        }
        let recent = free.len().saturating_sub(CANDIDATES)..free.len();
        let chosen = recent
            .min_by_key(|&position| places[free[position]].size.abs_diff(slot.size))
            .map(|position| free.remove(position));
        let chosen = chosen.unwrap_or_else(|| {
            places.push(Place { size: 0, alignment: 1, holds_array: false, members: Vec::new() });
            places.len() - 1
        });
        let place = &mut places[chosen];
        (place.size, place.alignment) = (place.size.max(slot.size), place.alignment.max(slot.alignment));
        place.holds_array |= slot.holds_array;
        place.members.push(index);
        taken.extend(slot.lifetime.map(|(_, end)| Reverse((end, chosen))));
    }
    places
}

impl Frame {
    pub fn new(function: &Function, may_use_red_zone: bool) -> Result<Self> {
        let has_pointer = function.needs_frame_pointer;
        let to_save = function.written & function.roles.preserved & function.allocatable();
        let saved: Vec<PReg> = members(to_save & GENERAL).collect();
        let pushed = 8 * (1 + u64::from(has_pointer) + saved.len() as u64);
        let mut places = share(&function.slots);
        if function.spill_count > 0 {
            let alignment = function.vector_size.clamp(8, 16);
            places.push(Place {
                size: 8 * function.spill_count as u64,
                alignment,
                holds_array: false,
                members: Vec::new(),
            });
        }
        // Small things go near the register that addresses them, and arrays next to the canary.
        places.sort_by_key(|place| {
            let size = if place.members.is_empty() { 0 } else { i128::from(place.size) };
            (!(function.is_protected && place.holds_array), if has_pointer { size } else { -size })
        });

        let mut depth = pushed;
        let place_vector = |register: PReg| {
            depth = depth.next_multiple_of(16) + u64::from(function.preserved_vector_size);
            (register, -(depth as i32))
        };
        let saved_vectors = members(to_save & VECTORS).map(place_vector).collect();
        depth += if function.is_protected { 8 } else { 0 };
        let canary = -(depth as i32);
        let (mut slots, mut spills) = (vec![0; function.slots.len()], 0);
        for place in places {
            depth = (depth + place.size.min(LARGEST_FRAME)).next_multiple_of(place.alignment.into());
            let offset = (depth as i32).wrapping_neg();
            spills = if place.members.is_empty() { offset } else { spills };
            place.members.into_iter().for_each(|index| slots[index] = offset);
        }
        depth += function.outgoing_size;
        if depth > LARGEST_FRAME {
            return Err(error!("the stack frame is larger than {LARGEST_FRAME} bytes"));
        }
        // An assembly statement may push, or call.
        let has_assembly = function.statements.iter().any(|statement| !statement.template.is_empty());
        let is_leaf = !(function.makes_calls || function.is_protected || function.moves_stack_pointer);
        depth = match () {
            _ if is_leaf && (depth == pushed || (may_use_red_zone && !has_assembly && depth - pushed <= RED_ZONE)) => {
                pushed
            }
            _ => depth.next_multiple_of(function.stack_alignment.max(16).into()),
        };
        Ok(Self {
            has_pointer,
            saved,
            saved_vectors,
            adjustment: (depth - pushed) as u32,
            depth: depth as u32,
            canary,
            slots,
            spills,
        })
    }

    /// The offset of memory in the frame from the base.
    #[inline]
    pub fn offset(&self, memory: &Memory) -> i32 {
        memory.displacement.wrapping_add(match memory.anchor {
            Anchor::Slot(slot) => self.slots[slot as usize],
            Anchor::Spill(index) => self.spills + 8 * index as i32,
            _ => 0,
        })
    }

    /// Gives memory in the frame its base register.
    #[inline]
    pub fn resolve(&self, memory: Memory) -> Memory {
        if !memory.anchor.is_in_frame() {
            return memory;
        }
        let (base, distance) = if self.has_pointer { (RBP, 16) } else { (RSP, self.depth as i32) };
        Memory {
            index: memory.index,
            scale: memory.scale,
            ..Memory::based(base, self.offset(&memory).wrapping_add(distance))
        }
    }
}

#[cfg(test)]
mod tests;
