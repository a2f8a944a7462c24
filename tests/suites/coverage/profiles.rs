//! A profile steers optimization. Whatever it says, the program does what it did.

use super::generated::program;
use super::report::{SOURCE_BASED, exported};
use regex_lite::Regex;
use sancc_tests::{Checked, Random, Sandbox, seeds};
use std::fmt::Write;

const TRAIN: &str = "$CC -w -fprofile-generate=raw a.c -o counting; ./counting > expected; llvm-profdata-19 merge raw -o default.profdata";

const PROGRAM: &str = r#"#include <stdio.h>
volatile int sink;
#define FOUR(x) x x x x
static void large(int x) { FOUR(FOUR(sink = sink * x + 3; if (sink == 77) sink = x;)) }
static void small(int x) { FOUR(sink += x;) }
void never_called(void) { puts("never"); }
__attribute__((noinline)) void hot_and_cold(int x) {
    large(x);
    if (x < 0) small(x), large(-x);
    if (x == 5) small(x);
}
__attribute__((noinline)) void layout(int x) {
    if (x / 9900 == 0) sink = 1111; else sink = 2222, sink = 0;
    if (x / 9900 != 0) sink = 3333; else sink = 4444, sink = 0;
}
__attribute__((noinline)) void order(int x) {
    switch (x) { case 1000: sink = 1; break; case 2000: sink = 2; break; case 3000: sink = 3; }
}
__attribute__((noinline)) void dispatch(const char *code) {
    static void *const targets[] = {&&stop, &&add};
    goto *targets[*code++];
add: sink++; goto *targets[*code++];
stop:;
}
int main(void) {
    for (int i = 0; i < 10000; i++) hot_and_cold(i), layout(i), order(i % 10 < 5 ? 3000 : i % 10 < 8 ? 1000 : 2000);
    dispatch("\1\1\1");
}"#;

fn after_training(script: &str, expected: &str) -> Checked {
    Sandbox::with_files(&[("a.c", PROGRAM)]).expect(&format!("{TRAIN}\n{script}"), expected)
}

#[test]
fn it_steers_inlining_layout_and_switches() -> Checked {
    let script = r#"for flags in '' -fprofile-use; do $CC -O2 $flags -S a.c
            sed -n '/^hot_and_cold:/,/\.size/p' a.s | matches -oE 'small|large' | xargs
            grep -oE '\$(1111|2222|3333|4444|[123]000)\b' a.s | head -7 | tr -d $ | xargs; matches -c text.unlikely a.s
        done"#;
    after_training(
        script,
        "large large\n2222 3333 1111 4444 1000 2000 3000\n0\nsmall large\n1111 4444 2222 3333 3000 1000 2000\n1\n",
    )
}

#[test]
fn a_function_that_is_declared_hot_is_not_made_cold() -> Checked {
    let script = "sed -i 's/^void never_called/__attribute__((hot)) &/' a.c; $CC -O2 -fprofile-use -S a.c -o - | matches -c text.unlikely";
    after_training(script, "0\n")
}

/// Eight values are live across the calls, and only six registers keep them. The profile decides which loop is hot.
#[test]
fn it_steers_spills() -> Checked {
    let program = "__attribute__((noinline)) long use(long x) { __asm__ volatile(\"\" : \"+r\"(x)); return x; }
        __attribute__((noinline)) void loops(long a, long b, long c, long d, long e, long f, long g, long h, long m, long n) {
            do use(a), use(b), use(c), use(d); while (--m);
            do use(e), use(f), use(g), use(h); while (--n);
            use(a + b + c + d + e + f + g + h);
        }
        int main(int count, char **arguments) { loops(count, count, count, count, count, count, count, count, FIRST * count, SECOND * count); }";
    let script = r#"for rounds in '-DFIRST=999 -DSECOND=2' '-DFIRST=2 -DSECOND=999'; do
            $CC $rounds -fprofile-instr-generate a.c; ./a.out; llvm-profdata-19 merge default.profraw -o default.profdata
            $CC $rounds -O2 -fprofile-instr-use -S a.c
            awk '/call.*use/ && calls < 8 { loads[calls++ >= 4] += index(last, "(%rsp), %rdi") } { last = $0 }
                END { print (loads[0] > 0), (loads[1] > 0) }' a.s
        done"#;
    Sandbox::with_files(&[("a.c", program)]).expect(script, "0 1\n1 0\n")
}

