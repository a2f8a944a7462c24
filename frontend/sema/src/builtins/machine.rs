//! The builtins that stand for x86 instructions or ask about the processor.

use crate::*;

/// A builtin that lowering turns into a fixed assembly statement.
#[derive(PartialEq, Eq)]
pub struct MachineBuiltin {
    name: &'static str,
    /// In the letters of the library's table.
    pub(super) signature: &'static str,
    pub(super) family: Type,
    /// In the IR's spelling. The result, if there is one, is operand 0.
    pub template: &'static str,
    /// The constraint of the result, if there is one, then that of each argument.
    pub constraints: &'static [&'static str],
    pub clobbers: &'static [&'static str],
    pub is_volatile: bool,
}

const fn computes(
    name: &'static str,
    signature: &'static str,
    family: Type,
    template: &'static str,
    constraints: &'static [&'static str],
) -> MachineBuiltin {
    MachineBuiltin { name, signature, family, template, constraints, clobbers: &[], is_volatile: false }
}

const fn acts(
    name: &'static str,
    signature: &'static str,
    template: &'static str,
    constraints: &'static [&'static str],
    clobbers: &'static [&'static str],
) -> MachineBuiltin {
    MachineBuiltin { name, signature, family: QUAD, template, constraints, clobbers, is_volatile: true }
}

const QUAD: Type = Type::UNSIGNED_LONG_LONG;
const ACCUMULATES: &[&str] = &["r", "0", "r"];
const THREE_REGISTERS: &[&str] = &["r", "r", "r"];

/// The comments are for MemorySanitizer, as in the intrinsics' headers.
#[rustfmt::skip]
static BUILTINS: [MachineBuiltin; 24] = [
    computes("ia32_crc32qi", "uuT", Type::UNSIGNED_CHAR, "/* shadow lanes 128 */ crc32b $2, $0", ACCUMULATES),
    computes("ia32_crc32hi", "uuT", Type::UNSIGNED_SHORT, "/* shadow lanes 128 */ crc32w $2, $0", ACCUMULATES),
    computes("ia32_crc32si", "TTT", Type::UNSIGNED, "/* shadow lanes 128 */ crc32l $2, $0", ACCUMULATES),
    computes("ia32_crc32di", "TTT", QUAD, "/* shadow lanes 128 */ crc32q $2, $0", ACCUMULATES),
    computes("ia32_pdep_si", "TTT", Type::UNSIGNED, "/* shadow steered 128 */ pdep $2, $1, $0", THREE_REGISTERS),
    computes("ia32_pdep_di", "TTT", QUAD, "/* shadow steered 128 */ pdep $2, $1, $0", THREE_REGISTERS),
    computes("ia32_pext_si", "TTT", Type::UNSIGNED, "/* shadow steered 128 */ pext $2, $1, $0", THREE_REGISTERS),
    computes("ia32_pext_di", "TTT", QUAD, "/* shadow steered 128 */ pext $2, $1, $0", THREE_REGISTERS),
    computes("ia32_bzhi_si", "TTT", Type::UNSIGNED, "/* shadow steered 128 */ bzhi $2, $1, $0", THREE_REGISTERS),
    computes("ia32_bzhi_di", "TTT", QUAD, "/* shadow steered 128 */ bzhi $2, $1, $0", THREE_REGISTERS),
    computes("ia32_bextr_u32", "TTT", Type::UNSIGNED, "/* shadow steered 128 */ bextr $2, $1, $0", THREE_REGISTERS),
    computes("ia32_bextr_u64", "TTT", QUAD, "/* shadow steered 128 */ bextr $2, $1, $0", THREE_REGISTERS),
    acts("ia32_pause", "v", "pause", &[], &["memory"]),
    acts("ia32_lfence", "v", "lfence", &[], &["memory"]),
    acts("ia32_sfence", "v", "sfence", &[], &["memory"]),
    acts("ia32_mfence", "v", "mfence", &[], &["memory"]),
    acts("ia32_emms", "v", "emms", &[], &[]),
    acts("ia32_clflush", "vP", "clflush ($0)", &["r"], &["memory"]),
    acts("ia32_rdtsc", "T", "rdtsc; shl $$32, %rdx; or %rdx, %rax", &["{ax}"], &["dx"]),
    acts("readcyclecounter", "T", "rdtsc; shl $$32, %rdx; or %rdx, %rax", &["{ax}"], &["dx"]),
    acts("ia32_rdpmc", "Ti", "rdpmc; shl $$32, %rdx; or %rdx, %rax", &["{ax}", "{cx}"], &["dx"]),
    acts("ia32_xgetbv", "Tu", "xgetbv; shl $$32, %rdx; or %rdx, %rax", &["{ax}", "{cx}"], &["dx"]),
    acts("ia32_readeflags_u64", "T", "pushfq; pop $0", &["r"], &[]),
    // Garbage collectors call it to have the callers' registers saved on the stack.
    acts("unwind_init", "v", "", &[], &["bx", "bp", "r12", "r13", "r14", "r15", "memory"]),
];

impl MachineBuiltin {
    pub(super) fn named(name: &str) -> Option<u8> {
        BUILTINS.iter().position(|builtin| builtin.name == name).map(|index| index as u8)
    }

    pub fn at(index: u8) -> &'static Self {
        &BUILTINS[usize::from(index)]
    }
}

/// In the order of their bits in libgcc's `__cpu_model` and then `__cpu_features2`. A dash has no name in clang.
const FEATURES: &str = "cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop fma avx512f \
    bmi bmi2 aes pclmul avx512vl avx512bw avx512dq avx512cd avx512er avx512pf avx512vbmi avx512ifma avx5124vnniw \
    avx5124fmaps avx512vpopcntdq avx512vbmi2 gfni vpclmulqdq avx512vnni avx512bitalg avx512bf16 avx512vp2intersect \
    - - adx - cldemote clflushopt clwb clzero cx16 - enqcmd f16c fsgsbase - - - sahf 64bit lwp lzcnt movbe movdir64b \
    movdiri mwaitx - pconfig pku - prfchw ptwrite rdpid rdrnd rdseed rtm serialize sgx sha shstk tbm tsxldtrk vaes \
    waitpkg wbnoinvd xsave xsavec xsaveopt xsaves amx-tile amx-int8 amx-bf16 uintr hreset kl - widekl avxvnni \
    avx512fp16 x86-64 x86-64-v2 x86-64-v3 x86-64-v4";

pub(super) fn feature_bit(name: &[u8]) -> Option<u8> {
    FEATURES.split(' ').position(|known| known != "-" && known.as_bytes() == name).map(|bit| bit as u8)
}

/// The makers' numbers in `__cpu_model`.
pub(super) fn maker_number(name: &[u8]) -> Option<u8> {
    [&b"intel"[..], b"amd"].iter().position(|known| *known == name).map(|index| index as u8 + 1)
}
