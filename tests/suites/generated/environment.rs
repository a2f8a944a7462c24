//! Floating-point operations between changes of the rounding mode and tests of the flags. sancc sees the constants; gcc,
//! the reference, gets each through a volatile variable.

use crate::compare::{GCC, Program, expand};
use sancc_tests::{Checked, Random};

const PRELUDE: &str = r#"int printf(const char *, ...), fesetround(int), feclearexcept(int), fetestexcept(int);
#ifdef __sancc__
#pragma STDC FENV_ACCESS ON
#define V(x) (x)
#else
#define V(x) ({ volatile __auto_type hidden = (x); hidden; })
#endif
#define NAN __builtin_nan("")
#define INF __builtin_inf()
static double ratio(double a, double b) { return a / b; }
static float narrowed(long double a) { return a; }
__attribute__((noinline)) static void show(int line, long double value) {
    int flags = fetestexcept(0x3d);
    printf("%d %x %La\n", line, flags, value != value ? 0 : value);
    feclearexcept(0x3d);
}
"#;

const TYPES: &[&str] = &["float", "double", "double", "long double", "__float128"];
const NUMBERS: &[&str] = &[
    "0.0", "1.0", "-1.0", "3.0", "0.1", "1e-40", "1e38", "1e308", "5e-324", "0x1p63", "NAN", "INF", "7", "16777217",
    "-1ul",
];
const EXPRESSIONS: &[&str] = &[
    "V($v + $v)",
    "V($v - $v)",
    "V($v * $v)",
    "V($v / $v)",
    "V($v < $v)",
    "V($v >= $v)",
    "V($v == $v)",
    "V(__builtin_isless(($t)$v, ($t)$v))",
    "V(($t)$v)",
    "V(ratio($v, $v))",
    "V(narrowed($v))",
    "(choice ? V($v / $v) : 1)",
    "(!choice ? V($v * $v) : 2)",
];
const STATEMENTS: &[&str] = &[
    "fesetround($m);",
    "fesetround($m);",
    "show(__LINE__, $e);",
    "(void)$e; show(__LINE__, 0);",
    "$x = $e;",
    "$x = $e; fesetround($m); show(__LINE__, $x);",
    "for (int i = 0; i < count; i++) { fesetround(i << 10); show(__LINE__, $e); }",
    "for (int i = 0; i < count; i++) if (i > 5) $x = $e; show(__LINE__, $x);",
    "if ($e > 1) show(__LINE__, 1); else show(__LINE__, 2);",
];

fn fill(random: &mut Random, template: &str, depth: u32) -> String {
    expand(template, |letter| match letter {
        't' => random.pick(TYPES).into(),
        'm' => (random.below(4) << 10).to_string(),
        'x' => random.pick(&["a", "b", "c"]).into(),
        'v' if random.percent(40) => format!("V({})", random.pick(&["a", "b", "c"])),
        'v' if depth > 1 || random.percent(75) => format!("V(({})V({}))", random.pick(TYPES), random.pick(NUMBERS)),
        _ => {
            let expression = random.pick(EXPRESSIONS);
            let inner = fill(random, expression, depth + 1);
            if letter == 'v' { format!("V(({}){inner})", random.pick(TYPES)) } else { inner }
        }
    })
}

pub fn check(seed: u64) -> Checked {
    let mut random = Random(seed);
    let mut source = PRELUDE.to_owned()
        + "__attribute__((noinline)) void run(int choice, int count) {\nfloat a = 1; double b = 3; long double c = 0;\n";
    for _ in 0..24 {
        let statement = random.pick(STATEMENTS);
        source += &(fill(&mut random, statement, 0) + "\n");
    }
    source += "show(__LINE__, a), show(__LINE__, b), show(__LINE__, c);\n}\nint main(void) { run(0, 4), run(1, 2); }\n";
    let mut program = Program::new("environment", seed, source);
    program.link_flags = "-fuse-ld=gold -no-pie -lm";
    program.compare(&mut random, &[&format!("{GCC} -frounding-math")])
}
