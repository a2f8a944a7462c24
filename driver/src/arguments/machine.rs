//! The `-m` options.

use super::{Applied, State};
use sancc_options::Features;

const LEVEL_2: Features = Features::SSE4_2.union(Features::CX16);
const LEVEL_3: Features = LEVEL_2.union(Features::BMI).union(Features::BMI2).union(Features::LZCNT);
const CRYPTOGRAPHY: Features = Features::AES.union(Features::PCLMUL);

pub fn apply(state: &mut State, name: &str) -> Applied {
    let codegen = &mut state.invocation.codegen;
    let features = &mut codegen.target.features;
    if let Some(processor) = name.strip_prefix("arch=") {
        *features |= of_processor(processor).ok_or_else(|| format!("unknown processor in '-m{name}'"))?.with_implied();
    } else if let Some(feature) = Features::named(name) {
        *features |= feature.with_implied();
    } else if let Some(feature) = name.strip_prefix("no-").and_then(Features::named) {
        *features = features.iter().filter(|each| !each.with_implied().contains(feature)).collect();
    } else {
        match name {
            "red-zone" | "no-red-zone" => codegen.no_red_zone = name != "red-zone",
            "sse4" => *features |= Features::SSE4_2.with_implied(),
            // Each of these says what holds anyway.
            "64" | "sse" | "sse2" | "fpmath=sse" | "cmodel=small" | "no-avx" | "no-avx2" | "no-avx512f" => {}
            "omit-leaf-frame-pointer" | "no-omit-leaf-frame-pointer" => {}
            _ if name.starts_with("tune=") => {}
            _ => return Err(format!("unknown or unsupported argument '-m{name}'")),
        }
    }
    Ok(())
}

/// Those of a processor's features that sancc can use.
fn of_processor(name: &str) -> Option<Features> {
    Some(match name {
        "x86-64" | "k8" => Features::empty(),
        "nocona" => Features::SSE3 | Features::CX16,
        "core2" => Features::SSSE3 | Features::CX16,
        "x86-64-v2" | "nehalem" | "corei7" => LEVEL_2,
        "westmere" | "sandybridge" | "ivybridge" => LEVEL_2 | Features::PCLMUL,
        "x86-64-v3" | "x86-64-v4" => LEVEL_3,
        "haswell" | "broadwell" => LEVEL_3 | Features::PCLMUL,
        "skylake" | "alderlake" | "znver1" | "znver2" | "znver3" | "znver4" => LEVEL_3 | CRYPTOGRAPHY,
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
    ];
    detected.into_iter().filter(|entry| entry.0).map(|entry| entry.1).collect()
}

#[cfg(not(target_arch = "x86_64"))]
fn of_this_processor() -> Features {
    Features::empty()
}