/// `sum` has no use for a callee-saved register, makes the table's address once, and aligns what its switch jumps to.
#[test]
fn it_steers_saving_tables_and_alignment() -> Checked {
    let program = r#"unsigned char table[256];
        __attribute__((noinline)) void rare(void) { __asm__ volatile("" ::: "memory"); }
        __attribute__((noinline)) long sum(const unsigned char *text, long total) {
            static void *const targets[] = {&&stop, &&add, &&mix, &&call};
            goto *targets[*text++];
        add: total += table[total & 255]; goto *targets[*text++];
        mix: total ^= total >> 3; goto *targets[*text++];
        call: rare(); goto *targets[*text++];
        stop: return total;
        }
        int main(void) { for (int i = 0; i < 999; i++) sum((const unsigned char *)(i ? "\1\2\1\2\1\2\1\2\1\2\1\2" : "\3"), i); }"#;
    let script = r#"for flags in '' -fprofile-use; do $CC -O2 $flags -S a.c; sed -n '/^sum:/,/\.size/p' a.s > sum.s
            echo $(matches -cE 'push.*%r(bx|bp|1[2-5])' sum.s) $(matches -c 'lea.*targets' sum.s) $(matches -cE 'p2align.5' sum.s)
        done"#;
    Sandbox::with_files(&[("a.c", program)]).expect(&format!("{TRAIN}\n{script}"), "2 4 0\n0 2 2\n")
}

#[test]
fn it_survives_text_and_lto_and_may_come_from_clang() -> Checked {
    let script = r#"$CC -O2 -fprofile-use -S -emit-llvm a.c; $CC -O2 -fprofile-use -S a.ll -o text.s; clang-19 -w -c a.ll
        grep -c 'indirectbr.*!prof' a.ll; grep -oE '\$[123]000\b' text.s | head -1
        $CC -O2 -flto=thin -fprofile-use=. a.c -verify-each; ./a.out; objdump -d --disassemble=order a.out | grep -m1 -o 'cmp.*,'
        $CC -O2 -fprofile-use -S a.c -o own.s -MD; grep -c default.profdata own.d
        clang-19 -fprofile-instr-generate a.c; ./a.out; llvm-profdata-19 merge default.profraw -o clang.profdata
        $CC -O2 -Werror -Wprofile-instr-missing -fprofile-instr-use=clang.profdata -S a.c; cmp a.s own.s
        clang-19 -Werror -fprofile-instr-use=default.profdata -c a.c"#;
    after_training(script, "1\n$3000\ncmp    $0xbb8,\n1\n")
}

#[test]
fn thin_lto_imports_a_large_callee_for_a_hot_call() -> Checked {
    let library = "volatile int sink;
        #define FOUR(x) x x x x
        #define LARGE(name) void name(int x) { FOUR(FOUR(sink = sink * x + 3; if (sink == 77) sink = x;)) }
        LARGE(hot) LARGE(seldom)";
    let main = "void hot(int), seldom(int); int main(void) { for (int i = 0; i < 9999; i++) hot(i); seldom(1); }";
    let script = r#"$CC -fprofile-instr-generate a.c b.c; ./a.out; llvm-profdata-19 merge default.profraw -o default.profdata
        for flags in '' -fprofile-use; do $CC -O2 -flto=thin $flags a.c b.c; ./a.out
            objdump -d --disassemble=main a.out | matches -oE '<(hot|seldom)>' | xargs
        done"#;
    Sandbox::with_files(&[("a.c", main), ("b.c", library)]).expect(script, "<hot> <seldom>\n<seldom>\n")
}

