//! Lays out the locals that need redzones in one frame, and works out its shadow bytes.

use crate::rewrite::slot_of;
use crate::scopes::marked_slots;
use crate::stack_safety::StackSafety;
use sancc_ir::*;
use std::ops::Range;

/// The bytes of memory that one shadow byte stands for.
pub const GRANULE: u64 = 8;

/// The runtime's header comes first.
const HEADER_SIZE: u64 = 32;

const LEFT_REDZONE: u8 = 0xf1;
pub const MIDDLE_REDZONE: u8 = 0xf2;
const RIGHT_REDZONE: u8 = 0xf3;
pub const OUT_OF_SCOPE: u8 = 0xf8;

pub struct Local {
    pub slot: Value,
    pub offset: u64,
    pub size: u64,
    /// Whether it is poisoned outside its lifetime markers.
    pub is_scoped: bool,
}

/// Shadow bytes as runs: where each starts and ends in the frame's shadow, and its value.
pub type Runs = Vec<(Range<u64>, u8)>;

impl Local {
    fn granules(&self) -> Range<u64> {
        self.offset / GRANULE..(self.offset + self.size).div_ceil(GRANULE)
    }

    pub fn shadow(&self, is_live: bool) -> Runs {
        let (Range { start, end }, whole_end) = (self.granules(), (self.offset + self.size) / GRANULE);
        if is_live {
            vec![(start..whole_end, 0), (whole_end..end, (self.size % GRANULE) as u8)]
        } else {
            vec![(start..end, OUT_OF_SCOPE)]
        }
    }
}

pub struct Frame {
    /// In the order of their slots' values.
    pub locals: Vec<Local>,
    pub size: u64,
    pub alignment: u32,
    /// What the runtime reads to name the variable in a report.
    pub description: String,
}

impl Frame {
    pub fn lay_out(function: &Function, safety: &StackSafety, checks_scopes: bool) -> Option<Self> {
        let slots = safety.checked_slots(function);
        if slots.is_empty() {
            return None;
        }
        let is_marked = marked_slots(function);
        let mut frame =
            Self { locals: Vec::new(), size: HEADER_SIZE, alignment: 32, description: slots.len().to_string() };
        for slot in slots {
            let Slot { size, alignment, ref origin, .. } = *slot_of(function, slot);
            let (size, offset) = (size.max(1), frame.size.next_multiple_of(alignment.max(16).into()));
            let name = origin.as_ref().map_or_else(|| "temporary".into(), |(name, line)| format!("{name}:{line}"));
            frame.description += &format!(" {offset} {size} {} {name}", name.len());
            frame.locals.push(Local { slot, offset, size, is_scoped: checks_scopes && is_marked[slot] });
            frame.size = offset + size_with_redzone(size);
            frame.alignment = frame.alignment.max(alignment);
        }
        frame.size = frame.size.next_multiple_of(HEADER_SIZE);
        Some(frame)
    }

    /// The shadow on entry, less the runs of zeros, which are there already.
    pub fn initial_shadow(&self) -> Runs {
        let (mut runs, mut end) = (Runs::new(), 0);
        for local in &self.locals {
            runs.push((end..local.granules().start, if end == 0 { LEFT_REDZONE } else { MIDDLE_REDZONE }));
            runs.extend(local.shadow(!local.is_scoped));
            end = local.granules().end;
        }
        runs.push((end..self.size / GRANULE, RIGHT_REDZONE));
        runs.retain(|(range, byte)| *byte != 0 || range.end - range.start < 8);
        runs
    }
}

/// A larger object tends to be overrun by more. Each redzone has a whole granule, which no check can reach across.
fn size_with_redzone(size: u64) -> u64 {
    match size {
        ..=4 => 16,
        5..=16 => 32,
        17..=128 => size + 32,
        129..=512 => size + 64,
        513..=4096 => size + 128,
        _ => size + 256,
    }
}
