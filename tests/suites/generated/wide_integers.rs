//! Every operator and conversion of `_BitInt`, at random widths, on values near the edges of their words.

use crate::compare::{Program, expand};
use sancc_tests::{CLANG, Checked, Random};

const LINES: usize = 40;

const PRELUDE: &str = r#"int printf(const char *, ...);
__attribute__((noinline)) static void show(int line, const void *object, int size) {
    printf("line %d: ", line);
    while (size) printf("%02x", ((const unsigned char *)object)[--size]);
    printf("\n");
}
// Whole words have no bits that are left open.
#define SHOW(...) { unsigned _BitInt(704) result = (__VA_ARGS__); show(__LINE__, &result, sizeof result); }
#define FIXED(...) { static const unsigned _BitInt(704) result = (__VA_ARGS__); show(__LINE__, &result, sizeof result); }
#define FLOAT(type, size, value) { type result = (value); show(__LINE__, &result, size); }
"#;

/// `$v` is a value, `$t` a type, `$k` a constant, and `$n` a narrow type. A divisor is neither 0 nor -1.
const STATEMENTS: &[&str] = &[
    "SHOW($v $o $v)",
    "SHOW(($v $o $v) $o $v)",
    "SHOW($v $c $v)",
    "{ $t a = $v; __typeof__(a) b = a ^ (__typeof__(a))1 << $s; SHOW((a $c b) + 2 * (a $c a)) }",
    "SHOW($v $d ((($t)$v | 2) & ~($t)1 | 2))",
    "SHOW($v $d ($v >> $s & 0x7fffffffffffffff | 2))",
    "SHOW(($t)$v << $s)",
    "SHOW(($t)$v >> $s)",
    "SHOW(-$v) SHOW(~$v) SHOW(!$v + ($v && $v) * 2)",
    "SHOW($v ? $v : $v) SHOW($v ?: $v)",
    "SHOW(($t)$v) SHOW(($n)$v) SHOW((_Bool)$v)",
    "{ $t a = $v; SHOW(a $o= $v) SHOW(a++) SHOW(--a) SHOW(a >>= $s) }",
    "{ $n a = $v; SHOW(a $o= $v) }",
    "FLOAT(float, 4, (_BitInt(129))$v >> 3) FLOAT(double, 8, $v)",
    // To these two, clang converts an unsigned number as if it were signed. To the first, it rounds to 113 bits on the way.
    "FLOAT(long double, 10, (_BitInt(640))(_BitInt(112))$v << $s) FLOAT(__float128, 16, (_BitInt(640))$v)",
    "SHOW((_BitInt(700))(double)$v) SHOW((_BitInt(700))(long double)((_BitInt(640))(_BitInt(112))$v << $s)) SHOW((_BitInt(700))(float)(long)$v)",
    "{ $t a; SHOW(__builtin_$f_overflow($v, $v, &a)) SHOW(a) }",
    "{ $n a; SHOW(__builtin_$f_overflow($v, $v, &a)) SHOW(a) }",
    "{ unsigned _BitInt($w) a = $v; SHOW(__builtin_clzg(a, -1)) SHOW(__builtin_ctzg(a, -1)) SHOW(__builtin_popcountg(a)) }",
    "FIXED($k $o $k) FIXED($k $c $k) FIXED(~$k >> $s) FIXED($k $d ($k & ~1 | 2))",
    "FIXED(($t)$k) FIXED(($n)$k) FIXED((_BitInt(700))(double)$k) FIXED((_BitInt(700))(__float128)$k)",
];

struct Generator {
    random: Random,
    types: Vec<String>,
}

impl Generator {
    fn width(&mut self) -> usize {
        let any = 129 + self.random.below(500);
        self.random.pick(&[129, 191, 192, 193, 255, 256, 257, 320, any, any, any])
    }

    fn constant(&mut self) -> String {
        let mut digits = String::new();
        for _ in 0..1 + self.random.below(9) {
            let any = self.random.bits();
            digits +=
                &format!("{:016x}", self.random.pick(&[0, 0, 1, u64::MAX, u64::MAX, 1 << 63, any >> 40, any, any]));
        }
        format!("(({}){}0x{digits}uwb)", self.ty(), self.random.pick(&["", "", "-"]))
    }

    fn ty(&mut self) -> String {
        self.types[self.random.below(self.types.len())].clone()
    }

    fn line(&mut self) -> String {
        let operation = self.random.pick(&["add", "sub"]);
        expand(self.random.pick(STATEMENTS), |letter| match letter {
            'v' => format!("v{}", self.random.below(12)),
            't' => self.ty(),
            'k' => self.constant(),
            'w' => self.width().to_string(),
            's' => self.random.below(129).to_string(),
            'f' => operation.into(),
            'n' => self.random.pick(&["signed char", "unsigned", "long", "unsigned __int128", "_BitInt(70)"]).into(),
            'o' => self.random.pick(&["+", "-", "*", "*", "&", "|", "^"]).into(),
            'd' => self.random.pick(&["/", "%"]).into(),
            _ => self.random.pick(&["<", "<=", ">", ">=", "==", "!="]).into(),
        }) + "\n"
    }
}

pub fn check(seed: u64) -> Checked {
    let mut generator = Generator { random: Random(seed), types: Vec::new() };
    generator.types =
        (0..4).map(|index| format!("{} _BitInt({})", ["signed", "unsigned"][index % 2], generator.width())).collect();
    let variable = |index: usize| format!("{} v{index} = {};\n", generator.ty(), generator.constant());
    let variables: String = (0..12).map(variable).collect();
    let lines: String = (0..LINES).map(|_| generator.line()).collect();
    let source = format!("{PRELUDE}{variables}int main(void) {{\n{lines}}}\n");
    Program::new("wide_integers", seed, source).compare(&mut generator.random, &[CLANG])
}
