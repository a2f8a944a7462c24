//! Mathematical functions as instructions, alone and in loops, against the library: at halves, zeros and infinities, and
//! with `errno`. Then `-ffast-math` on small whole numbers, which no order of operations can round.

use crate::compare::{CHECKSUM, GCC, Program, expand};
use sancc_tests::{Checked, Random};

const HARNESS: &str = r#"#include <errno.h>
#include <tgmath.h>
#ifdef WHOLE
static const double samples[] = {0, 1, -1, 2, 3, -4, 5, 6, -7, 8, -2, 4, -3};
#else
static const double samples[] = {0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0x1.fffffep-2, 0x1.fffffffffffffp-2, -0x1.fffffffffffffp-2,
    0x1p23 + 1, 0x1p52 + 1, 0x1p52 - 0.5, 1e300, -1e300, 1e-310, INFINITY, -INFINITY, NAN, 3, 7.3, -1, 1e-20};
#endif
enum { COUNT = sizeof samples / sizeof *samples };
/* C leaves open the sign of a NaN, and which of two zeros is the smaller. */
__attribute__((noinline)) static void note(double x, int ignores_signs) {
    union { double number; unsigned long bits; } each = {x};
    mix(each.bits << 1 > 0xffe0000000000000 ? 1 : each.bits << 1 == 0 && ignores_signs ? 0 : each.bits);
}
#define TRY(type, name, signs) { \
    type a[2 * COUNT], b[2 * COUNT], c[2 * COUNT]; \
    for (int n = 0; n < 2 * COUNT; n++) { \
        for (int i = 0; i < 2 * COUNT; i++) a[i] = samples[i % COUNT], b[i] = samples[(i + n) % COUNT], c[i] = 1; \
        errno = 0; \
        type result = name(a, b, c, n); \
        mix(CHECKS_ERRNO ? errno : 0); \
        note(result, signs); \
        for (int i = 0; i < 2 * COUNT; i++) note(c[i], signs); \
    } \
    report(#name); }
"#;

fn fill(random: &mut Random, template: &str, is_whole: bool) -> String {
    expand(template, |letter| {
        let choices: &[&str] = match (letter, is_whole) {
            ('v', _) => &["a[i]", "b[i]"],
            ('e', true) => &[
                "$v",
                "$v",
                "$v * $v + $v",
                "$v - $v * $v",
                "($e) / 4",
                "($e) + 3 + 5",
                "($v * 3 * 2)",
                "$v * 0",
                "fmin($v, $e)",
                "fabs($e)",
                "($v < $v ? $v : 2)",
            ],
            ('e', false) => &[
                "$f($v)",
                "$f($v)",
                "$f($v + $v)",
                "sqrt($v)",
                "sqrt($v * $v + 1)",
                "sqrt(fabs($v))",
                "fmin($v, $v)",
                "fmax($v, $f($v))",
                "fma($v, $v, $v)",
                "$v / 8",
                "$v * 0.75",
                "$v * 0.1",
                "$v / (double)$v",
                "1.5 - (double)$v",
                "(fabs((double)$v) > 0.5)",
                "($v == 7.3)",
                "$v / 3",
                "$v + 0",
            ],
            ('f', _) => &["floor", "ceil", "trunc", "round", "rint", "nearbyint", "fabs"],
            _ => &[
                "c[i] = $e;",
                "c[i] = $e;",
                "total += $e;",
                "if ($v > 1) total -= $e;",
                "total = fmax(total, $e);",
                "c[i] += $e; total += c[i];",
            ],
        };
        let choice = random.pick(choices);
        fill(random, choice, is_whole)
    })
}

pub fn check(seed: u64) -> Checked {
    let (mut random, mut functions, mut calls, is_whole) = (Random(seed), String::new(), String::new(), seed % 2 == 1);
    for number in 0..40 {
        let (ty, body) = (random.pick(&["float", "double"]), fill(&mut random, "$s", is_whole));
        functions += &format!(
            "__attribute__((noinline)) {ty} f{number}({ty} *a, {ty} *b, {ty} *c, int n) {{\n\
             {ty} total = 1;\nfor (int i = 0; i < n; i++) {{ {body} }}\nreturn total;\n}}\n"
        );
        calls += &format!(
            "TRY({ty}, f{number}, {})\n",
            u8::from(is_whole || body.contains("fmin") || body.contains("fmax"))
        );
    }
    let liberties = match is_whole {
        true => random.pick(&["-ffast-math", "-ffp-contract=fast", "-ffp-contract=on", "-funsafe-math-optimizations"]),
        false => random.pick(&["", "-fno-math-errno"]),
    };
    let macros = format!(
        "{}#define CHECKS_ERRNO {}\n",
        if is_whole { "#define WHOLE\n" } else { "" },
        u8::from(liberties.is_empty())
    );
    let source = format!("{macros}{CHECKSUM}{HARNESS}{functions}int main(void) {{\n{calls}}}\n");
    let program = Program::new("mathematics", seed, source);
    let features = random.pick(&["", "-msse4.1", "-mavx2 -mfma", "-mavx2 -mfma"]);
    let script = format!(
        "{GCC} -w -fno-builtin {0} program.c -lm; ./a.out >expected
         $CC -O2 -verify-each {liberties} {features} {0} program.c -lm; ./a.out | diff - expected",
        program.link_flags
    );
    program.keep_if_failed(program.shell(&script).succeeded().map(drop))
}
