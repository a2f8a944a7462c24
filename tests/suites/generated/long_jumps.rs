//! Loops that set handlers with `setjmp` and its kin, go on, and later jump to one. A handler reads locals that were
//! made from the loop's variables just before it was set, and have not changed since.

use crate::compare::{CHECKSUM, GCC, Program, expand};
use sancc_tests::{Checked, Random};

const FUNCTIONS: usize = 3;

const PRELUDE: &str = r#"int _setjmp(void *), __sigsetjmp(void *, int), getcontext(void *), setcontext(void *);
_Noreturn void _longjmp(void *, int), siglongjmp(void *, int);
typedef unsigned Quad __attribute__((vector_size(16)));
typedef struct { int a; long b; } Pair;
static void *buffers[2][160];
static volatile int armed[2], has_jumped, fuel;
static long table[64];
static inline int busy(int n) { int cells[6]; for (int j = 0; j < 6; j++) cells[j] = n * j; return cells[mix(n) % 6]; }
"#;

/// How to set a handler, and how to jump to it.
const MECHANISMS: &[(&str, &str)] = &[
    ("_setjmp(@)", "_longjmp(@, 1)"),
    ("_setjmp(@) == 3", "_longjmp(@, 3)"),
    ("__sigsetjmp(@, 0)", "siglongjmp(@, 1)"),
    ("has_jumped = 0, getcontext(@), has_jumped", "has_jumped = 1, setcontext(@)"),
    ("__builtin_setjmp(@)", "__builtin_longjmp(@, 1)"),
];

/// A local's type, what it may be made from, and a number that depends on it.
const LOCALS: &[(&str, &[&str], &str)] = &[
    ("int", &["i", "i + $n", "i * $n", "last", "i < $n ? i : last", "table[i & 7]", "total", "mix(i)"], "@"),
    ("long", &["i", "total", "total ^ i", "cursor - table", "*cursor"], "@"),
    ("unsigned char", &["i", "total", "i > $n"], "@"),
    ("_Bool", &["i < $n", "i & 1", "real > $n", "is_odd", "cursor == table + $n"], "@ ? 5 : 9"),
    ("long *", &["cursor", "cursor + $n", "table + i", "&table[$n]"], "*@"),
    ("double", &["real", "i", "real * 2"], "@ * 4"),
    ("long double", &["extended", "i", "extended + 1"], "@ * 4"),
    ("__int128", &["wide", "wide + i"], "@ >> 62"),
    ("Quad", &["lanes", "lanes + lanes", "(Quad){i, 1, i, 2}"], "@[2]"),
    ("Pair", &["pair", "(Pair){i, total}"], "@.a + 3 * @.b"),
];

/// The loop's variables. A jump leaves them indeterminate.
const VARIABLES: &str = "int i, last; long total, *cursor; double real; long double extended; __int128 wide; \
    Quad lanes; Pair pair; _Bool is_odd;";
const START: &str = "i = k, last = 1, total = k, cursor = table, real = k, extended = 1, wide = k, \
    lanes = (Quad){k}, pair = (Pair){k, 2}, is_odd = 0";
const STEP: &str = "last = i++, total += i, cursor++, real += 0.5, extended += 0.25, wide += (__int128)i << 62, \
    lanes += 3, pair.a++, pair.b += i, is_odd = !is_odd";
const WORK: &[&str] = &[
    "",
    "mix(busy(i));",
    "if (i & $n) mix(total);",
    "{ long near[3] = {i, total, last}; mix(near[mix(i) % 3]); }",
    "for (int j = 0; j < 2; j++) total += mix(j + last);",
    "if (i == $n) continue;",
];

struct Generator {
    random: Random,
    locals: String,
    count: usize,
}

impl Generator {
    fn one_of(&mut self, templates: &[&str]) -> String {
        expand(self.random.pick(templates), |_| (1 + self.random.below(7)).to_string())
    }

    fn handler(&mut self, index: usize, set: &str) -> String {
        let (mut making, mut reading) = (String::new(), String::new());
        for _ in 0..1 + self.random.below(4) {
            self.count += 1;
            let ((ty, values, number), name) = (self.random.pick(LOCALS), format!("v{}", self.count));
            self.locals += &format!("{ty} {name}; ");
            making += &format!("{name} = {}; ", self.one_of(values));
            reading += &format!("mix({}); ", number.replace('@', &name));
        }
        let when = self.one_of(&["i == $n", "i % 4 == $n % 4", "mix(i) < 2", "!armed[@]", "i < $n"]);
        // A jump to one handler leaves the other's locals indeterminate.
        let resume = format!("armed[{}] = 0; {START}; continue;", 1 - index);
        let then = self.random.pick(&["return before;", "goto out;", &resume]).to_owned();
        let (when, set) = (when.replace('@', &index.to_string()), set.replace('@', &format!("buffers[{index}]")));
        format!("if ({when}) {{ {making}armed[{index}] = 1;\n  if ({set}) {{ {reading}mix(rounds); {then} }} }}\n")
    }

    fn function(&mut self, number: usize) -> String {
        let (set, jump) = self.random.pick(MECHANISMS);
        let mut body = String::new();
        for index in 0..1 + self.random.below(2) {
            body += &(self.handler(index, set) + &self.one_of(WORK) + "\n");
        }
        let (locals, jump) = (std::mem::take(&mut self.locals), jump.replace('@', "buffers[which]"));
        format!(
            "__attribute__((noinline)) static void leave{number}(int i) {{\n\
             int which = mix(i) & 1; if (armed[which] && mix(i) < 3 && fuel-- > 0) {jump}; }}\n\
             __attribute__((noinline)) int f{number}(int k) {{\n\
             {VARIABLES}\n{locals}int before = k * 7; volatile int rounds = 0;\n\
             for ({START}; i < 14; {STEP}) {{ rounds++; leave{number}(i);\n{body}}}\nout: return before + rounds; }}\n"
        )
    }
}

pub fn check(seed: u64) -> Checked {
    let mut generator = Generator { random: Random(seed), locals: String::new(), count: 0 };
    let functions: String = (0..FUNCTIONS).map(|number| generator.function(number)).collect();
    let call = |number: usize| {
        format!(
            "for (int k = 0; k < 8; k++) fuel = 3, armed[0] = armed[1] = 0, mix(f{number}(k));\nreport(\"f{number}\");\n"
        )
    };
    let calls: String = (0..FUNCTIONS).map(call).collect();
    let main = format!("int main(void) {{\nfor (int n = 0; n < 64; n++) table[n] = n * n;\n{calls}}}\n");
    Program::new("long_jumps", seed, format!("{CHECKSUM}{PRELUDE}{functions}{main}"))
        .compare(&mut generator.random, &[GCC])
}
