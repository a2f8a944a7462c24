//! The front end on input that no single case file can hold: oversized, damaged or oddly encoded.

use sancc_tests::{Checked, Sandbox, repository};

/// Checks a file with 4 GiB of address space, apart from the compiler's stack.
const CHECK: &str = "ulimit -v 5300000; timeout 60 $CC -S -emit-llvm -o /dev/null input.c";

fn refuses(source: impl AsRef<[u8]>, message: &str) -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("input.c", source);
    sandbox.shell(CHECK).refused(message).map(drop)
}

fn nested(before: &str, open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{before}{}{middle}{};", open.repeat(depth), close.repeat(depth))
}

const NESTINGS: [[&str; 4]; 6] = [
    ["int x = ", "(", "1", ")"],
    ["int x = ", "- ", "1", ""],
    ["int x = ", "{", "1", "}"],
    ["int ", "(", "x", ")"],
    ["void f(void) ", "{", "", "}"],
    ["", "struct { ", "int x", "; } y"],
];

#[test]
fn nesting_past_the_limit_names_the_limit() -> Checked {
    NESTINGS.iter().try_for_each(|[before, open, middle, close]| {
        refuses(nested(before, open, middle, close, 200_000), "limit of 4096")
    })
}

#[test]
fn input_below_the_limits_compiles() -> Checked {
    let sandbox = Sandbox::default();
    let deep = NESTINGS.map(|[before, open, middle, close]| nested(before, open, middle, close, 4000));
    let long = [
        format!("int f(int x) {{ return x{}; }}", " + x".repeat(99_000)),
        format!("int f(int x) {{ return {}0; }}", "x ? x : ".repeat(99_000)),
        format!("int f(int x) {{ return x{}; }}", " && x".repeat(99_000)),
        format!("int f(int x) {{ {} return 0; }}", "if (x) x++; else ".repeat(50_000)),
        "char zeros[1L << 40] = {1};".to_owned(),
    ];
    deep.iter().chain(&long).try_for_each(|source| {
        sandbox.write("input.c", source);
        sandbox.shell(CHECK).succeeded().map(drop)
    })
}

#[test]
fn runaway_preprocessing_names_the_limit() -> Checked {
    refuses("#include __FILE__\n#include __FILE__\n", "limit of 200")?;
    let doubling: String = (0..48).map(|level| format!("#define M{level} M{0} M{0}\n", level + 1)).collect();
    refuses(doubling + "M0\n", "macro expansion exceeds the limit")?;
    refuses(nested("#define TWICE(x) x x\n", "TWICE(", "1", ")", 48), "macro expansion exceeds the limit")
}

#[test]
fn utf16_is_refused_by_name() -> Checked {
    refuses("\u{feff}int x;".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(), "UTF-16")
}

#[test]
fn latin1_stays_as_it_is_in_strings() -> Checked {
    let sandbox = Sandbox::default();
    sandbox
        .write("input.c", b"/* \xe9 */ int main(void) { return \"\xe9\"[0] != (char)0xe9 || sizeof \"\xe9\" != 2; }");
    sandbox.shell("$CC input.c && ./a.out").succeeded().map(drop)
}

#[test]
fn diagnostics_show_the_chains_and_no_control_characters() -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("input.c", "#define USE missing\n#include \"inner.h\"\n");
    sandbox.write("inner.h", "\nint x = USE; /* \x1b[2J */\n");
    let mut outcome = sandbox.shell(CHECK).require(|outcome| !outcome.stderr.contains('\x1b'), "a raw escape")?;
    for line in [
        "In file included from input.c:2:",
        "inner.h:2:9: error: use of",
        "2 │ int x = USE;",
        "input.c:1:13: note: expanded from macro 'USE'",
    ] {
        outcome = outcome.refused(line)?;
    }
    Ok(())
}

/// Each of the language tests, with a few words moved about, is compiled or refused: nothing else.
#[test]
fn damaged_programs_never_crash_the_compiler() -> Checked {
    let sandbox = Sandbox::default();
    let folder = repository().join("tests/cases/language");
    let mut paths: Vec<_> =
        folder.read_dir().map_err(|error| error.to_string())?.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let mut state = 1u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    sandbox.write("check.h", std::fs::read(folder.join("check.h")).map_err(|error| error.to_string())?);
    for path in paths.iter().cycle().take(300) {
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
        let mut words: Vec<&str> = text.split_inclusive([' ', '(', ')', ',', ';', '[']).collect();
        for _ in 0..2 {
            let (to, from) = (below(words.len()), below(words.len()));
            words[to] = words[from];
        }
        sandbox.write("input.c", words.concat());
        sandbox.shell(CHECK).require(|outcome| outcome.status <= 1, &words.concat())?;
    }
    Ok(())
}
