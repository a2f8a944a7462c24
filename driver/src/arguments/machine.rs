//! The `-m` options.

use super::{Applied, State};
use sancc_options::Features;

const LEVEL_2: Features = Features::SSE4_2.union(Features::CX16);
const LEVEL_3: Features = LEVEL_2.union(Features::BMI).union(Features::BMI2).union(Features::LZCNT);
const HASWELL: Features = LEVEL_3.union(Features::PCLMUL).union(Features::RDRND);
const BROADWELL: Features = HASWELL.union(Features::ADX).union(Features::RDSEED);

/// The last `-march=` counts, and flags for single features override it wherever they stand.
#[derive(Default)]
pub struct Choices {
    of_processor: Features,
    switches: Vec<(Features, bool)>,
}

impl Choices {
    pub fn features(&self) -> Features {
        let apply = |features: Features, &(feature, on): &(Features, bool)| match on {
            true => features | feature.with_implied(),
            false => features.iter().filter(|each| !each.with_implied().contains(feature)).collect(),
        };
        self.switches.iter().fold(self.of_processor.with_implied(), apply)
    }
}

pub fn apply(state: &mut State, name: &str) -> Applied {
    let choices = &mut state.instructions;
    if let Some(processor) = name.strip_prefix("arch=") {
        choices.of_processor = of_processor(processor).ok_or_else(|| format!("unknown processor in '-m{name}'"))?;
    } else if let Some(feature) = Features::named(name.strip_prefix("no-").unwrap_or(name)) {
        choices.switches.push((feature, !name.starts_with("no-")));
    } else {
        match name {
            "red-zone" | "no-red-zone" => state.invocation.codegen.no_red_zone = name != "red-zone",
            "no-sse4" => choices.switches.push((Features::SSE4_1, false)),
            "sse4" => choices.switches.push((Features::SSE4_2, true)),
            // Each of these says what holds anyway.
            "64" | "sse" | "sse2" | "fpmath=sse" | "cmodel=small" | "asm=att" => {}
            _ if is_unused(name.strip_prefix("no-").unwrap_or(name))
                || name.strip_prefix("no-").is_some_and(is_absent) => {}
            "omit-leaf-frame-pointer" | "no-omit-leaf-frame-pointer" => {}
            _ if name.starts_with("tune=") => {}
            _ => return Err(format!("unknown or unsupported argument '-m{name}'")),
        }
    }
    Ok(())
}

/// Extensions whose intrinsics work with or without the flag, and which code generation never chooses.
fn is_unused(name: &str) -> bool {
    ["mmx", "crc32", "movbe", "fxsr", "xsave", "sahf", "prfchw"].contains(&name)
}

/// Extensions that have no intrinsics here, and so can only be turned off.
fn is_absent(name: &str) -> bool {
    name.starts_with("avx")
        || ["fma", "fma4", "f16c", "xop", "sse4a", "3dnow", "vaes", "vpclmulqdq", "gfni"].contains(&name)
}

/// Those of a processor's features that sancc can use.
fn of_processor(name: &str) -> Option<Features> {
    Some(match name {
        "x86-64" | "k8" | "opteron" | "athlon64" => Features::empty(),
        "nocona" => Features::SSE3 | Features::CX16,
        "core2" | "atom" | "bonnell" => Features::SSSE3 | Features::CX16,
        "penryn" => Features::SSE4_1 | Features::CX16,
        "x86-64-v2" | "nehalem" | "corei7" => LEVEL_2,
        "westmere" | "sandybridge" | "corei7-avx" => LEVEL_2 | Features::PCLMUL,
        "ivybridge" | "core-avx-i" | "silvermont" => LEVEL_2 | Features::PCLMUL | Features::RDRND,
        "x86-64-v3" | "x86-64-v4" => LEVEL_3,
        "haswell" | "core-avx2" => HASWELL,
        "broadwell" => BROADWELL,
        "skylake" | "skylake-avx512" | "cascadelake" | "cooperlake" => BROADWELL | Features::AES,
        "icelake-client" | "icelake-server" | "tigerlake" | "rocketlake" | "sapphirerapids" | "alderlake"
        | "raptorlake" | "meteorlake" | "znver1" | "znver2" | "znver3" | "znver4" | "znver5" => {
            BROADWELL | Features::AES | Features::SHA
        }
        "native" => of_this_processor(),
        _ => return None,
    })
}

#[cfg(target_arch = "x86_64")]
fn of_this_processor() -> Features {
    let detected = [
        (is_x86_feature_detected!("sse3"), Features::SSE3),
        (is_x86_feature_detected!("ssse3"), Features::SSSE3),
        (is_x86_feature_detected!("sse4.1"), Features::SSE4_1),
        (is_x86_feature_detected!("sse4.2"), Features::SSE4_2),
        (is_x86_feature_detected!("popcnt"), Features::POPCNT),
        (is_x86_feature_detected!("lzcnt"), Features::LZCNT),
        (is_x86_feature_detected!("bmi1"), Features::BMI),
        (is_x86_feature_detected!("bmi2"), Features::BMI2),
        (is_x86_feature_detected!("aes"), Features::AES),
        (is_x86_feature_detected!("pclmulqdq"), Features::PCLMUL),
        (is_x86_feature_detected!("cmpxchg16b"), Features::CX16),
        (is_x86_feature_detected!("adx"), Features::ADX),
        (is_x86_feature_detected!("sha"), Features::SHA),
        (is_x86_feature_detected!("rdrand"), Features::RDRND),
        (is_x86_feature_detected!("rdseed"), Features::RDSEED),
    ];
    detected.into_iter().filter(|entry| entry.0).map(|entry| entry.1).collect()
}

#[cfg(not(target_arch = "x86_64"))]
fn of_this_processor() -> Features {
    Features::empty()
}
