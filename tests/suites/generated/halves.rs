//! Expressions of `_Float16` and `__bf16`, whose results show where each is rounded.

use crate::compare::{Program, expand};
use sancc_tests::{CLANG, Checked, Random};

const LINES: usize = 50;

const PRELUDE: &str = r#"int printf(const char *, ...);
typedef _Float16 lanes __attribute__((vector_size(16)));
typedef _Float16 few __attribute__((vector_size(8)));
__attribute__((noinline)) static void show(int line, int size, double value) { printf("line %d: %d %a\n", line, size, value == value ? value : 0.1); }
#define SHOW(...) show(__LINE__, sizeof(__VA_ARGS__), (__VA_ARGS__));
"#;

/// `$e` is an expression of the line's type `$t`, `$x` one of its variables, and `$z` and `$v` are complex and vectors.
const STATEMENTS: &[&str] = &[
    "SHOW($e)",
    "SHOW($e)",
    "SHOW($e $o $n)",
    "SHOW($e $c $e) SHOW(!$e)",
    "{ $t a = $x; SHOW(a $o= $e) SHOW(a++) SHOW(--a) SHOW(a $o= $n) }",
    "{ float a = 3; SHOW(a $o= $e) }",
    "SHOW(__real__ ($z + $z - $x)) SHOW(__imag__ (_Complex float)($z - -$z)) SHOW($z == $z)",
    "SHOW(($v $o $v $o $v)[3]) SHOW((-$v)[1]) SHOW(($v $c $v)[2]) SHOW(__builtin_convertvector($v, __typeof__(v0 < v0))[7])",
    "{ few a = {$x, $x}; SHOW((a $o a $o a)[1]) }",
    "SHOW(__builtin_fpclassify(0, 1, 2, 3, 4, $e)) SHOW(__builtin_isgreater($e, $x)) SHOW(!__builtin_signbit($x))",
];
const EXPRESSIONS: &[&str] =
    &["($e $o $e)", "($e $o $e)", "($e $o $e)", "-($e)", "($t)$e", "($x ? $e : $x)", "($e $o 3)", "($t)$n"];

fn fill(random: &mut Random, template: &str, is_brain: bool, depth: usize) -> String {
    expand(template, |letter| match letter {
        'e' if depth > 0 => {
            let inner = random.pick(EXPRESSIONS);
            let depth = random.below(depth + 1).min(depth - 1);
            fill(random, inner, is_brain, depth)
        }
        'e' | 'x' => format!("{}{}", if is_brain { 'b' } else { 'h' }, random.below(8)),
        't' => if is_brain { "__bf16" } else { "_Float16" }.into(),
        'z' | 'v' => format!("{letter}{}", random.below(2)),
        'n' => random.pick(&["single", "twice", "whole"]).into(),
        'o' => random.pick(&["+", "-", "*", "/"]).into(),
        _ => random.pick(&["<", "<=", ">", "==", "!="]).into(),
    })
}

pub fn check(seed: u64) -> Checked {
    let mut random = Random(seed);
    let mut number = || {
        let exponent = random.pick(&[-24, -15, -8, -2, -1, 0, 0, 1, 3, 7, 14]);
        format!("{}0x1.{:07x}p{exponent}", random.pick(&["", "-"]), random.bits() >> 36)
    };
    let variables = "_Float16 h0 = $n, h1 = $n, h2 = $n, h3 = $n, h4 = $n, h5 = $n, h6 = $n, h7 = 0;
        __bf16 b0 = $n, b1 = $n, b2 = $n, b3 = $n, b4 = $n, b5 = $n, b6 = $n, b7 = 0;
        _Complex _Float16 z0 = {$n, $n}, z1 = {$n, $n};
        lanes v0 = {$n, $n, $n, $n, 1, 1, 1, 300.7}, v1 = {$n, $n, $n, $n, 1, 1, 1, -2.5};
        float single = $n; double twice = $n; short whole = 2051;\n";
    let variables = expand(variables, |_| number());
    let line = |_| {
        let template = random.pick(STATEMENTS);
        let is_brain = random.percent(40) && !template.contains(['z', 'v']) && !template.contains("few");
        fill(&mut random, template, is_brain, 3) + "\n"
    };
    let lines: String = (0..LINES).map(line).collect();
    let mut program = Program::new("halves", seed, format!("{PRELUDE}{variables}int main(void) {{\n{lines}}}\n"));
    program.flags = if seed % 4 == 3 { "-fexcess-precision=16" } else { "" };
    program.compare(&mut random, &[&format!("{CLANG} -rtlib=compiler-rt -ffp-contract=off")])
}