#[test]
fn a_stale_one_draws_a_warning() -> Checked {
    let script = r#"warnings() { $CC -O2 -fprofile-use -c "$@" 2>&1 | matches -o 'the profile.*'; }
        echo 'int other(void) { return 0; }' | tee b.c >> a.c; warnings a.c; warnings b.c; warnings -Wprofile-instr-missing a.c
        sed -i 's/x < 0/x <= 0/' a.c; warnings a.c; warnings -Wno-profile-instr-out-of-date a.c
        clang-19 -fprofile-generate=ir a.c; ./a.out; llvm-profdata-19 merge ir -o default.profdata; warnings a.c"#;
    let expected = "the profile has no function of this file [-Wprofile-instr-unprofiled]
the profile lacks 1 of 9 functions [-Wprofile-instr-missing]
the profile is out of date, and is ignored for 1 of 9 functions [-Wprofile-instr-out-of-date]
the profile comes of clang's '-fprofile-generate', and is ignored for 7 of 9 functions [-Wprofile-instr-out-of-date]\n";
    after_training(script, expected)
}

#[test]
fn a_damaged_one_is_refused_or_harmless() -> Checked {
    let sandbox = Sandbox::with_files(&[("a.c", PROGRAM)]);
    sandbox.shell(TRAIN).succeeded()?;
    let refusals = [
        ("$CC -fprofile-use=absent -c a.c", "absent"),
        ("$CC -fprofile-use=a.c -c a.c", "cannot use the profile 'a.c': it is not an indexed profile"),
        ("$CC -fprofile-use=$(ls raw/*) -c a.c", "run 'llvm-profdata merge' on it first"),
        ("$CC -fprofile-use=raw -c a.c", "run 'llvm-profdata merge raw/*.profraw -o raw/default.profdata' first"),
        ("touch empty; $CC -fprofile-use=empty -c a.c", "it is empty"),
        ("$CC --coverage a.c; ./a.out; $CC -fprofile-use=a-a.gcda -c a.c", "it has gcov's counts"),
        ("head -c 900 default.profdata > cut; $CC -fprofile-use=cut -c a.c", "it is damaged or cut short"),
        ("$CC -fprofile-use -fprofile-generate -c a.c", "cannot be generated and used at once"),
        ("$CC -S -emit-llvm a.c; $CC -O1 -fprofile-use -c a.ll", "'a.ll' is IR"),
    ];
    for (script, message) in refusals {
        sandbox.shell(script).refused(message)?;
    }
    let whole = sandbox.read("default.profdata")?;
    seeds(12, 400).try_for_each(|seed| {
        let (mut random, mut bytes) = (Random(seed), whole.clone());
        (0..1 + random.below(30)).for_each(|_| bytes[16 + random.below(whole.len() - 16)] = random.bits() as u8);
        sandbox.write("damaged", bytes);
        let outcome = sandbox.shell("ulimit -v 4000000; $CC -w -O2 -verify-each -fprofile-use=damaged a.c");
        match outcome.status {
            0 => sandbox.shell("./a.out").succeeded().map(drop),
            _ => outcome.refused("cannot use the profile").map(drop),
        }
    })
}

