//! The front end on input that no single case file can hold: oversized or oddly encoded.

use sancc_tests::{Checked, Sandbox};

/// Checks a file with 4 GiB of address space.
const CHECK: &str = "ulimit -v 4194304; timeout 60 $CC -S -emit-llvm -o /dev/null input.c";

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
        (0..60).fold("typedef char u0;".to_owned(), |text, n| {
            format!("{text} typedef union {{ u{n} a, b; }} u{};", n + 1)
        }) + "void f(u60 doubled) {}",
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
fn a_large_zeroed_array_costs_no_memory() -> Checked {
    let script = "echo 'char zeros[1L << 40], more[1L << 36] = {0};' > a.c; ulimit -v 4194304; $CC -g -c a.c";
    Sandbox::default().expect(&format!("{script}; find a.o -size -8k"), "a.o\n")
}

#[test]
fn an_object_past_the_limit_names_the_limit() -> Checked {
    refuses("char huge[1L << 61];", "limit")?;
    refuses("void f(void) { char first[1L << 60], second[1L << 60]; }", "local variables exceed the limit")?;
    refuses("char far[1L << 40] = {[1L << 39] = 1};", "limit")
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
