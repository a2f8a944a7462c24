//! Values that pass through memory to a neighbour: the next round of a loop, an adjacent store, or a block that may never
//! be read. The arrays overlap at every small distance.

use crate::compare::{CHECKSUM, GCC, Program, derive};
use sancc_tests::{Checked, Random};

const FUNCTIONS: usize = 60;
const TYPES: [&str; 5] = ["unsigned", "unsigned long", "unsigned short", "unsigned char", "double"];

const HARNESS: &str = r#"
void *malloc(unsigned long), *calloc(unsigned long, unsigned long), *memset(void *, int, unsigned long), free(void *);
void *memcpy(void *, const void *, unsigned long);
static void *kept;
static void peek(const void *block) { mix(*(const unsigned char *)block); }
#define TRY(name, T) for (int distance = -5; distance < 7; distance++) for (int n = 0; n < 40; n += 1 + n) { \
    static T all[400]; \
    for (int i = 0; i < 400; i++) all[i] = i * 37 % 23; \
    name(all + 100, all + (distance == 6 ? 300 : 100 + distance), n); \
    for (int i = 0; i < sizeof all; i++) sum = sum * 3 + ((unsigned char *)all)[i]; \
} report(#name);
"#;

fn rules(letter: char) -> &'static [&'static str] {
    match letter {
        'o' => &["", "", " + 1", " - 1", " + 1", " - 1", " + 2"],
        'e' => &["a[i$o]", "a[i$o]", "a[i$o]", "a[i$o]", "a[i$o]", "b[i$o]", "a[3]"],
        'v' => &["$e", "$e + $e", "$e + 1", "$e + $e + $e", "(i $d)", "$e + ((i + n) * (i$o) $d & 15)"],
        'd' => &["/ 2", "% 4", "/ 3", "% 7"],
        's' => &[
            "$e = $v;",
            "$e = $v;",
            "$e += $v;",
            "$s $s",
            "if ($e > $e) { $s }",
            "if ($e > $e) $e = $v; else $e = $v;",
            "if (a[i] > a[i + 1]) { T t = a[i]; a[i] = a[i + 1], a[i + 1] = t; }",
            "((unsigned char *)&$e)[0] ^= 1;",
            "if ($e == 22) break; $s",
        ],
        'l' => &[
            "for (int i = 0; i < n; i++)",
            "for (int i = -3; i < n; i++)",
            "for (long i = n; i > 0; i--)",
            "for (int i = n; i > -4; i--)",
            "for (int i = 0; i < n; i += 2)",
        ],
        'p' => &["a", "a", "b"],
        'x' => &["", "", "", "$p[1] = 5;", "$p[6] += $p[0];", "peek($p);"],
        'g' => &[
            "{ T w = $p[4] + $p[8], x = $p[5] + $p[9]; $x a[0] = w; $x a[1] = x; }",
            "{ T *p = $p, *q = $p, w = p[2] + q[6] + p[0]; $x T x = p[3] + q[7] + p[0]; $x T y = p[4] + q[8] + p[0], \
             z = p[5] + q[9] + p[0]; $x b[2] = y; b[0] = w; $x b[1] = x, b[3] = z; }",
            "{ T *p = $p, *q = $p, r[8]; for (int j = 0; j < 8; j++) r[j] = p[j] + q[j & 3] + q[4]; $x \
             for (int j = 0; j < 8; j++) a[j] = r[j]; }",
        ],
        'u' => &[
            "",
            "",
            "mix(m == a);",
            "mix(m[n / 2]);",
            "peek(m);",
            "memcpy(a, m, sizeof(T));",
            "kept = m; peek(*(void *volatile *)&kept);",
            "mix(*(n & 1 ? m : a));",
            "mix(*(T *)((long)m + 0));",
            "for (T *p = m; p < m + n; p++) mix(*p);",
        ],
        'w' => &["memset(m, 0, (n + 1) * sizeof(T));", "for (T *p = m; p <= m + n; p++) *p = 3;"],
        _ => &[
            "$l { $s }",
            "$l { $s }",
            "$l { $s }",
            "$g",
            "$g $g",
            "T *m = malloc((n + 1) * sizeof(T)); $w for (int i = 0; i < n; i++) m[i] = $e; $u free(m);",
        ],
    }
}

fn program(seed: u64, random: &mut Random) -> Program {
    let (mut functions, mut calls) = (String::new(), String::new());
    for number in 0..FUNCTIONS {
        let (ty, body) = (random.pick(&TYPES), derive(random, "$f", rules));
        functions += &format!(
            "__attribute__((noinline)) void f{number}({ty} *a, {ty} *b, int n) {{ typedef {ty} T; {body} }}\n"
        );
        calls += &format!("TRY(f{number}, {ty})\n");
    }
    // With `-fwrapv`, nothing would be known of a counter's sign.
    let source = format!("{CHECKSUM}{HARNESS}{functions}int main(void) {{\n{calls}}}\n");
    let mut program = Program::new("neighbours", seed, source);
    program.flags = "-fno-wrapv";
    program
}

pub fn check(seed: u64) -> Checked {
    let mut random = Random(seed);
    // By chance, a program may have no loop that carries a value.
    for _ in 0..3 {
        let program = program(seed, &mut random);
        program.compare(&mut random, &[GCC])?;
        let remarks = program.shell("$CC -w -O2 -c -Rpass=loop-carry program.c 2>&1").succeeded()?;
        if remarks.stdout.contains("carried") {
            return Ok(());
        }
    }
    Err("no value was carried in three programs".into())
}
