//! Arithmetic behind tests, masks and counters that nearly keep it in range. UBSan names the same lines as without
//! optimization, though some of its checks are proved away.

use crate::compare::{Program, derive};
use sancc_tests::{Checked, Random, Sandbox};

const TYPES: [&str; 7] = ["int", "int", "int", "long", "unsigned", "short", "unsigned char"];

const HARNESS: &str = r#"
static const long edges[] = {0, 16, 32, 64, 128, 256, 32768, 46341, 65536, 1L << 30, 1L << 31, 1L << 32, 1UL << 63};
static long edge(int index) { return (index & 1 ? -(unsigned long)edges[index / 6] : edges[index / 6]) + (index / 2 % 3 - 1UL); }
#define TRY(name) for (int i = 0; i < 78; i++) for (int j = 0; j < 78; j++) name(edge(i), edge(j));
volatile long seen;
char table[32];
"#;

fn rules(letter: char) -> &'static [&'static str] {
    match letter {
        'k' => &[
            "0",
            "1",
            "15",
            "16",
            "31",
            "32",
            "33",
            "255",
            "46340",
            "46341",
            "65535",
            "0x3fffffff",
            "0x7ffffffe",
            "0x7fffffff",
        ],
        'c' => &["<", "<", "<=", ">", ">=", "==", "!="],
        'v' => &["a", "a", "b"],
        't' => &["$v $c $k", "$v $c -$k", "a $c b", "(unsigned)$v $c $k", "$v >= 0 && $v $c $k", "$t && $t"],
        'n' => &[
            "$v",
            "$v",
            "$v",
            "($v & $k)",
            "($v >> 1)",
            "($v >> 16)",
            "($v % 33)",
            "($v / 2)",
            "(short)$v",
            "(unsigned char)$v",
        ],
        'e' => &[
            "$n + $k",
            "$n + 1",
            "$n - 1",
            "$n - $k",
            "$n + $n",
            "$n - $n",
            "$n * $n",
            "$n * 2",
            "-$n",
            "1u << $n",
            "(long)&table[$n]",
        ],
        _ => &[
            "if ($t) seen = $e;",
            "if ($t) seen = $e;",
            "if ($t) return; seen = $e;",
            "for (int rounds = 0; a $c b && rounds < 3; rounds++, a++) seen = $e;",
            "for (int rounds = 0; a $c $k && rounds < 3; rounds++, a -= 2) seen = $e;",
            "for (a = 0; a $c 32 && a < 40; a++) seen = $e;",
        ],
    }
}

pub fn check(seed: u64) -> Checked {
    let (mut random, mut functions, mut calls) = (Random(seed), String::new(), String::new());
    for number in 0..300 {
        let (first, second, body) = (random.pick(&TYPES), random.pick(&TYPES), derive(&mut random, "$s", rules));
        functions += &format!("__attribute__((noinline)) void f{number}({first} a, {second} b) {{ {body} }}\n");
        calls += &format!("TRY(f{number})\n");
    }
    let source = format!("{HARNESS}{functions}__attribute__((optnone)) int main(void) {{\n{calls}}}\n");
    let sandbox = Sandbox::with_files(&[("program.c", &source)]);
    let script = format!(
        "for level in -O0 {}; do
           $CC -w $level -verify-each -Rpass=check-ranges -fsanitize=signed-integer-overflow,shift,array-bounds program.c 2>>remarks
           timeout 60 ./a.out 2>&1 | grep -o '^program.c:[0-9:]*' >>reports; mv reports reports$level
         done
         grep -q 'proved a check' remarks; diff reports-O*",
        random.pick(&["-O1", "-O2", "-O3"])
    );
    Program::new("ranges", seed, source).keep_if_failed(sandbox.shell(&script).succeeded().map(drop))
}
