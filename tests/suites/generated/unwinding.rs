//! Nested scopes with cleanups, left by jumps, and by the thread's exit at each of its steps in turn. What the cleanups
//! see is what they see with gcc.

use crate::compare::{CHECKSUM, GCC, Program, expand};
use sancc_tests::{Checked, Random};

const FUNCTIONS: usize = 4;

const PRELUDE: &str = r#"int pthread_create(unsigned long *, void *, void *(*)(void *), void *), pthread_join(unsigned long, void **);
_Noreturn void pthread_exit(void *);
static int fuel;
static void step(void) { if (!fuel--) pthread_exit(0); }
static void (*volatile far_step)(void) = step;
static void done(int *value) { mix(*value); }
static int done_with_result(int *value) { return mix(*value + 1); }
"#;

const MAIN: &str = r#"static void *work(void *unused) { return (void *)(long)f3(1); }
int main(void) {
    for (int steps = 0; steps < 24; steps++) {
        unsigned long thread;
        fuel = steps, pthread_create(&thread, 0, work, 0), pthread_join(thread, 0), report("sum");
    }
}
"#;

/// `$s` is more statements, `$v` the innermost variable with a cleanup, `$d` declares another, and `$f` is a callee.
const SIMPLE: &[&str] = &[
    "step();",
    "far_step();",
    "$v += $n; step(); $v = $n;",
    "$v = mix($v);",
    "x += $v;",
    "{ int result = $f(x); $v += result; }",
    "if (!mix(x)) return $v;",
    "if (!mix($n)) goto out;",
];
const NESTED: &[&str] = &[
    "{ $d $s }",
    "{ $d $s $s }",
    "if (mix(x) & 1) { $s } else { $d $s }",
    "for (int i = 0; i < 3; i++) { $d $s if (mix(i) < 3) continue; $s if (mix(i) < 2) break; }",
    "{ volatile char room[1 + mix(x)]; room[0] = 0; $d $s }",
    "{ int result = ({ $d $s $v; }); x += result; }",
];

fn statements(random: &mut Random, function: usize, depth: usize, variable: usize) -> String {
    let one = |random: &mut Random| {
        let templates = if depth > 0 && random.percent(50) { NESTED } else { SIMPLE };
        let mut inner = variable;
        expand(random.pick(templates), |letter| match letter {
            's' => statements(random, function, depth - 1, inner),
            'v' => format!("v{inner}"),
            'd' => {
                inner += 1;
                let cleanup = random.pick(&["done", "done", "done_with_result"]);
                format!("__attribute__((cleanup({cleanup}))) int v{inner} = x + {};", random.below(99))
            }
            'f' if function > 0 => format!("f{}", random.below(function)),
            'f' => "mix".into(),
            _ => random.below(99).to_string(),
        })
    };
    (0..1 + random.below(3)).map(|_| one(random) + "\n").collect()
}

pub fn check(seed: u64) -> Checked {
    let mut random = Random(seed);
    let mut source = format!("{CHECKSUM}{PRELUDE}");
    for function in 0..FUNCTIONS {
        let (first, body) =
            (random.pick(&["", "__attribute__((cleanup(done))) "]), statements(&mut random, function, 2, 0));
        source += &format!("static int f{function}(int x) {{ {first}int v0 = x;\n{body}out: step(); return x; }}\n");
    }
    let mut program = Program::new("unwinding", seed, source + MAIN);
    program.flags = "-fexceptions -pthread";
    program.compare(&mut random, &[GCC])
}
