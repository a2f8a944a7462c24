//! The intrinsics of AVX and its successors, beside gcc's; and beside clang's, for those that only clang has. A quick
//! run takes a sample.

use sancc_tests::{CLANG, Checked, Sandbox, is_full_run};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

const HEADER: &str = "#include <immintrin.h>
    union vector {
        __m128 m128; __m128d m128d; __m128i m128i; __m256 m256; __m256d m256d; __m256i m256i;
        __m512 m512; __m512d m512d; __m512i m512i;
        unsigned char bytes[64]; unsigned short halves[32]; int ints[16]; long long longs[8]; float floats[16]; double doubles[8];
    };
    extern union vector v[5], indices32, indices64, out;
    extern unsigned char memory[1024];
    extern const struct call { const char *text; void (*run)(void); int is_tame; } calls[];
    #define KEEP(value) do { __auto_type result = value; __builtin_memcpy(&out, &result, sizeof result); } while (0)
";

const EXTENSIONS: &str = "avx avx2 fma f16c avxvnni vaes vpclmulqdq gfni avx512f avx512vl avx512bw avx512dq avx512cd \
    avx512vbmi avx512vbmi2 avx512vnni avx512ifma avx512bitalg avx512vpopcntdq";

/// One of every so many intrinsics is in the sample.
const SAMPLE_STEP: usize = 12;

/// Those that are macros in both compilers' headers.
const MACROS: [&str; 20] = [
    "_mm256_floor_ps(v[0].m256)",
    "_mm256_ceil_pd(v[0].m256d)",
    "_mm256_dpbusd_epi32(v[0].m256i, v[1].m256i, v[2].m256i)",
    "_mm_dpwssds_epi32(v[0].m128i, v[1].m128i, v[2].m128i)",
    "_mm512_setr_epi32(1, 2, 3, v[0].ints[0], 5, 6, 7, 8, 9, v[1].ints[0], 11, 12, 13, 14, 15, 16)",
    "_mm512_setr4_pd(v[0].doubles[0], 2, v[1].doubles[0], 4)",
    "_mm512_i32logather_epi64(indices32.m512i, memory + 512, 8)",
    "_mm512_mask_i32logather_pd(v[0].m512d, v[1].bytes[0], indices32.m512i, memory + 512, 4)",
    "(_mm512_i32loscatter_pd(memory + 512, indices32.m512i, v[0].m512d, 8), 0)",
    "(_mm512_mask_i32loscatter_epi64(memory + 512, v[1].bytes[0], indices32.m512i, v[0].m512i, 2), 0)",
    "_mm512_permutevar_epi32(v[0].m512i, v[1].m512i)",
    "_mm512_mask_permutevar_epi32(v[0].m512i, v[1].halves[0], v[2].m512i, v[3].m512i)",
    "_mm256_permutexvar_ps(v[0].m256i, v[1].m256)",
    "_mm256_maskz_cvt_roundps_ph(v[0].bytes[0], v[1].m256, 2)",
    "_mm_broadcastsi128_si256(v[0].m128i)",
    "_mm_broadcastsd_pd(v[0].m128d)",
    "_mm512_shuffle_epi32(v[0].m512i, _MM_PERM_BADC)",
    "_mm512_cmp_epu8_mask(v[0].m512i, v[1].m512i, _MM_CMPINT_GT)",
    "_mm256_cmp_ps(v[0].m256, v[1].m256, _CMP_NGT_UQ)",
    "_mm512_getmant_pd(v[0].m512d, _MM_MANT_NORM_p5_1, _MM_MANT_SIGN_nan)",
];

struct Prototype {
    is_void: bool,
    parameters: Vec<String>,
}

fn flags() -> String {
    EXTENSIONS.split_whitespace().map(|name| format!(" -m{name}")).collect()
}

fn is_own_header(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default().trim_end_matches("intrin.h");
    let others = ["fma4", "bf16", "fp16", "512er", "512pf", "5124", "vp2", "avxifma", "convert", "vnniint"];
    ["avx", "fma", "f16c", "vaes", "vpclmulqdq", "gfni"].iter().any(|start| name.starts_with(start))
        && !others.iter().any(|part| name.contains(part))
}

