//! Decides which slots can live in registers, and how each is cut into scalars.
//!
//! A slot qualifies if it is only loaded, stored, copied and filled, at constant offsets within its bounds. Loads and
//! stores that overlap share a part. What only copies touch is cut into naturally aligned integers.

use sancc_ir::*;
use smallvec::SmallVec;

/// A copy becomes a load and a store for each part, so there must be few.
const PART_LIMIT_FOR_COPIES: usize = 24;

#[derive(Clone, Copy)]
pub struct Part {
    pub offset: u64,
    pub ty: Type,
}

impl Part {
    pub fn end(self) -> u64 {
        self.offset + u64::from(self.ty.size())
    }
}

#[derive(Clone, Default)]
struct Uses {
    escapes: bool,
    scalars: SmallVec<[Part; 2]>,
    /// The ranges that are copied or filled.
    ranges: Vec<(u64, u64)>,
    /// The slots that it is copied to or from.
    partners: Vec<SlotId>,
}

pub struct Plan {
    /// In order of offset. `None` for a slot that stays in memory.
    pub parts: EntityVec<SlotId, Option<SmallVec<[Part; 2]>>>,
    /// Whether some slot waits for a partner, whose parts will tell it where to cut.
    pub has_deferred: bool,
}

/// The slot that a pointer is a constant way into.
#[inline]
pub fn slot_and_offset(function: &Function, pointer: Value) -> Option<(SlotId, u64)> {
    let (base, offset) = function.base_and_offset(pointer);
    if let Op::Slot(slot) = function[base].op { Some((slot, offset as u64)) } else { None }
}

pub fn plan(function: &Function) -> Plan {
    let mut uses = gather(function);
    let mut plan = Plan { parts: function.slots.side_table(None), has_deferred: false };
    let mut order: Vec<SlotId> = uses.keys().filter(|&slot| !uses[slot].escapes).collect();
    order.sort_by_key(|&slot| uses[slot].scalars.is_empty());
    for slot in order {
        if uses[slot].partners.iter().any(|&partner| plan.parts[partner].is_some()) {
            plan.has_deferred = true;
        } else {
            plan.parts[slot] = cut(&mut uses[slot]);
        }
    }
    plan
}

fn gather(function: &Function) -> EntityVec<SlotId, Uses> {
    let mut all = function.slots.side_table(Uses::default());
    for value in function.instructions() {
        let instruction = &function[value];
        for (index, &operand) in instruction.operands.iter().enumerate() {
            if !matches!(function[operand].op, Op::Slot(_) | Op::PointerAdd) {
                continue;
            }
            let Some((slot, offset)) = slot_and_offset(function, operand) else { continue };
            let uses = &mut all[slot];
            let fits = |size: u64| offset.checked_add(size).is_some_and(|end| end <= function.slots[slot].size);
            match instruction.op {
                Op::Load(_) | Op::Store(_) if index == 0 && instruction.is_plain_access() => {
                    let ty = function.accessed_type(value);
                    uses.escapes |= !fits(ty.size().into());
                    if uses.scalars.last().is_none_or(|last| (last.offset, last.ty) != (offset, ty)) {
                        uses.scalars.push(Part { offset, ty });
                    }
                }
                Op::PointerAdd if function.constant_bits(instruction.operands[1]).is_some() => {}
                Op::Intrinsic(intrinsic)
                    if intrinsic.is_bulk_memory()
                        && !instruction.flags.intersects(Flags::VOLATILE | Flags::OBSERVED) =>
                {
                    let other = instruction.operands[1 - index];
                    let partner = slot_and_offset(function, other).map(|(partner, _)| partner);
                    let is_variable_fill = intrinsic == Intrinsic::MemorySet && function.constant_bits(other).is_none();
                    match function.constant_bits(instruction.operands[2]).map(|size| size as u64) {
                        Some(size) if fits(size) && partner != Some(slot) && !is_variable_fill => {
                            uses.ranges.push((offset, offset + size))
                        }
                        _ => uses.escapes = true,
                    }
                    uses.partners.extend(partner);
                }
                op if op.is_debug() || op.is_lifetime_marker() => {}
                _ => uses.escapes = true,
            }
        }
    }
    all
}

