//! Shows the type and the value of small expressions over bit-fields, enumerations, and volatile and floating
//! objects. gcc and clang differ on a few of these, which are left out.

use crate::compare::{GCC, Program, expand};
use sancc_tests::{CLANG, Checked, Random};

const EXPRESSIONS: usize = 40;

const PRELUDE: &str = r#"int printf(const char *, ...);
enum Plain { P0, P9 = 9 }; enum Negative { N0 = -3 }; enum Large { L0 = 0x90000000 };
enum Huge { H0 = -1, H1 = 1l << 40 }; enum __attribute__((packed)) Tiny { T0, T9 = 200 };
struct All {
    unsigned u3 : 3, u31 : 31, u32 : 32; int i5 : 5, i32 : 32; _Bool b1 : 1; unsigned long l20 : 20;
    unsigned short h9 : 9; enum Plain e4 : 4; volatile unsigned v7 : 7; struct { unsigned inner : 6; };
    _Bool b; char c; unsigned char uc; short s; unsigned short us; int i; unsigned u; long l; unsigned long ul;
    long long ll; enum Plain plain; enum Negative negative; enum Large large; enum Tiny tiny; volatile unsigned char vc;
    unsigned __int128 wide; float f; double d; _Complex float z;
} all[3], start = {5, 0x7ffffff0, 0xfffffff0, -7, -9, 1, 70000, 300, 9, 100, {0}, 1, -100, 200, -300, 60000, -5,
                   4000000000, -6, -7, -8, P9, N0, L0, T9, 250, -3, 2.5f, -0.75, 1.5f};
__attribute__((noinline)) static struct All get(void) { return start; }
__attribute__((noinline)) static void show(int line, int type, long double value) {
    // Adding zero hides the sign of a zero, which gcc does not keep in every complex operation.
    printf("line %d: type %d, %.21Lg\n", line, type, value + 0);
    all[0] = all[1] = all[2] = start;
}
#define TYPE(e) _Generic(e, int: 1, unsigned: 2, long: 3, unsigned long: 4, long long: 5, unsigned long long: 6, \
    float: 7, double: 8, _Complex float: 9, _Complex double: 10, unsigned __int128: 11, default: 0)
#define SHOW(...) show(__LINE__, TYPE(+(__VA_ARGS__)), (__VA_ARGS__) - 1);
int main(void) {
    SHOW(0)
"#;

const BIT_FIELDS: &str = "u3 u31 u32 i5 i32 b1 l20 h9 e4 v7 inner";
const INTEGERS: &str = "b c uc s us i u l ul ll plain negative large tiny vc wide";
const CONSTANTS: &str = "0 -1 3 2u 1l 'a' P9 N0 L0 H0 H1 T9 0x80000000 sizeof(int) (char)-2";
const CASTS: &[&str] = &["_Bool", "char", "unsigned char", "int", "unsigned", "long", "enum Plain", "enum Tiny"];

/// `$t` is a target, `$i` and `$j` are integers, and `$l` and `$r` may be floating. The second of each is the smaller.
const CHANGES: &[&str] =
    &["$t++", "--$t", "$t /= -2", "$t >>= 1", "$t %= 7u", "$t = $i", "$t += $i", "$t *= $i", "$t &= $i", "$t ^= $i"];
const OF_INTEGERS: &[&str] = &[
    "$i & $j",
    "$i | $j",
    "$i ^ $j",
    "$i < $j",
    "$i >= $j",
    "$i / ($j & 14 | 2)",
    "$i % ($j & 14 | 2)",
    "$i >> ($j & 7)",
    "~$i",
    "($c)$i",
    "__builtin_expect($i, 1)",
];
const OF_NUMBERS: &[&str] = &[
    "$l + $r",
    "$l - $r",
    "$l * $r",
    "$l == $r",
    "$l && $r",
    "$l || $r",
    "- $l",
    "+ $l",
    "!$l",
    "$l ?: $r",
    "$r ?: $l",
    "0 ? $l : $r",
    "all[0].b ? $l : $r",
    "$r, $l",
    "({ $l; })",
    "__extension__ $l",
    "__builtin_choose_expr(1, $l, 0)",
    "_Generic(0, default: $l)",
    "__real__ $l",
    "__imag__ $l",
];

struct Generator {
    random: Random,
    /// How many of the objects after the first, which is only read, the expression may still change.
    writable: usize,
}

impl Generator {
    fn word(&mut self, list: &'static str) -> &'static str {
        self.random.pick(&list.split(' ').collect::<Vec<_>>())
    }

    fn member(&mut self, may_float: bool) -> &'static str {
        let lists = [BIT_FIELDS, BIT_FIELDS, BIT_FIELDS, BIT_FIELDS, INTEGERS, INTEGERS, INTEGERS, "f d z"];
        let list = self.random.pick(&lists[..7 + usize::from(may_float)]);
        self.word(list)
    }

    fn value(&mut self, depth: usize, may_float: bool) -> String {
        let templates = match self.random.below(20) {
            _ if depth == 0 => &["all[0].$m", "all[0].$m", "all[0].$m", "all[0].$m", "get().$m", "$k"],
            0..4 if self.writable > 0 => CHANGES,
            0..9 => OF_INTEGERS,
            _ => OF_NUMBERS,
        };
        let text = expand(self.random.pick(templates), |letter| match letter {
            'c' => self.random.pick(CASTS).into(),
            'k' => self.word(CONSTANTS).into(),
            'm' => self.member(may_float).into(),
            't' => {
                self.writable -= 1;
                format!("all[{}].{}", self.writable + 1, self.member(false))
            }
            'i' | 'l' => self.value(depth - 1, may_float && letter == 'l'),
            _ => {
                let depth = self.random.below(depth);
                self.value(depth, may_float && letter == 'r')
            }
        });
        if depth == 0 { text } else { format!("({text})") }
    }

    fn line(&mut self) -> String {
        self.writable = 2;
        let depth = 1 + self.random.below(3);
        format!("    SHOW({})\n", self.value(depth, true))
    }
}

pub fn check(seed: u64) -> Checked {
    let mut generator = Generator { random: Random(seed), writable: 0 };
    let lines: String = (0..EXPRESSIONS).map(|_| generator.line()).collect();
    Program::new("promotions", seed, format!("{PRELUDE}{lines}}}\n")).compare(&mut generator.random, &[CLANG, GCC])
}
