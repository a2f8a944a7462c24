//! Tells debug information where each variable is.

use super::*;
use crate::tracking::{Held, Key};
use rustc_hash::FxHashMap;

/// A piece of the function, and a position in it.
pub type Point = (u32, Position);

impl Emitter<'_> {
    pub(super) fn point(&self) -> Point {
        (self.code.pieces.len() as u32, self.out.position())
    }

    pub(super) fn locate_variables(&mut self) {
        for &FrameVariable { variable, inlined_at, memory, alignment, is_indirect } in &self.function.variables {
            let offset = self.frame.offset(&memory).into();
            let place = if is_indirect {
                VariablePlace::PointedToFromFrame(offset)
            } else {
                VariablePlace::Frame { offset, alignment }
            };
            self.code.debug.variables.push(VariableLocation { variable, inlined_at, place, range: None });
        }
        let mut ranges: Vec<(Key, Point, Point, VariablePlace)> = Vec::new();
        let mut latest: FxHashMap<Key, usize> = FxHashMap::default();
        for stay in
            self.function.stays.iter().filter(|stay| self.arrangement.destination[stay.block.index()] == stay.block)
        {
            let place = match stay.held {
                Held::Constant(number) => VariablePlace::Constant(number),
                Held::Allocated(allocation) => {
                    allocation.as_reg().map(dwarf_number).map(VariablePlace::Register).unwrap_or_else(|| {
                        let slot = Memory::anchored(Anchor::Spill(allocation.index() as u32), 0);
                        VariablePlace::Frame { offset: self.frame.offset(&slot).into(), alignment: 1 }
                    })
                }
                Held::Nowhere | Held::Value(_) => continue,
            };
            // Each block has one more point than it has instructions.
            let [start, end] = [stay.instructions.start, stay.instructions.end]
                .map(|index| self.points[index as usize + stay.block.index()]);
            if start >= end {
                continue;
            }
            // Most stays go on from the block before, and joining those now leaves far fewer to sort.
            let index = latest.entry(stay.key).or_insert(usize::MAX);
            match ranges.get_mut(*index) {
                Some(last) if (last.2, last.3) == (start, place) => last.2 = end,
                _ => {
                    *index = ranges.len();
                    ranges.push((stay.key, start, end, place));
                }
            }
        }
        ranges.sort_by_key(|range| (range.0, range.1));
        ranges.dedup_by(|next, last| {
            let continues = (next.0, next.1, next.3) == (last.0, last.2, last.3);
            last.2 = if continues { next.2 } else { last.2 };
            continues
        });
        for ((variable, inlined_at), start, end, place) in ranges {
            let range = [start, end].map(|(piece, position)| self.code.labels.push(LocalLabel::At { piece, position }));
            self.code.debug.variables.push(VariableLocation { variable, inlined_at, place, range: Some(range.into()) });
        }
    }
}
