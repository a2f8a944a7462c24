//! `-march=native`.

use sancc_options::Processor;

#[cfg(target_arch = "x86_64")]
pub fn this_processor() -> Processor {
    use sancc_options::Features;

    /// A leaf and a subleaf of `cpuid`; a register, from `eax` to `edx`; and the features in its bits.
    const BITS: [(u32, u32, usize, &str); 10] = [
        (
            1,
            0,
            2,
            "0:sse3 1:pclmul 9:ssse3 12:fma 13:cx16 19:sse4.1 20:sse4.2 22:movbe 23:popcnt 25:aes 27:xsave 28:avx",
        ),
        (1, 0, 2, "29:f16c 30:rdrnd"),
        (7, 0, 1, "0:fsgsbase 3:bmi 5:avx2 8:bmi2 10:invpcid 11:rtm 16:avx512f 17:avx512dq 18:rdseed 19:adx"),
        (7, 0, 1, "21:avx512ifma 23:clflushopt 24:clwb 28:avx512cd 29:sha 30:avx512bw 31:avx512vl"),
        (7, 0, 2, "1:avx512vbmi 4:pku 5:waitpkg 6:avx512vbmi2 7:shstk 8:gfni 9:vaes 10:vpclmulqdq 11:avx512vnni"),
        (7, 0, 2, "12:avx512bitalg 14:avx512vpopcntdq 22:rdpid 25:cldemote 27:movdiri 28:movdir64b"),
        (7, 0, 3, "14:serialize 16:tsxldtrk"),
        (7, 1, 0, "4:avxvnni"),
        (13, 1, 0, "0:xsaveopt 1:xsavec 3:xsaves"),
        (20, 0, 1, "4:ptwrite"),
    ];
    const EXTENDED_BITS: [(u32, u32, usize, &str); 2] =
        [(0x8000_0001, 0, 2, "0:sahf 5:lzcnt 6:sse4a 8:prfchw 29:mwaitx"), (0x8000_0008, 0, 1, "0:clzero 9:wbnoinvd")];

    let ask = |leaf: u32, subleaf: u32| {
        // SAFETY: every x86-64 processor has the instruction. Newer versions of Rust know that.
        #[allow(unsafe_code, unused_unsafe)]
        let answer = unsafe { std::arch::x86_64::__cpuid_count(leaf, subleaf) };
        [answer.eax, answer.ebx, answer.ecx, answer.edx]
    };
    let mut features = Features::empty();
    for (leaf, subleaf, register, names) in BITS.into_iter().chain(EXTENDED_BITS) {
        let bits = if leaf <= ask(leaf & 0x8000_0000, 0)[0] { ask(leaf, subleaf)[register] } else { 0 };
        let entries = names.split(' ').filter_map(|entry| entry.split_once(':'));
        let present = entries.filter(|(bit, _)| bit.parse().is_ok_and(|bit: u32| bits >> bit & 1 == 1));
        features.extend(present.filter_map(|(_, name)| Features::named(name)));
    }
    // The system must save the registers too.
    for (is_usable, base) in
        [(is_x86_feature_detected!("avx"), Features::AVX), (is_x86_feature_detected!("avx512f"), Features::AVX512F)]
    {
        if !is_usable {
            features -= base.with_dependents();
        }
    }
    Processor { features: features.with_implied(), family: Some("") }
}

#[cfg(not(target_arch = "x86_64"))]
pub fn this_processor() -> Processor {
    Processor::default()
}
