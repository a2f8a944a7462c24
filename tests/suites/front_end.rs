//! The front end on input that no single case file can hold: oversized or oddly encoded.

use sancc_tests::{Checked, Sandbox};

#[test]
fn threads_and_many_files_fit_the_address_space() -> Checked {
    let script = r#"for n in $(seq 700); do echo "int f$n(int *p) { return p[1] ? p[2] * $n : p[3] - p[4]; }"; done > a.c
        for n in $(seq 40); do cp a.c a$n.c; done
        $CC -fthreads=1 -c a.c -o one.o
        for limit in 300000 500000 1000000 2000000 4000000; do
            (ulimit -v $limit; $CC -fthreads=64 -c a.c; cmp a.o one.o; $CC -fthreads=64 -O2 -c a.c)
        done
        ulimit -v 1000000; $CC -fthreads=2 -c a*.c; ls a*.o | wc -l"#;
    Sandbox::default().expect(script, "41\n")
}

#[test]
fn little_address_space_lowers_the_limits() -> Checked {
    let script = r#"ulimit -v 300000
        printf '#include <stdio.h>\nint main(void) { puts("fits"); }' > a.c; $CC -O2 -g -fsanitize=address -c a.c
        chain() { echo "int f(int x) { return x $(yes + x | head -n $1 | tr '\n' ' '); }" > b.c; }
        chain 6000; $CC -Wall -O2 -c b.c
        chain 90000; fails $CC -c b.c 2>&1 | grep -o 'the limit of [0-9]*'"#;
    Sandbox::default().expect(script, "the limit of 6250\n")
}

/// Checks a file with 4 GiB of address space.
const CHECK: &str = "ulimit -v 4194304; timeout 60 $CC -Wall -Wextra -S -emit-llvm -o /dev/null input.c";

fn refuses(source: impl AsRef<[u8]>, message: &str) -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("input.c", source);
    sandbox.shell(CHECK).refused(message).map(drop)
}

fn nested(before: &str, open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{before}{}{middle}{};", open.repeat(depth), close.repeat(depth))
}

/// Repeats `link`, with `@` standing for its number and `$` for the one before.
fn chain(first: &str, link: &str, length: usize) -> String {
    let links =
        (1..=length).map(|number| link.replace('@', &number.to_string()).replace('$', &(number - 1).to_string()));
    links.fold(first.to_owned(), |text, link| text + "\n" + &link)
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
        format!("int f(int x) {{ int unset; return x{}; }}", " && x".repeat(99_000)),
        format!("int f(int x, unsigned y) {{ return x{}; }}", " < y".repeat(99_000)),
        nested("#define SAME(x) x\nint x = ", "SAME(", "1", ")", 1000),
        format!("int f(int x) {{ {} return 0; }}", "if (x) x++; else ".repeat(50_000)),
        "char zeros[1L << 40] = {1};".to_owned(),
        chain("typedef char t0;", "typedef t$ t@[1];", 8000) + "t8000 deep = {1};",
    ];
    deep.iter().chain(&long).try_for_each(|source| {
        sandbox.write("input.c", source);
        sandbox.shell(CHECK).succeeded().map(drop)
    })
}