/// The functions that a compiler's headers define for our extensions.
fn prototypes(sandbox: &Sandbox, compiler: &str) -> Checked<BTreeMap<String, Prototype>> {
    // Only when it optimizes does gcc make functions of those that take constants.
    let text = sandbox.shell(&format!("echo '#include <immintrin.h>' | {compiler} -E -O2 -")).succeeded()?.stdout;
    let mut is_own = false;
    let lines = text.lines().filter(|line| {
        if let Some(path) = line.strip_prefix("# ").and_then(|marker| marker.split('"').nth(1)) {
            is_own = is_own_header(path);
        }
        is_own && !line.starts_with('#')
    });
    let text = lines.collect::<Vec<_>>().join(" ");
    let prototype = |definition: &str| {
        let (front, parameters) = definition.split('{').next()?.rsplit_once('(')?;
        let name = front.trim_end().rsplit([' ', ')']).next().filter(|name| !name.starts_with("__"))?;
        let parameters = parameters.split(')').next()?.split(',').filter(|ty| !matches!(ty.trim(), "void" | ""));
        let is_void = front.split_whitespace().any(|word| word == "void");
        Some((name.to_owned(), Prototype { is_void, parameters: parameters.map(String::from).collect() }))
    };
    Ok(text.split(" __inline").skip(1).filter_map(prototype).collect())
}

/// The values to try for a parameter that must be a constant. `from_end` counts from 0.
fn constants(name: &str, ty: &str, position: usize, from_end: usize) -> &'static [u32] {
    let has = |parts: &str| parts.split(' ').any(|part| name.contains(part));
    let is_number = !["__m1", "__m2", "__m5", "__mm", "*", "float", "double"].iter().any(|part| ty.contains(part));
    let is_rounding = from_end == 0
        && name.contains("_round")
        && !has("6_round_p _ph")
        && name.matches("round").count() > usize::from(has("roundscale"));
    match () {
        _ if !is_number || has("_set int2mask _cvtu32_mask _cvtu64_mask _cvtsh") => &[],
        _ if is_rounding
            && has("cvtt cmp comi _min _max getexp getmant fixup range reduce roundscale ps_pd ph_ps ss_sd") =>
        {
            &[4, 8]
        }
        _ if is_rounding => &[4, 8, 9, 10, 11],
        _ if has("_ph _sh") && has("cvt") => &[0, 1, 2, 3, 4],
        _ if has("cvt") || (has("insert_epi") && position == 1) => &[],
        _ if has("gather scatter") => &[1, 2, 4, 8],
        _ if has("getmant") => &[0, 2, 1],
        _ if has("insert_epi extract_epi") => [&[0, 3][..], &[0, 5, 7], &[0, 9, 15], &[0, 17, 31]]
            [["64", "32", "16", "8"].iter().position(|bits| name.ends_with(bits)).unwrap_or(0)],
        _ if has("insert extract") && name.starts_with("_mm512") && has("32x4 64x2") => &[0, 1, 2, 3],
        _ if has("insert extract") => &[0, 1],
        _ if has("_cmp_ep") => &[0, 1, 2, 4, 5, 6],
        _ if has("_cmp_ comi") => &[0, 3, 9, 20, 30],
        _ if has("clmul") => &[0, 1, 0x10, 0x11],
        _ if has("alignr_epi32 alignr_epi64") => &[0, 1],
        _ if has("lli_ rli_ rai_ alignr kshift") => &[0, 3, 9, 21, 70],
        _ if has("shldi shrdi") => &[0, 3, 15],
        _ if has("_pd shuffle_f shuffle_i") && has("shuffle permute_ blend") => &[0, 1, 2, 3],
        _ if has("range 6_round_p blend_epi32") => &[0, 2, 9, 11],
        _ => &[0, 0x1b, 0x74, 0xe3],
    }
}

fn argument(name: &str, ty: &str, position: usize, is_indices: bool) -> String {
    let source = format!("v[{}]", position % 5);
    let vector = ["m128i", "m128d", "m128", "m256i", "m256d", "m256", "m512i", "m512d", "m512"];
    match vector.into_iter().find(|word| ty.contains(word)) {
        _ if ty.contains('*') => {
            format!("(void *)(memory + {})", if name.contains("u2_") { 512 + 33 * position } else { 512 })
        }
        Some(vector) if is_indices => format!("indices{}.{vector}", if name.contains("_i32") { 32 } else { 64 }),
        Some(vector) => format!("{source}.{vector}"),
        None if ty.contains("float") => format!("{source}.floats[{}]", position / 5),
        None if ty.contains("double") => format!("{source}.doubles[{}]", position / 5),
        None => format!("({source}.longs[{}] >> {})", position / 5 % 8, position / 40 * 8),
    }
}

