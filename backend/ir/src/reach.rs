//! How far from a pointer memory may be touched. Summaries store this, so that it can be followed across modules.

use crate::SymbolId;
use std::ops::Range;

/// A range of byte offsets from a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reach {
    start: i64,
    end: i64,
}

/// No object is this large.
const LIMIT: i64 = 1 << 56;

impl Reach {
    pub const NOTHING: Self = Self { start: LIMIT, end: -LIMIT };
    /// Also for a pointer that is kept, or goes where it cannot be followed.
    pub const ANYWHERE: Self = Self { start: -LIMIT, end: LIMIT };

    pub fn new(start: i128, end: i128) -> Self {
        let is_bounded = start > (-LIMIT).into() && end < LIMIT.into() && start <= end;
        if is_bounded { Self { start: start as i64, end: end as i64 } } else { Self::ANYWHERE }
    }

    pub fn bounds(self) -> Range<i64> {
        self.start..self.end
    }

    pub fn union(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// As seen from a base, if the pointer lies from `offsets.start` to `offsets.end` past that.
    pub fn shifted(self, offsets: Self) -> Self {
        match self {
            Self::NOTHING | Self::ANYWHERE => self,
            _ if offsets == Self::ANYWHERE => offsets,
            _ => Self::new(
                i128::from(self.start) + i128::from(offsets.start),
                i128::from(self.end) + i128::from(offsets.end),
            ),
        }
    }

    pub fn is_within(self, size: u64) -> bool {
        self == Self::NOTHING || (self.start >= 0 && self.end as u64 <= size)
    }
}

/// A pointer, moved by some offsets, as the argument of a direct call.
#[derive(Clone, Copy, Debug)]
pub struct PassedPointer {
    pub callee: SymbolId,
    pub parameter: u32,
    pub offsets: Reach,
}

/// All that a function does with one of its parameters.
#[derive(Clone, Debug)]
pub struct ParameterUse {
    pub direct: Reach,
    pub passed: Vec<PassedPointer>,
}
