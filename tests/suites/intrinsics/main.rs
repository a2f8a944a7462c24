//! Calls each intrinsic that gcc's headers have for our extensions on edge and seeded random values, and compares the
//! results with those of gcc's build.

mod extensions;
mod wide;

use sancc_tests::{CLANG, Checked, Sandbox};
use std::fmt::Write;

const PRELUDE: &str = r#"
#include <stdio.h>
#include <string.h>
#include <x86intrin.h>
static union { __m128i i; __m128 s; __m128d d; __m64 m; long long n; unsigned short halves[8]; } v[3], out;
static unsigned long long state, sum;
static unsigned next(void) { return (state = state * 6364136223846793005ULL + 1442695040888963407ULL) >> 40; }
static void fill(int round, int avoids_nan) {
    static const unsigned short edges[] = {0, 0, 0, 1, 0x7f, 0x80, 0x3f80, 0x7fff, 0x8000, 0xffff};
    for (int which = 0; which < 3; which++)
        for (int half = 0; half < 8; half++) {
            v[which].halves[half] = round % 2 ? next() : edges[next() % 10];
            if (avoids_nan && (v[which].halves[half] & 0x7f80) == 0x7f80) v[which].halves[half] ^= 0x3800;
        }
    if (round % 5 == 0) v[1].n = next() % 70;
    if (round % 7 == 0) v[1] = v[0];
    if (round % 11 == 3) v[round % 2].s = (__m128){(int)next() % 700 / 2.f, -2.5f, 3.5f, (int)next() - 0x800000};
    if (round % 11 == 6) v[round % 2].d = (__m128d){(int)next() % 700 / 2., -2.5};
    out = v[2];
}
static void mix(const void *bytes, size_t size) { while (size--) sum = sum * 1000003 + ((const char *)bytes)[size]; }
#define TEST(name, floats, call) do { \
    state = sum = 1; \
    for (int round = 0; round < 200; round++) { \
        fill(round, floats); \
        __auto_type result = call; \
        mix(&result, sizeof result), mix(&out, 16); \
    } \
    printf("%s %llx\n", name, sum); } while (0)
"#;

const FLAGS: &str = "-w -msse4.2 -maes -mpclmul -mbmi -mbmi2 -mlzcnt -mpopcnt -madx -msha";

/// gcc's headers, without `intrin.h`.
const HEADERS: [&str; 14] =
    ["mm", "xmm", "emm", "pmm", "tmm", "smm", "wmm", "popcnt", "bmi", "bmi2", "lzcnt", "adx", "sha", "ia32"];

/// These have no result that two runs must agree on, need privileges, or would change the state for the others.
/// They are compiled, and not run.
const NOT_RUN: [&str; 10] = [
    "undefined",
    "_MM_SET_",
    "_mm_setcsr",
    "_mm_getcsr",
    "_MM_GET_EXCEPTION_STATE",
    "rdtsc",
    "rdpmc",
    "eflags",
    "monitor",
    "mwait",
];

/// Those that are macros in gcc's headers too.
const MACROS: [&str; 20] = [
    "_mm_ceil_ps(v[0].s)",
    "_mm_ceil_pd(v[0].d)",
    "_mm_ceil_ss(v[0].s, v[1].s)",
    "_mm_ceil_sd(v[0].d, v[1].d)",
    "_mm_floor_ps(v[0].s)",
    "_mm_floor_pd(v[0].d)",
    "_mm_floor_ss(v[0].s, v[1].s)",
    "_mm_floor_sd(v[0].d, v[1].d)",
    "_mm_test_all_zeros(v[0].i, v[1].i)",
    "_mm_test_all_ones(_mm_cmpeq_epi8(v[0].i, v[1].i))",
    "_mm_test_mix_ones_zeros(v[0].i, v[1].i)",
    "_rotl(v[0].n, v[1].n & 31) + _rotr(v[2].n, v[1].n & 31)",
    "_lrotl(v[0].n, v[1].n & 63) + _lrotr(v[2].n, v[1].n & 63)",
    "_rotwl(v[0].n, v[1].n & 15) + _rotwr(v[2].n, v[1].n & 15)",
    "_bswap(v[0].n) + _bswap64(v[1].n)",
    "_popcnt32(v[0].n) + _popcnt64(v[1].n)",
    "_bit_scan_forward(v[0].n | 1 << 20) * 64 + _bit_scan_reverse(v[1].n | 8)",
    "({ float x; _MM_EXTRACT_FLOAT(x, v[0].s, 2); x; })",
    "_mm_add_ps(_MM_PICK_OUT_PS(v[0].s, 3), _mm_insert_ps(v[0].s, v[1].s, _MM_MK_INSERTPS_NDX(1, 2, 9)))",
    "({ _MM_TRANSPOSE4_PS(v[0].s, v[1].s, v[2].s, out.s); (__m128i)v[0].s ^ v[1].i + v[2].i; })",
];

