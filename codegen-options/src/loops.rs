//! What flags and pragmas ask of loops.

/// Each is `None` where the level is to say.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoopOptions {
    /// `-f[no-]vectorize`.
    pub vectorizes: Option<bool>,
    /// `-f[no-]slp-vectorize`.
    pub vectorizes_stores: Option<bool>,
    /// `-f[no-]unroll-loops`.
    pub unrolls: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wish {
    #[default]
    None,
    Never,
    /// Where it pays, even at a level that would not try.
    WhereItPays,
    /// Wherever it is possible.
    Always,
}

impl Wish {
    const ALL: [Self; 4] = [Self::None, Self::Never, Self::WhereItPays, Self::Always];

    pub fn is_positive(self) -> bool {
        matches!(self, Self::WhereItPays | Self::Always)
    }
}

/// What is asked of one loop. A count of 0 leaves the choice to the optimizer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LoopHints {
    pub vectorize: Wish,
    /// The program promises that no round touches what another writes.
    pub is_independent: bool,
    pub lanes: u8,
    /// How many vectors each round of the vector loop takes.
    pub interleave: u8,
    pub unroll: Wish,
    /// It is to be unrolled whole, or not at all.
    pub unrolls_only_fully: bool,
    pub unroll_count: u16,
}

impl LoopHints {
    /// For a loop that the optimizer has made, or has left for the last few rounds.
    pub const FINISHED: Self = Self {
        vectorize: Wish::Never,
        is_independent: false,
        lanes: 0,
        interleave: 0,
        unroll: Wish::Never,
        unrolls_only_fully: false,
        unroll_count: 0,
    };

    /// Dumps and stored modules hold this number.
    pub fn to_number(self) -> u64 {
        let code = |wish: Wish| Wish::ALL.iter().position(|&each| each == wish).unwrap_or(0) as u8;
        let choices = code(self.vectorize)
            | code(self.unroll) << 2
            | u8::from(self.is_independent) << 4
            | u8::from(self.unrolls_only_fully) << 5;
        let [low, high] = self.unroll_count.to_le_bytes();
        u64::from_le_bytes([choices, self.lanes, self.interleave, low, high, 0, 0, 0])
    }

    pub fn from_number(number: u64) -> Self {
        let [choices, lanes, interleave, low, high, ..] = number.to_le_bytes();
        Self {
            vectorize: Wish::ALL[usize::from(choices & 3)],
            unroll: Wish::ALL[usize::from(choices >> 2 & 3)],
            is_independent: choices >> 4 & 1 == 1,
            unrolls_only_fully: choices >> 5 & 1 == 1,
            lanes,
            interleave,
            unroll_count: u16::from_le_bytes([low, high]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{LoopHints, Wish};

    #[test]
    fn the_stored_numbers_keep_their_meaning() {
        let hints = LoopHints {
            vectorize: Wish::Always,
            is_independent: true,
            lanes: 8,
            interleave: 2,
            unroll: Wish::WhereItPays,
            unrolls_only_fully: true,
            unroll_count: 0x304,
        };
        assert_eq!((hints.to_number(), LoopHints::FINISHED.to_number()), (0x03_0402_083b, 5));
        assert_eq!(LoopHints::from_number(hints.to_number()), hints);
    }
}