/// Builds `a.c` with its true profile, and with one whose counts are random.
fn behaves_the_same(sandbox: &Sandbox, seed: u64) -> Checked {
    let text = sandbox.shell(&format!("{TRAIN}; llvm-profdata-19 merge -text raw -o -")).succeeded()?.stdout;
    let (mut random, mut are_counts, mut scrambled) = (Random(seed), false, String::new());
    for line in text.lines() {
        are_counts &= !line.is_empty();
        let count = random.pick(&[0, 0, 1, 1000, u64::MAX >> 2]) >> random.below(8);
        writeln!(scrambled, "{}", if are_counts { count.to_string() } else { line.into() }).unwrap();
        are_counts |= line == "# Counter Values:";
    }
    sandbox.write("scrambled", scrambled);
    let flags = random.pick(&["-O2", "-O3 -g", "-O1 -flto", "-O2 -fsanitize=undefined -fsanitize-trap=all -fwrapv"]);
    let script = format!(
        "llvm-profdata-19 merge scrambled -o scrambled.profdata
        for profile in default scrambled; do $CC -w {flags} -verify-each -fprofile-use=$profile.profdata a.c; ./a.out | cmp - expected; done"
    );
    sandbox.expect(&script, "").map_err(|error| format!("seed {seed}: {error}"))
}

