//! The `-m` options.

use sancc_options::{CodeGenOptions, Features, Processor, Target};
use sancc_support::{Result, error};

/// SSE4.2 brings these with it, but does not need them.
const COMPANIONS: Features = Features::POPCNT.union(Features::CRC32);

/// The last `-march=` counts, and flags for single features override it wherever they stand.
#[derive(Default)]
pub struct Choices {
    processor: Processor,
    switches: Vec<(Features, bool)>,
    no_avx: bool,
}

impl Choices {
    pub fn apply_to(&self, target: &mut Target) {
        let needs = |feature: Features| feature | (feature.with_implied() - COMPANIONS);
        let (mut features, mut refused) = (self.processor.features.with_implied(), Features::empty());
        for &(feature, on) in &self.switches {
            refused.set(feature, !on);
            features = match on {
                true => features | needs(feature),
                false => features.iter().filter(|&each| !needs(each).contains(feature)).collect(),
            };
        }
        target.features = features | (features.with_implied() - refused);
        target.processor = self.processor.family;
    }

    /// Whether clang would have AVX, and so pass wide vectors in registers.
    pub fn has_avx(&self, target: &Target) -> bool {
        self.processor.has_avx && !self.no_avx && target.features.contains(Features::SSE4_2)
    }
}

pub fn apply(choices: &mut Choices, codegen: &mut CodeGenOptions, name: &str) -> Result<()> {
    let (base, on) = name.strip_prefix("no-").map_or((name, true), |base| (base, false));
    if let Some(processor) = name.strip_prefix("arch=") {
        let named = if processor == "native" { Some(this_processor()) } else { Processor::named(processor) };
        choices.processor = named.ok_or_else(|| format!("unknown processor in '-m{name}'"))?;
    } else if let Some(feature) = Features::named(base) {
        choices.switches.retain(|switch| switch.0 != feature);
        choices.switches.push((feature, on));
    } else {
        match (base, on) {
            ("red-zone", _) => codegen.no_red_zone = !on,
            ("sse4", _) => choices.switches.push((if on { Features::SSE4_2 } else { Features::SSE4_1 }, on)),
            ("mmx", _) => codegen.target.announces_mmx = on,
            ("fxsr", _) => codegen.target.lacks_fxsr = !on,
            ("tls-dialect=gnu" | "tls-dialect=gnu2", true) => codegen.tls_descriptors = base.ends_with('2'),
            (_, false) if is_absent(base) => choices.no_avx |= base == "avx",
            _ if IGNORED.contains(&name) || name.starts_with("tune=") => {}
            _ => return Err(error!("unknown or unsupported argument '-m{name}'")),
        }
    }
    Ok(())
}

/// Each says what holds anyway, or gives a leave that sancc does not take.
const IGNORED: [&str; 8] = [
    "64",
    "sse",
    "sse2",
    "fpmath=sse",
    "cmodel=small",
    "asm=att",
    "omit-leaf-frame-pointer",
    "no-omit-leaf-frame-pointer",
];

/// The flags for single extensions.
pub fn extension_flags() -> impl Iterator<Item = String> {
    Features::all().names().chain(["mmx", "fxsr", "sse4"].map(String::from)).map(|name| format!("-m{name}"))
}

pub fn ignored_flags() -> impl Iterator<Item = String> {
    IGNORED.iter().chain(&["tune="]).map(|name| format!("-m{name}"))
}

/// Extensions that have no intrinsics here, and so can only be turned off.
fn is_absent(name: &str) -> bool {
    name.starts_with("avx")
        || ["fma", "fma4", "f16c", "xop", "sse4a", "3dnow", "vaes", "vpclmulqdq", "gfni"].contains(&name)
}

#[cfg(target_arch = "x86_64")]
fn this_processor() -> Processor {
    // The library cannot detect SAHF or PRFCHW, but every processor with SSSE3 has the one, and with ADX the other.
    let detected = [
        (is_x86_feature_detected!("sse3"), Features::SSE3),
        (is_x86_feature_detected!("ssse3"), Features::SSSE3 | Features::SAHF),
        (is_x86_feature_detected!("sse4.1"), Features::SSE4_1),
        (is_x86_feature_detected!("sse4.2"), Features::SSE4_2),
        (is_x86_feature_detected!("popcnt"), Features::POPCNT),
        (is_x86_feature_detected!("lzcnt"), Features::LZCNT),
        (is_x86_feature_detected!("bmi1"), Features::BMI),
        (is_x86_feature_detected!("bmi2"), Features::BMI2),
        (is_x86_feature_detected!("aes"), Features::AES),
        (is_x86_feature_detected!("pclmulqdq"), Features::PCLMUL),
        (is_x86_feature_detected!("cmpxchg16b"), Features::CX16),
        (is_x86_feature_detected!("adx"), Features::ADX | Features::PRFCHW),
        (is_x86_feature_detected!("sha"), Features::SHA),
        (is_x86_feature_detected!("rdrand"), Features::RDRND),
        (is_x86_feature_detected!("rdseed"), Features::RDSEED),
        (is_x86_feature_detected!("movbe"), Features::MOVBE),
        (is_x86_feature_detected!("xsave"), Features::XSAVE),
    ];
    let features = detected.into_iter().filter(|entry| entry.0).map(|entry| entry.1).collect();
    Processor { features, family: Some(""), has_avx: is_x86_feature_detected!("avx") }
}

#[cfg(not(target_arch = "x86_64"))]
fn this_processor() -> Processor {
    Processor::default()
}