/// The values to try for the last parameter, if that must be a constant.
fn constants(name: &str) -> &'static [u32] {
    let has = |parts: &str| parts.split(' ').any(|part| name.contains(part));
    match () {
        _ if has("blend_pd shuffle_pd sha1rnds4 prefetch _pextrw _pinsrw") => &[0, 1, 2, 3],
        _ if has("extract_epi64 insert_epi64") => &[0, 1],
        _ if has("extract_epi8 insert_epi8 blend_ps") => &[0, 5, 15],
        _ if has("extract_epi16 insert_epi16") => &[0, 5, 7],
        _ if has("_mm_extract insert_epi32 insert_pi16") => &[0, 1, 3],
        _ if has("_round_") => &[8, 9, 10, 11, 4],
        _ if has("_cmpestr _cmpistr") => &[0, 0x0c, 0x19, 0x46, 0x7b],
        _ if has("clmulepi64") => &[0, 1, 0x10, 0x11],
        _ if has("lli_si128 rli_si128 alignr") => &[0, 3, 9, 16, 21, 40],
        _ if has(
            "shuffle_ps shuffle_epi32 shufflehi shufflelo shuffle_pi16 pshufw blend_epi16 insert_ps _dp_ mpsadbw keygen",
        ) =>
        {
            &[0, 0x1b, 0x74, 0xff]
        }
        _ => &[],
    }
}

fn argument(name: &str, position: usize, ty: &str) -> String {
    let source = format!("v[{}]", position % 3);
    match ty {
        _ if ty.contains('*') => "(void *)&out".to_owned(),
        _ if ty.contains("__m128i") => source + ".i",
        _ if ty.contains("__m128d") => source + ".d",
        _ if ty.contains("__m128") => source + ".s",
        _ if ty.contains("__m64") => source + ".m",
        _ if name.contains("cmpestr") => format!("{source}.n % 20"),
        // A bit scan of zero has no defined result.
        _ if name.starts_with("__bsf") || name.starts_with("__bsr") => format!("{source}.n | 1 << 20"),
        _ => format!("({source}.n >> {})", position / 3 * 8),
    }
}

/// The text that comes from the headers of our extensions.
fn own_text(preprocessed: &str) -> String {
    let mut is_own = false;
    let lines = preprocessed.lines().filter(|line| {
        if line.starts_with("# ") {
            is_own = HEADERS.iter().any(|header| line.contains(&format!("/{header}intrin.h")));
        }
        is_own && !line.starts_with('#')
    });
    lines.collect::<Vec<_>>().join(" ")
}

/// Calls of each function that the text defines.
fn calls(text: &str) -> Vec<String> {
    let mut calls = Vec::new();
    for definition in text.split("extern __inline").skip(1) {
        let Some((before, after)) = definition.split_once("__attribute__") else { continue };
        let Some((head, rest)) = after.split_once("))").and_then(|parts| parts.1.split_once('(')) else { continue };
        let (name, parameters) = (head.split_whitespace().last().unwrap_or_default(), rest.split(')').next());
        let parameters = parameters.unwrap_or_default().split(',').filter(|ty| !matches!(ty.trim(), "void" | ""));
        let arguments: Vec<String> = parameters.enumerate().map(|(index, ty)| argument(name, index, ty)).collect();
        let is_shift =
            ["_slli_", "_srli_", "_srai_"].iter().any(|part| name.contains(part)) && constants(name).is_empty();
        let fixed = if is_shift { &[0, 5, 31, 70] } else { constants(name) };
        let lists = fixed.iter().map(|last| [&arguments[..arguments.len() - 1], &[last.to_string()]].concat());
        for list in lists.chain((is_shift || fixed.is_empty()).then(|| arguments.clone())) {
            let call = format!("{name}({})", list.join(", "));
            calls.push(if before.trim() == "void" || head.contains("void") { format!("({call}, 0)") } else { call });
        }
    }
    calls
}