fn calls(name: &str, prototype: &Prototype) -> Vec<String> {
    let parameters = &prototype.parameters;
    let is_integers = |index: usize| parameters[index].contains("__m") && !parameters[index].contains("mask");
    let indices = parameters.iter().position(|ty| ty.contains('*')).and_then(|address| match () {
        () if name.contains("gather") && (name.starts_with("_mm512") || name.contains("mmask")) => Some(address - 1),
        () if name.contains("gather") || name.contains("scatter") => (address + 1..).find(|&index| is_integers(index)),
        () => None,
    });
    let lists: Vec<&[u32]> =
        (0..parameters.len()).map(|at| constants(name, &parameters[at], at, parameters.len() - 1 - at)).collect();
    let call = |attempt: Option<usize>| {
        let spell = |(position, ty): (usize, &String)| match (attempt, lists[position]) {
            (Some(attempt), list @ [_, ..]) => list[attempt % list.len()].to_string(),
            (None, [_, ..]) => "v[1].bytes[0] % 70".to_owned(),
            _ => argument(name, ty, position, indices == Some(position)),
        };
        let call = format!("{name}({})", Vec::from_iter(parameters.iter().enumerate().map(spell)).join(", "));
        match name
            .split_once("_cast")
            .and_then(|(_, rest)| ["128_", "256_p", "256_si5"].into_iter().find(|from| rest[2..].starts_with(from)))
        {
            _ if prototype.is_void => format!("({call}, 0)"),
            // The upper lanes may be anything.
            Some(_) => format!("({call})[1]"),
            None => call,
        }
    };
    let count = lists.iter().map(|list| list.len()).max().unwrap_or(0).max(1);
    let takes_variable = ["_slli_epi", "_srli_epi", "_srai_epi"].iter().any(|part| name.contains(part));
    (0..count).map(Some).chain(takes_variable.then_some(None)).map(call).collect()
}

fn program(calls: &[String]) -> String {
    let (mut text, mut table) = ("#include \"wide.h\"\n".to_owned(), String::new());
    for (index, call) in calls.iter().enumerate() {
        let name = call.trim_start_matches('(').split('(').next().unwrap_or_default();
        let has = |parts: &str| parts.split(' ').any(|part| name.contains(part));
        let is_tame = has("_ps _pd _ss _sd") && has("add sub mul _dp_ reduce_m");
        let _ = writeln!(text, "void call{index}(void) {{ KEEP({call}); }}");
        let _ = writeln!(table, "{{\"{call}\", call{index}, {}}},", u8::from(is_tame));
    }
    format!("{text}const struct call calls[] = {{\n{table}{{0}}}};")
}

/// The calls that gcc is the judge of, and those that clang is.
fn chosen_calls(sandbox: &Sandbox, step: usize) -> Checked<[Vec<String>; 2]> {
    let (gcc, mut clang) = (prototypes(sandbox, "gcc")?, prototypes(sandbox, CLANG)?);
    assert!(gcc.len() > 4400 && clang.len() > 3000, "only {} and {} were found", gcc.len(), clang.len());
    clang.retain(|name, _| !gcc.contains_key(name));
    let calls_of = |all: &BTreeMap<String, Prototype>| -> Vec<String> {
        let sample = all.iter().step_by(step).filter(|(name, _)| !name.contains("undefined"));
        sample.flat_map(|(name, prototype)| calls(name, prototype)).collect()
    };
    Ok([calls_of(&gcc), [calls_of(&clang), MACROS.map(String::from).into()].concat()])
}

/// The extensions that this processor lacks.
fn lacking(sandbox: &Sandbox) -> Checked<Vec<&'static str>> {
    let macros = sandbox.shell("gcc -march=native -dM -E -xc /dev/null").succeeded()?.stdout;
    Ok(EXTENSIONS
        .split_whitespace()
        .filter(|name| !macros.contains(&format!(" __{}__ ", name.to_uppercase())))
        .collect())
}

/// The numbers of the calls that sancc refuses under these flags.
fn refused(sandbox: &Sandbox, flags: &str) -> BTreeSet<usize> {
    let outcome = sandbox.shell(&format!("$CC -w -ferror-limit=0 -fno-caret-diagnostics {flags} -c calls.c"));
    outcome.stderr.split("which 'call").skip(1).filter_map(|rest| rest.split('\'').next()?.parse().ok()).collect()
}

