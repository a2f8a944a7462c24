//! Calls each intrinsic of our headers on edge and seeded random values, and compares the results with gcc's.

use sancc_tests::{Checked, Sandbox, repository};
use std::fmt::Write;

const PRELUDE: &str = r#"
#include <stdio.h>
#include <string.h>
#include <x86intrin.h>
static union { __m128i i; __m128 s; __m128d d; long long n; unsigned short halves[8]; } v[3], out;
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

/// These have no result that two runs must agree on, or no counterpart in gcc's headers.
const LEFT_OUT: [&str; 9] =
    ["fence", "pause", "csr", "clflush", "rdtsc", "xgetbv", "mulx_u32", "_mm_malloc", "_mm_free"];

fn argument(position: usize, ty: &str) -> String {
    let field = match ty {
        _ if ty.contains('*') => return "(void *)&out".to_owned(),
        _ if ty.contains("__m128i") => "i",
        _ if ty.contains("__m128d") => "d",
        _ if ty.contains("__m128") => "s",
        _ => return format!("(v[{}].n >> {})", position % 3, position / 3 * 8),
    };
    format!("v[{}].{field}", position % 3)
}

/// A call of each function that the preprocessed header defines.
fn function_calls(header: &str) -> Vec<(String, String)> {
    let calls = header.split("__nodebug__))").skip(1).filter_map(|definition| {
        let (head, rest) = definition.split_once('(')?;
        let (name, parameters) = (head.split_whitespace().last()?, rest.split_once(')')?.0);
        let arguments: Vec<String> = parameters
            .split(',')
            .filter(|&ty| ty != "void")
            .enumerate()
            .map(|(index, ty)| argument(index, ty))
            .collect();
        let call = format!("{name}({})", arguments.join(", "));
        Some((name.to_owned(), if head.trim_start().starts_with("void") { format!("({call}, 0)") } else { call }))
    });
    calls.filter(|call| !LEFT_OUT.iter().any(|word| call.0.contains(word))).collect()
}

/// Calls of each macro that takes a constant.
fn macro_calls(headers: &str) -> Vec<(String, String)> {
    let mut calls = Vec::new();
    for (name, rest) in headers
        .lines()
        .filter(|line| line.contains("__simd_"))
        .filter_map(|line| line.strip_prefix("#define _mm_")?.split_once('('))
    {
        let vector = if name.ends_with("_ps") || name.ends_with("_ss") {
            "__m128"
        } else if name.ends_with('d') {
            "__m128d"
        } else {
            "__m128i"
        };
        let parameters = rest.split(')').next().unwrap_or_default().replace("...", "a, length, b, length, control");
        for constant in [
            0,
            1,
            if parameters.contains("index") {
                1
            } else if parameters.contains("count") {
                40
            } else {
                3
            },
        ] {
            let arguments: Vec<String> = parameters
                .split(", ")
                .enumerate()
                .map(|(index, parameter)| match parameter {
                    "a" | "b" => argument(usize::from(parameter == "b"), vector),
                    "value" => argument(index, "long"),
                    "length" => "v[2].n & 15".to_owned(),
                    _ => constant.to_string(),
                })
                .collect();
            calls.push((format!("_mm_{name}"), format!("_mm_{name}({})", arguments.join(", "))));
        }
    }
    calls
}

#[test]
fn intrinsics_agree_with_gcc() -> Checked {
    let sandbox = Sandbox::default();
    let header = sandbox.shell("echo '#include <x86intrin.h>' | $CC -E -P -").succeeded()?.stdout;
    let macros = sandbox
        .shell(&format!("cat '{}'/frontend/preprocess/include/*intrin.h", repository().display()))
        .succeeded()?
        .stdout;
    let calls = [function_calls(&header), macro_calls(&macros)].concat();
    assert!(calls.len() > 500, "only {} calls were found", calls.len());
    let (mut program, mut main) = (PRELUDE.to_owned(), String::new());
    for (index, (name, call)) in calls.iter().enumerate() {
        // Which NaN an operation passes on depends on the order that the compiler gives its operands.
        let floats = u8::from(["_ps", "_pd", "_ss", "_sd"].iter().any(|suffix| name.ends_with(suffix)));
        let _ = writeln!(program, "static void test{index}(void) {{ TEST(\"{name}\", {floats}, {call}); }}");
        let _ = writeln!(main, "test{index}();");
    }
    sandbox.write("calls.c", format!("{program}int main(void) {{\n{main}}}"));
    let script = "flags='-w -msse4.2 -maes -mpclmul -mbmi -mbmi2 -mlzcnt -mpopcnt'
        gcc $flags calls.c && ./a.out > expected
        for level in -O0 -O2; do $CC $flags $level calls.c; ./a.out | diff expected -; done";
    sandbox.shell(script).succeeded().map(drop)
}