#[test]
fn intrinsics_agree_with_gcc() -> Checked {
    let sandbox = Sandbox::default();
    // Only when it optimizes does gcc make functions of those that take constants.
    let header = sandbox.shell("echo '#include <x86intrin.h>' | gcc -E -O2 -").succeeded()?.stdout;
    let calls = [calls(&own_text(&header)), MACROS.map(String::from).into()].concat();
    assert!(calls.len() > 950, "only {} calls were found", calls.len());
    let (mut program, mut main) = (PRELUDE.to_owned(), String::new());
    for (index, call) in calls.iter().enumerate() {
        // Which NaN an operation passes on depends on the order that the compiler gives its operands.
        // For a NaN, gcc 12's `comi` functions give the bare flags, and not what Intel specifies.
        let floats = ["_ps(", "_pd(", "_ss(", "_sd("].iter().any(|suffix| call.contains(suffix));
        let floats =
            u8::from(floats && ["add", "sub", "mul", "div", "_dp_", "comi"].iter().any(|part| call.contains(part)));
        let _ = writeln!(program, "void test{index}(void) {{ TEST(\"{call}\", {floats}, ({call})); }}");
        if call.contains("_sha") {
            let _ = writeln!(main, "if (has_sha) test{index}();");
        } else if !NOT_RUN.iter().any(|word| call.contains(word)) {
            let _ = writeln!(main, "test{index}();");
        }
    }
    let start = "int main(void) { int has_sha = __builtin_cpu_supports(\"sha\");";
    sandbox.write("calls.c", format!("{program}{start}\n{main}}}"));
    let script = format!(
        "gcc {FLAGS} calls.c && ./a.out > expected
        for flags in -O0 -O2 '-O1 -fsanitize=memory'; do $CC {FLAGS} $flags -verify-each calls.c; ./a.out | diff expected -; done
        $CC {FLAGS} -O1 -S -emit-llvm calls.c
        for compiler in $CC {CLANG}; do $compiler -w calls.ll; ./a.out | diff expected -; done"
    );
    sandbox.shell(&script).succeeded().map(drop)
}

#[test]
fn processor_queries_agree_with_gcc() -> Checked {
    let features = "sse4.2 avx2 bmi2 avx512vbmi2 gfni vpclmulqdq adx clzero f16c lzcnt movbe pku rdpid rdrnd rdseed sha \
        vaes xsavec avxvnni x86-64 x86-64-v2 x86-64-v3 x86-64-v4";
    let tests = features.split(' ').map(|name| ("supports", name)).chain([("is", "intel"), ("is", "amd")]);
    let body: String =
        tests.map(|(query, name)| format!("printf(\"{name} %d\\n\", !!__builtin_cpu_{query}(\"{name}\"));")).collect();
    let sandbox = Sandbox::default();
    sandbox.write("ask.c", format!("#include <stdio.h>\nint main(void) {{ __builtin_cpu_init(); {body} }}"));
    sandbox.shell("gcc ask.c && ./a.out > expected; $CC ask.c && ./a.out | diff expected -").succeeded().map(drop)
}