#[test]
fn they_give_what_gccs_and_clangs_do() -> Checked {
    let sandbox = Sandbox::with_files(&[("wide.h", HEADER), ("driver.c", include_str!("wide_driver.c"))]);
    let absent: String = lacking(&sandbox)?.iter().map(|name| format!(" -mno-{name}")).collect();
    let flags = flags() + &absent;
    let chosen = chosen_calls(&sandbox, if is_full_run() { 1 } else { SAMPLE_STEP })?;
    for (mut calls, judge) in chosen.into_iter().zip(["gcc -O1", CLANG]) {
        sandbox.write("calls.c", program(&calls));
        let (unrunnable, mut numbers) = (refused(&sandbox, &flags), 0..);
        assert!(!absent.is_empty() || unrunnable.is_empty());
        calls.retain(|_| numbers.next().is_some_and(|number| !unrunnable.contains(&number)));
        sandbox.write("calls.c", program(&calls));
        let script = format!(
            "$CC -O1 -c driver.c; {judge} -w {flags} calls.c driver.o; ./a.out > expected
            $CC -w {flags} -O2 -S calls.c; $CC -w {flags} -O1 -S -emit-llvm calls.c
            for command in '$CC -O0 calls.c' '$CC -O2 calls.c' 'gcc calls.s' '$CC calls.ll' '{CLANG} calls.ll'; do
                eval $command -w {flags} driver.o; ./a.out | diff expected -
            done
            for sanitizer in 'memory -DSHADOWS' address,undefined; do
                $CC -w {flags} -O1 -verify-each -fsanitize=$sanitizer calls.c driver.c; ./a.out | uniq | diff expected -
            done"
        );
        sandbox.shell(&script).succeeded()?;
    }
    Ok(())
}

/// For each function, its mnemonics, less what depends on which operand is overwritten.
fn mnemonics(assembly: &str) -> BTreeMap<usize, BTreeSet<String>> {
    let of_function = |text: &str| {
        let words = text.lines().filter_map(|line| line.split_whitespace().find(|word| !word.starts_with('{')));
        let same = |word: &str| word.replace("132", "213").replace("231", "213").replace("vpermi2", "vpermt2");
        Some((text.split_once(">:")?.0.parse().ok()?, words.filter(|word| word.starts_with('v')).map(same).collect()))
    };
    assembly.split("\n<call").filter_map(of_function).collect()
}

/// Wherever gcc has one instruction that is no plain move, bitwise operation or comparison.
#[test]
fn they_are_the_instructions_that_gcc_chooses() -> Checked {
    let sandbox = Sandbox::with_files(&[("wide.h", HEADER)]);
    let has_all_but_vnni = lacking(&sandbox)?.iter().all(|&name| name == "avxvnni");
    let [mut calls, _] = chosen_calls(&sandbox, 1)?;
    // For these, gcc may take another instruction that does the same.
    let flexible = "set cast zext insert extract broadcast blend perm shuffle align unpack movedup reduce_ _cmp lli_ rli_ \
        rai_ mask_mov _rol_ _ror_ 6_round_p comi msub_round subadd_round nmadd_round";
    calls.retain(|call| !flexible.split(' ').any(|part| call.contains(part)));
    if has_all_but_vnni && !is_full_run() {
        calls.retain(|call| call.contains("_dp"));
    }
    sandbox.write("calls.c", program(&calls));
    let [expected, found] = ["gcc", "$CC"].map(|compiler| {
        let script =
            format!("{compiler} -w -O1 -fno-asynchronous-unwind-tables {} -c calls.c; objdump -d -M intel --no-show-raw-insn --no-addresses calls.o", flags());
        sandbox.shell(&script).succeeded().map(|outcome| mnemonics(&outcome.stdout))
    });
    let mut differences = String::new();
    let plain = "vmov vzeroupper vpxor vxor vpand vand vpor vor vpternlog vpcmpeq vinsert vextract vpbroadcast vbroadcast vlddqu";
    for ((call, mut expected), found) in calls.iter().zip(expected?.into_values()).zip(found?.into_values()) {
        expected.retain(|word| !plain.split(' ').any(|start| word.starts_with(start)));
        if expected.len() == 1 && !expected.is_subset(&found) {
            let _ = writeln!(differences, "{call}: {expected:?} but {found:?}");
        }
    }
    if differences.is_empty() { Ok(()) } else { Err(differences) }
}
