//! Pointers that move through branches and loops between objects of every kind. The program keeps each one's size and
//! offset beside it, and no answer of the `object_size` builtins may contradict those.

use crate::compare::{Program, expand, random_level, random_pipeline};
use sancc_tests::{Checked, Random};

const PRELUDE: &str = r#"int printf(const char *, ...);
void *malloc(unsigned long), *calloc(unsigned long, unsigned long);
static volatile int coins = 0x5a3c96e1;
static int known;
static char global[40];
__attribute__((noinline)) static int toss(void) { coins = coins * 1103515245 + 12345; return coins >> 16 & 3; }
__attribute__((noinline, alloc_size(2))) static void *take(char tag, int size) { return malloc(size); }
__attribute__((noinline)) static void judge(int line, long left, unsigned long exact, unsigned long most, unsigned long least) {
    known += exact != -1ul;
    if (exact < left || most < left || least > left) printf("line %d: %ld left, not %ld, %ld or %ld\n", line, left, exact, most, least);
}
#define SET(p, object, size) (p##_size = (size), p##_offset = 0, p = (object))
#define COPY(p, q) (p##_size = q##_size, p##_offset = q##_offset, p = q)
#define MOVE(p, by) ({ long step = (by); if (p##_offset + step >= 0 && p##_offset + step <= p##_size) p += step, p##_offset += step; })
#define ASK(p) judge(__LINE__, p##_size - p##_offset, __builtin_dynamic_object_size(p, 0), __builtin_object_size(p, 0), __builtin_object_size(p, 2))
int main(void) {
    int n = 20 + toss();
    char local[24], varying[n], *p, *q, *r;
    long p_size, p_offset, q_size, q_offset, r_size, r_offset;
    SET(p, local, 24), SET(q, varying, n), SET(r, malloc(n), n);
    ASK(q);
"#;

const SIMPLE: &[&str] = &[
    "SET($p, local, 24);",
    "SET($p, global, 40);",
    "SET($p, varying, n);",
    "SET($p, malloc(n + 1), n + 1);",
    "SET($p, malloc(32), 32);",
    "SET($p, calloc(n, 2), 2 * n);",
    "SET($p, take(0, n - 3), n - 3);",
    "SET($p, __builtin_alloca(n), n);",
    "COPY($p, $p);",
    "MOVE($p, $n);",
    "MOVE($p, -$n);",
    "MOVE($p, toss());",
    "ASK($p);",
    "ASK($p);",
    "ASK($p);",
];
const COMPOUND: &[&str] = &[
    "if (toss()) { $s }",
    "if (toss() & 1) { $s } else { $s }",
    "for (int i = toss(); i; i--) { $s $s }",
    "do { $s $s } while (toss() > 1);",
];

fn statement(random: &mut Random, depth: u32) -> String {
    let is_compound = depth < 3 && random.percent(35);
    expand(random.pick(if is_compound { COMPOUND } else { SIMPLE }), |letter| match letter {
        'p' => random.pick(&["p", "q", "r"]).into(),
        'n' => (1 + random.below(9)).to_string(),
        _ => statement(random, depth + 1),
    }) + "\n"
}

pub fn check(seed: u64) -> Checked {
    let mut random = Random(seed);
    let body: String = (0..30).map(|_| statement(&mut random, 0)).collect();
    let program = Program::new("object_sizes", seed, format!("{PRELUDE}{body}return !known;\n}}\n"));
    let pipeline = random_pipeline(&mut random).replace("-passes=", "-passes=sroa,lower-constant-queries,");
    let level = Some(random_level(&mut random)).filter(|level| !level.starts_with("-O0")).unwrap_or("-O2".into());
    program.keep_if_failed([level, pipeline].iter().try_for_each(|flags| {
        let outcome =
            program.shell(&format!("$CC {flags} -verify-each -fwrapv {} program.c; ./a.out", program.link_flags));
        outcome.require(|it| it.status == 0 && it.stdout.is_empty(), "a size is wrong, or none is known").map(drop)
    }))
}