#[test]
fn random_programs_get_the_weights_that_llvm_cov_shows() -> Checked {
    let weights = Regex::new(r#"(?m)^(![0-9]+) = !\{!"branch_weights", i32 (\d+), i32 (\d+)\}"#).unwrap();
    seeds(2, 40).try_for_each(|seed| {
        let sandbox = Sandbox::with_files(&[("a.c", &program(seed))]);
        sandbox.shell(&format!("$CC -w {SOURCE_BASED} a.c -o program")).succeeded()?;
        let pieces = exported(&sandbox)?.pieces;
        let lower = "$CC -w -O1 -fprofile-use=counts -Xclang -disable-llvm-passes -S -emit-llvm a.c -o -";
        let text = sandbox.shell(lower).succeeded()?.stdout;
        let of_branch =
            |node: &str| text.lines().any(|line| line.contains(" br i1 ") && line.ends_with(&format!("!prof {node}")));
        let found = Vec::from_iter(
            weights.captures_iter(&text).map(|it| it.extract::<3>().1).filter(|[node, ..]| of_branch(node)),
        );
        assert!(found.len() > 5);
        for [_, first, second] in found {
            let is_shown =
                |one: &str, other: &str| pieces.iter().any(|it| it.ends_with(&format!(",{one},{other}] of kind 4")));
            assert!(
                is_shown(first, second) || is_shown(second, first),
                "seed {seed}: no branch went {first} and {second}"
            );
        }
        behaves_the_same(&sandbox, seed)
    })
}

/// Switches of every density, with skewed values.
#[test]
fn random_switches_go_where_they_did() -> Checked {
    seeds(2, 60).try_for_each(|seed| {
        let (mut random, mut text, mut calls) =
            (Random(seed), "int printf(const char *, ...);\n".to_owned(), String::new());
        for number in 0..10 {
            let (mut value, targets) = (random.below(40) as i64 - 20, random.pick(&[1, 2, 9]));
            write!(text, "__attribute__((noinline)) int f{number}(int x) {{ switch (x) {{").unwrap();
            for _ in 0..=random.below(30) {
                let last = value + random.pick(&[0, 0, 0, 3]);
                write!(text, " case {value} ... {last}: goto l{};", random.below(targets)).unwrap();
                writeln!(
                    calls,
                    "for (int i = 0; i < {}; i++) sum += f{number}({value});",
                    random.pick(&[0, 3, 50, 900])
                )
                .unwrap();
                value = last + random.pick(&[1, 1, 1, 2, 5, 90]);
            }
            text += "} return x;";
            (0..targets).for_each(|target| write!(text, " l{target}: return x * {target} + 7;").unwrap());
            text += "}\n";
            writeln!(calls, "for (int i = -30; i < {value} + 9; i++) sum = sum * 3 + f{number}(i);").unwrap();
        }
        writeln!(text, "int main(void) {{ unsigned sum = 0; {calls} printf(\"%u\\n\", sum); }}").unwrap();
        behaves_the_same(&Sandbox::with_files(&[("a.c", &text)]), seed)
    })
}

/// Many values are live across calls of every rarity, in loops that index tables. The callees ruin every register that
/// they may.
#[test]
fn random_values_outlive_rare_calls() -> Checked {
    const HEAD: &str = r#"#include <stdio.h>
        typedef unsigned long word;
        typedef struct { word low, high; } pair;
        word first[16] = {3, 1, 4, 1, 5, 9}, second[16] = {2, 7, 1, 8};
        #define RUIN __asm__ volatile(".irp r,ax,cx,dx,si,di,8,9,10,11; mov $-1, %%r\\r; .endr" \
            ::: "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11")
        #define CALLEE __attribute__((noinline))
        CALLEE void none(void) { RUIN; }
        CALLEE word one(word a) { RUIN; return a * 3; }
        CALLEE pair two(word a, word b) { RUIN; return (pair){b + 1, a}; }
        CALLEE word many(word a, word b, word c, word d, word e, word f, word g) { RUIN; return a + b * c - d + (e ^ f) + g; }
        CALLEE word varied(int count, ...) { RUIN; return count; }
        CALLEE __attribute__((ms_abi)) word foreign(word a, word b) { RUIN; return a - b; }
        word (*volatile pointer)(word) = one;
        "#;
    seeds(3, 100).try_for_each(|seed| {
        let (mut random, mut text, mut calls) = (Random(seed), HEAD.to_owned(), String::new());
        for number in 0..12 {
            let count = 2 + random.below(12);
            writeln!(text, "CALLEE word f{number}(word v0, word v1) {{").unwrap();
            (2..count).for_each(|index| writeln!(text, "word v{index} = v{} * 7 + v0;", index - 1).unwrap());
            writeln!(text, "for (word left = {}; left--;) {{", random.pick(&["1", "v0 % 3", "20 + v0 % 9"])).unwrap();
            for _ in 0..=random.below(8) {
                let [a, b, c] = [(); 3].map(|()| format!("v{}", random.below(count)));
                let statement = match random.below(10) {
                    0 => "none();".to_owned(),
                    1 => format!("{a} = one({b});"),
                    2 => format!("{{ pair both = two({b}, {c}); {a} += both.low, {b} ^= both.high; }}"),
                    3 => format!("{a} += many({a}, {b}, 5, {c}, (word)first - (word)first, {b}, {c});"),
                    4 => format!("{a} += varied(2, {b}, 1.5);"),
                    5 => format!("{a} ^= foreign({b}, {c});"),
                    6 => format!("{a} += pointer({b});"),
                    7 => format!("second[{a} % 16] += {b};"),
                    _ => format!("{a} = {b} * 5 + {}[{c} % 16];", random.pick(&["first", "second"])),
                };
                let rarity = random.pick(&[1, 3, 41, 997, 997]);
                writeln!(text, "{a} += {b} >> 3 ^ left; if ({c} % {rarity} == 0) {statement}").unwrap();
            }
            let total: String = (0..count).map(|index| format!(" + v{index} * {}", 2 * index + 1)).collect();
            writeln!(text, "}} return 0{total}; }}").unwrap();
            write!(calls, "sum = sum * 3 + f{number}(i, sum); ").unwrap();
        }
        writeln!(
            text,
            "int main(void) {{ word sum = 0; for (int i = 0; i < 3000; i++) {{ {calls}}} printf(\"%lu\\n\", sum); }}"
        )
        .unwrap();
        let sandbox = Sandbox::with_files(&[("a.c", &text)]);
        behaves_the_same(&sandbox, seed)?;
        let script = "$CC -O2 -verify-each -fprofile-use -c a.c; $CC a.o; ./a.out | cmp - expected
            $CC -O2 -g -fprofile-use -c a.c -o g.o; cmp <(objdump -d a.o | tail -n+4) <(objdump -d g.o | tail -n+4)";
        sandbox.expect(script, "").map_err(|error| format!("seed {seed}: {error}"))
    })
}