fn cut(uses: &mut Uses) -> Option<SmallVec<[Part; 2]>> {
    uses.scalars.sort_unstable_by_key(|part| (part.offset, std::cmp::Reverse(part.ty.size()), preference(part.ty)));
    let mut parts = SmallVec::<[Part; 2]>::new();
    for &scalar in &uses.scalars {
        match parts.last_mut() {
            Some(last) if scalar.offset < last.end() => {
                if (scalar.offset, scalar.ty) != (last.offset, last.ty) {
                    *last = merged(*last, scalar)?;
                }
            }
            _ => parts.push(scalar),
        }
    }
    if uses.ranges.is_empty() {
        return Some(parts);
    }

    let mut boundaries: Vec<u64> = uses.ranges.iter().flat_map(|&(start, end)| [start, end]).collect();
    let is_cut_through =
        |part: &Part| boundaries.iter().any(|&boundary| part.offset < boundary && boundary < part.end());
    if parts.len() > PART_LIMIT_FOR_COPIES || parts.iter().any(|part| part.ty == Type::F80 && is_cut_through(part)) {
        return None;
    }
    boundaries.extend(parts.iter().flat_map(|part| [part.offset, part.end()]));
    boundaries.sort_unstable();
    boundaries.dedup();
    for stretch in boundaries.windows(2) {
        let (mut offset, end) = (stretch[0], stretch[1]);
        let is_touched = uses.ranges.iter().any(|range| range.0 <= offset && offset < range.1);
        if !is_touched || parts.iter().any(|part| part.offset <= offset && offset < part.end()) {
            continue;
        }
        while offset < end {
            let size = 1 << (end - offset).ilog2().min(offset.trailing_zeros()).min(3);
            parts.push(Part { offset, ty: Type::integer(size * 8)? });
            offset += u64::from(size);
            if parts.len() > PART_LIMIT_FOR_COPIES {
                return None;
            }
        }
    }
    parts.sort_unstable_by_key(|part| part.offset);
    // A copy that ends inside a part moves that piece as one integer.
    let is_whole = |part: &Part, &(start, end): &(u64, u64)| {
        let size = end.min(part.end()).saturating_sub(start.max(part.offset));
        let is_piece = size.is_power_of_two()
            && (part.ty.bits() <= 128 || (size <= 16 && start.saturating_sub(part.offset).is_multiple_of(size)));
        size == 0 || size == u64::from(part.ty.size()) || is_piece
    };
    parts.iter().all(|part| uses.ranges.iter().all(|range| is_whole(part, range))).then_some(parts)
}

/// Among types of one size. A pointer keeps what alias analysis knows of it, and a float stays in its own registers.
fn preference(ty: Type) -> impl Ord {
    (ty.is_vector(), ty.lane().is_float(), ty == Type::Pointer, ty.lane().bits())
}

/// One part that holds two which overlap. The first starts no later.
fn merged(first: Part, second: Part) -> Option<Part> {
    if first.ty == Type::F80 || second.ty == Type::F80 {
        return None;
    }
    let ty = if first.ty.size() == second.ty.size() && first.offset == second.offset {
        std::cmp::max_by_key(first.ty, second.ty, |&ty| preference(ty))
    } else if first.ty.bits() > 128 && !(second.offset - first.offset).is_multiple_of(second.ty.size().into()) {
        // No integer is wide enough to cut such a piece out of.
        return None;
    } else if first.ty.is_vector() && second.end() <= first.end() {
        first.ty
    } else {
        Type::integer((second.end().max(first.end()) - first.offset) as u32 * 8)?
    };
    Some(Part { offset: first.offset, ty })
}
