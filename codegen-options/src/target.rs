//! The machine that code is made for, with the extensions that were chosen.

use crate::{Machine, TargetRecord};
use bitflags::bitflags;

bitflags! {
    /// Instruction set extensions beyond SSE2.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Features: u32 {
        const SSE3 = 1 << 0;
        const SSSE3 = 1 << 1;
        const SSE4_1 = 1 << 2;
        const SSE4_2 = 1 << 3;
        const POPCNT = 1 << 4;
        const LZCNT = 1 << 5;
        const BMI = 1 << 6;
        const BMI2 = 1 << 7;
        const AES = 1 << 8;
        const PCLMUL = 1 << 9;
        const CX16 = 1 << 10;
        const ADX = 1 << 11;
        const SHA = 1 << 12;
        const RDRND = 1 << 13;
        const RDSEED = 1 << 14;
        const CRC32 = 1 << 15;
        const MOVBE = 1 << 16;
        const PRFCHW = 1 << 17;
        const SAHF = 1 << 18;
        const XSAVE = 1 << 19;
    }
}

impl Features {
    /// Looks up a feature as `-m` flags and the `target` attribute spell it, such as `sse4.2`.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().iter().find(|feature| feature.names().eq([name]))
    }

    pub fn names(self) -> impl Iterator<Item = String> {
        self.iter_names().map(|(name, _)| name.to_ascii_lowercase().replace('_', "."))
    }

    /// Adds the features that these build on.
    pub fn with_implied(mut self) -> Self {
        for (feature, implied) in [
            (Self::SSE4_2, Self::SSE4_1 | Self::POPCNT | Self::CRC32),
            (Self::SSE4_1, Self::SSSE3),
            (Self::SSSE3, Self::SSE3),
        ] {
            if self.contains(feature) {
                self |= implied;
            }
        }
        self
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Target {
    pub machine: Machine,
    pub features: Features,
    /// The name in the macros of `-march=`, if that was given. It is empty for a processor that has none.
    pub processor: Option<&'static str>,
    /// `-mmmx` and `-mno-fxsr`, which only macros show.
    pub announces_mmx: bool,
    pub lacks_fxsr: bool,
}

impl Target {
    pub fn record(&self) -> &'static TargetRecord {
        self.machine.record()
    }
}

/// Whether a letter of an assembly constraint takes a number, given as signed and as unsigned at its own width.
pub fn constraint_takes_number(letter: char, signed: i64, unsigned: u64) -> bool {
    match letter {
        'i' | 'n' => true,
        'I' => unsigned < 32,
        'J' => unsigned < 64,
        'K' => i8::try_from(signed).is_ok(),
        'L' => matches!(unsigned, 0xff | 0xffff | 0xffff_ffff),
        'M' => unsigned < 4,
        'N' => unsigned < 256,
        'O' => unsigned < 128,
        'e' => i32::try_from(signed).is_ok(),
        'Z' => u32::try_from(unsigned).is_ok(),
        'C' => unsigned == 0,
        _ => false,
    }
}
