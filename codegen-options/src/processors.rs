//! The processors that `-march=` and the `target` attribute can name.

use crate::Features;

const CORE_2: Features = Features::SSSE3.union(Features::CX16).union(Features::SAHF);
const LEVEL_2: Features = CORE_2.union(Features::SSE4_2);
const LEVEL_3: Features = LEVEL_2
    .union(Features::BMI)
    .union(Features::BMI2)
    .union(Features::LZCNT)
    .union(Features::MOVBE)
    .union(Features::XSAVE);
const WESTMERE: Features = LEVEL_2.union(Features::PCLMUL);
const HASWELL: Features = LEVEL_3.union(Features::PCLMUL).union(Features::RDRND);
const BROADWELL: Features = HASWELL.union(Features::ADX).union(Features::RDSEED).union(Features::PRFCHW);
const SKYLAKE: Features = BROADWELL.union(Features::AES);
const ICE_LAKE: Features = SKYLAKE.union(Features::SHA);

/// Those of a processor's features that sancc has, and the name in its macros.
#[derive(Clone, Copy, Default)]
pub struct Processor {
    pub features: Features,
    pub family: Option<&'static str>,
    pub has_avx: bool,
}

impl Processor {
    pub fn named(name: &str) -> Option<Self> {
        let intel = "corei7";
        let (features, family, has_avx) = match name {
            "x86-64" => return Some(Self::default()),
            "k8" | "opteron" | "athlon64" => (Features::PRFCHW, "k8", false),
            "nocona" => (Features::SSE3 | Features::CX16, "nocona", false),
            "core2" => (CORE_2, "core2", false),
            "penryn" => (CORE_2 | Features::SSE4_1, "core2", false),
            "atom" | "bonnell" => (CORE_2 | Features::MOVBE, "atom", false),
            "silvermont" => (WESTMERE | Features::RDRND | Features::MOVBE | Features::PRFCHW, "slm", false),
            "x86-64-v2" => (LEVEL_2, "", false),
            "x86-64-v3" | "x86-64-v4" => (LEVEL_3, "", true),
            "nehalem" | "corei7" => (LEVEL_2, intel, false),
            "westmere" => (WESTMERE, intel, false),
            "sandybridge" | "corei7-avx" => (WESTMERE | Features::XSAVE, intel, true),
            "ivybridge" | "core-avx-i" => (WESTMERE | Features::XSAVE | Features::RDRND, intel, true),
            "haswell" | "core-avx2" => (HASWELL, intel, true),
            "broadwell" => (BROADWELL, intel, true),
            "skylake" | "skylake-avx512" | "cascadelake" | "cooperlake" => (SKYLAKE, intel, true),
            "icelake-client" | "icelake-server" | "tigerlake" | "rocketlake" | "sapphirerapids" | "alderlake"
            | "raptorlake" | "meteorlake" => (ICE_LAKE, intel, true),
            _ => (
                ICE_LAKE,
                ["znver1", "znver2", "znver3", "znver4", "znver5"].into_iter().find(|&zen| zen == name)?,
                true,
            ),
        };
        Some(Self { features, family: Some(family), has_avx })
    }
}