#[test]
fn chains_that_double_at_each_link_compile() -> Checked {
    let twins = "typedef void a@(a$ *, a$ *), b@(b$ *, b$ *);";
    let sources = [
        chain("typedef char u0;", "typedef union { u$ a, b; } u@;", 60) + "void f(u60 doubled) {}",
        chain("typedef void a0(), b0(int);", twins, 60) + "a60 f; b60 f;",
        chain("void f(void) { const long c0 = 1;", "const long c@ = c$ + c$;", 60)
            + "_Static_assert(c60 == 1L << 60); }",
        chain("void f(void) { constexpr int c0 = 0;", "constexpr int c@ = c$ + 1;", 5000)
            + "_Static_assert(c5000 == 5000); }",
    ];
    sources.iter().try_for_each(|source| {
        let sandbox = Sandbox::with_files(&[("input.c", source)]);
        let standard = if source.contains("constexpr") { "c23" } else { "c17" };
        sandbox.shell(&format!("{CHECK} -g -std={standard}")).succeeded().map(drop)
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
fn the_other_limits_name_themselves() -> Checked {
    let paste = "#define PASTE(x) x##x\n#define DOUBLED(x) PASTE(x)\nint ";
    [
        (nested("#define SAME(x) x\nint x = ", "SAME(", "1", ")", 2000), "limit of 1024"),
        (nested(paste, "DOUBLED(", "x", ")", 40), "limit of 16777216 bytes"),
        (format!("int x = 1{};", " + 1".repeat(200_000)), "limit of 100000"),
        ("char bytes[1 << 25] = {[0 ... 1 << 24] = 1};".into(), "limit of 16777216 elements"),
        (chain("typedef char t0;", "typedef t$ t@[1];", 100_000), "limit of 8192"),
        (chain("void f(void) { int p0;", "__auto_type p@ = &p$;", 100_000) + "}", "limit of 8192"),
        (chain("int a0;", "extern int a@ __attribute__((alias(\"a$\")));", 4200), "limit of 4096"),
        ("_Alignas(1 << 29) char byte;".into(), "limit of 268435456"),
    ]
    .into_iter()
    .try_for_each(|(source, message)| refuses(source, message))
}

#[test]
fn includes_nest_up_to_the_limit() -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("input.c", "#if __INCLUDE_LEVEL__ < 200\n#include __FILE__\n#else\nint deepest;\n#endif\n");
    sandbox.expect("$CC -E -P input.c", "int deepest;\n")
}

#[test]
fn too_much_source_names_the_limit() -> Checked {
    let sandbox = Sandbox::with_files(&[("empty.h", ""), ("row.h", &"#include \"empty.h\"\n".repeat(1000))]);
    sandbox.write("input.c", "#include \"row.h\"\n".repeat(1000));
    sandbox.shell(CHECK).refused("limit of 1000000")?;
    sandbox.shell(&format!("truncate -s 1025M input.c; {CHECK}")).refused("limit of 1073741824").map(drop)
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
    refuses("char far[1L << 40] = {[1L << 39] = 1};", "limit")?;
    Sandbox::default()
        .shell("echo 'const char zeros[1L << 33] = {0};' | $CC -c -xc -")
        .refused("limit is 4294967296")
        .map(drop)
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
fn latin1_stays_as_it_is_in_assembly_and_in_definitions() -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("input.c", b"asm(\".data; .globl text; text: .asciz \\\"\xe9\\\"; .text\"); extern char text[];\n");
    sandbox.write("main.c", "#include \"input.c\"\nint puts(const char *); int main(void) { puts(text); puts(TEXT); }");
    sandbox.expect(r#"$CC -DTEXT=$'"\xe8"' main.c; ./a.out | od -An -tx1"#, " e9 0a e8 0a\n")?;
    refuses(b"int x __attribute__((section(\"\xe9\")));", "not valid UTF-8")
}

#[test]
fn an_invisible_character_is_named() -> Checked {
    refuses("int\u{200b}x;", "unexpected character '<U+200B>'")
}

#[test]
fn a_layout_that_is_not_supported_is_refused() -> Checked {
    refuses("#pragma options align=mac68k", "not supported")
}

#[test]
fn an_imported_file_is_read_once() -> Checked {
    let sandbox =
        Sandbox::with_files(&[("a.c", "#import \"a.h\"\n#import \"a.h\"\n#include \"a.h\""), ("a.h", "once")]);
    sandbox.expect("$CC -E -P a.c", "once\n")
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

#[test]
fn an_unknown_name_gets_its_header_or_a_fix() -> Checked {
    let sandbox = Sandbox::default();
    sandbox.write("input.c", "int compute(void);\nuint32_t f(void) { return sqrtf(errno) + compte(); }\n");
    let mut outcome = sandbox.shell("$CC -fsyntax-only -fdiagnostics-parseable-fixits input.c");
    for text in
        ["'uint32_t' is in <stdint.h>", "'sqrtf' is in <math.h>", "'errno' is in <errno.h>", "{2:42-2:48}:\"compute\""]
    {
        outcome = outcome.refused(text)?;
    }
    Ok(())
}
