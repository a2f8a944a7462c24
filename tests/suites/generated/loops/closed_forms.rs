//! Loops that touch no memory, with counters that start and end near the edges of their types.

use crate::compare::{CHECKSUM, GCC, Program};
use sancc_tests::{Checked, Random};

const TYPES: [&str; 8] =
    ["unsigned char", "signed char", "unsigned short", "short", "unsigned", "int", "unsigned long", "long"];

/// Calls a function with each pair of bounds for which it ends soon.
const DRIVER: &str = r#"
static const long edges[] = {0, 127, 255, 32767, 65535, 0x7fffffff, 0xffffffff, 0x7fffffffffffffff};
#define TRY(type, name, test, step) \
    for (int edge = 0; edge < 8; edge++) \
        for (int from = -9; from < 10; from += 2) \
            for (int to = -13; to < 14; to++) { \
                type start = edges[edge] + from, n = edges[edge] + to; \
                volatile type i = start; \
                int rounds = 0; \
                while (rounds < 300 && test) step, rounds++; \
                if (rounds < 300) mix(name(start, n, edge - 3)); \
            } \
    report(#name);
"#;

pub fn check(seed: u64) -> Checked {
    let (mut random, mut functions, mut calls) = (Random(seed), String::new(), String::new());
    for number in 0..24 {
        let (ty, sum, stride) = (random.pick(&TYPES), random.pick(&TYPES), random.pick(&[1, 1, 1, 2, 3, 4, 100]));
        let (test, step) = match random.below(8) {
            0 => (
                random.pick(&["i", "i != 0"]).to_owned(),
                random.pick(&["i &= i - 1", "i <<= 1", "i >>= 1"]).to_owned(),
            ),
            1..5 => (format!("i {} n", random.pick(&["<", "<", "<=", "!="])), format!("i += {stride}")),
            _ => (format!("i {} n", random.pick(&[">", ">=", "!="])), format!("i -= {stride}")),
        };
        let term = random.pick(&[
            "1",
            "k",
            "i",
            "i * k + 3",
            "i * i",
            "(i + 1) * (n - i)",
            "other",
            "(long)i",
            "(unsigned char)i",
            "i * 2L",
        ]);
        let effect = random.pick(&["", "", "", "seen = 1;"]);
        let body = format!(
            "{{ total += {term}; other += {}; {effect} last = i ^ 5; {step}; }}",
            random.pick(&["2", "k", "i"])
        );
        let whole = if random.percent(25) {
            format!("if ({test}) do {body} while ({test});")
        } else {
            format!("while ({test}) {body}")
        };
        let result = random.pick(&["total", "total + 3L * i", "total * 7L + other", "total + 5L * last"]);
        functions += &format!(
            "__attribute__((noinline)) long f{number}({ty} i, {ty} n, int k) {{\n{sum} total = k, other = 1, last = 0;\n{whole}\nreturn {result};\n}}\n"
        );
        calls += &format!("TRY({ty}, f{number}, ({test}), ({step}))\n");
    }
    let source = format!("{CHECKSUM}{DRIVER}volatile int seen;\n{functions}int main(void) {{\n{calls}}}\n");
    Program::new("closed-forms", seed, source).compare(&mut random, &[GCC])
}