#[test]
fn rows_are_functions_that_their_headers_make_known() -> Checked {
    let sandbox = Sandbox::with_files(&[
        (
            "address.c",
            "#include <x86intrin.h>
            static inline __attribute__((always_inline)) __m128i picked(__m128i a, int how) { return _mm_shuffle_epi32(a, how); }
            __m128i (*volatile least)(__m128i, __m128i) = _mm_min_epu8;
            #ifndef _mm_shuffle_epi32
            #error no macro
            #endif
            __m128i _mm_shuffle_epi32(__m128i, int), _mm_min_epu8(__m128i, __m128i);
            unsigned long long __rdtscp(unsigned *), (*counter)(unsigned *) = __rdtscp;
            void (*save)(void *, unsigned long long) = _xsave, (*watch)(const void *, unsigned, unsigned) = _mm_monitor;
            unsigned (*volatile sum)(unsigned, unsigned char) = _mm_crc32_u8;
            int main(void) {
                __m128i a = least(_mm_set_epi32(9, 2, 9, 9), _mm_set1_epi32(5));
                return _mm_cvtsi128_si32(picked(a, 2)) != 2 || sum(0, 1) != 0xf26b8303;
            }",
        ),
        ("unknown.c", "#include <emmintrin.h>\n__m128i f(__m128i a) { return _mm_abs_epi8(a); }"),
        ("own.c", "#include <emmintrin.h>\nstatic int _mm_abs_epi8(int a) { return a; } int main(void) { return _mm_abs_epi8(0); }"),
        ("variable.c", "#include <emmintrin.h>\n__m128i f(__m128i a, int how) { return _mm_shuffle_epi32(a, how); }"),
    ]);
    sandbox.expect("$CC -O2 -verify-each address.c; ./a.out; $CC own.c; ./a.out", "")?;
    for (file, message) in [
        ("unknown.c", "undeclared function '_mm_abs_epi8'"),
        ("variable.c", "argument 2 of '_mm_shuffle_epi32' must be a constant"),
    ] {
        let outcome = sandbox.shell(&format!("$CC -O2 -c {file}"));
        outcome.require(|outcome| outcome.status == 1 && outcome.stderr.contains(message), message)?;
    }
    Ok(())
}

/// Using one needs no flag, so a program may test the processor first. The rounding mode may change between two.
#[test]
fn rows_stay_behind_their_tests_and_see_the_rounding_mode() -> Checked {
    let source = "#include <x86intrin.h>
        __m128i guarded(__m128i a, int has_it, int n) { __m128i b = a; while (n--) if (has_it) b ^= _mm_aesimc_si128(a); return b; }
        volatile float half = 2.5f;
        int main(void) {
            __m128 a = _mm_set1_ps(half);
            int nearest = _mm_cvtss_si32(a);
            _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
            return nearest != 2 || _mm_cvtss_si32(a) != 3;
        }";
    let sandbox = Sandbox::with_files(&[("rows.c", source)]);
    sandbox.expect("$CC -O2 rows.c; ./a.out", "")?;
    let dump = sandbox.shell("$CC -O2 -S -emit-llvm rows.c -o -").succeeded()?.stdout;
    let before = dump.split("\"_mm_aesimc_si128\"").next().unwrap_or_default();
    assert!(before.contains("icmp ne i32 %1, 0") && before.matches("br i1").count() >= 2, "{dump}");
    Ok(())
}

#[test]
fn the_headers_have_no_assembly() -> Checked {
    Sandbox::default()
        .expect("echo '#include <x86intrin.h>' | $CC -ffreestanding -E -P - > all; echo '#include <x86intrin.h>' | $CC -E -dM - | grep -iE ' _+(m|simd)' >> all; grep -c asm all || :", "0\n")
}

#[test]
fn rows_round_and_raise_flags_where_the_environment_counts() -> Checked {
    let source = "#include <fenv.h>
        #include <xmmintrin.h>
        __attribute__((noinline)) static int convert(__m128 a) { return _mm_cvtss_si32(a); }
        volatile float half = 1.5f;
        int main(void) {
            __m128 a = {half};
            int nearest = convert(a);
            fesetround(FE_DOWNWARD);
            int down = convert(a);
            feclearexcept(FE_ALL_EXCEPT);
            _mm_sqrt_ps(-a);
            return nearest != 2 || down != 1 || !fetestexcept(FE_INVALID);
        }";
    let script = "$CC -O1 -frounding-math -S -emit-llvm strict.c
        for arguments in '-O0 strict.c' '-O2 strict.c' '-O2 -flto=thin strict.c' '-O2 strict.ll'; do
            $CC -frounding-math $arguments -lm; ./a.out
        done";
    Sandbox::with_files(&[("strict.c", source)]).shell(script).succeeded().map(drop)
}
