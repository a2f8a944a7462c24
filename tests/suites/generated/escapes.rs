//! Expressions that are left half way. Statement expressions return, jump, or call a function that does not return,
//! amid arguments, initializers, conditions and assignments of every kind of type. There are also constant conditions,
//! dead labels, cleanups and variable-length arrays. Only one operand of each operator has effects.

use crate::compare::{CHECKSUM, GCC, Program, expand};
use sancc_tests::{Checked, Random};

const FUNCTIONS: usize = 3;

const PRELUDE: &str = r#"typedef unsigned Int; typedef unsigned __int128 Wide; typedef long double Real;
typedef _Complex double Complex; typedef struct { unsigned char a; float b; } Small;
typedef struct { unsigned long a, b, c[2]; } Big;
typedef unsigned Quad __attribute__((vector_size(16))); typedef unsigned Duo __attribute__((vector_size(8)));
int _setjmp(long *); _Noreturn void _longjmp(long *, int);
static int fuel;
static long top[64];
_Atomic unsigned atom;
struct { unsigned low : 5, high : 9; } bits;
_Noreturn static void quit(void) { _longjmp(top, 1); }
static void leave(unsigned *p) { mix(*p); }
static Int pick(int n, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, n);
    return n ? __builtin_va_arg(list, Big).a : 0 ? __builtin_va_arg(list, Small).a : 3;
}
static Int many(int a, int b, int c, int d, int e, int f, Big g, Int h, Real i) { return a + f + g.b + h + (Int)i; }
static void run(void (*f)(Int), Int k) { fuel = 6; if (!_setjmp(top)) f(k); }
"#;

/// A type, with how to make one of an `Int`, and how to get an `Int` back.
#[derive(Clone, Copy)]
struct CType {
    name: &'static str,
    make: &'static str,
    read: &'static str,
}

const INT: CType = CType { name: "Int", make: "(@)", read: "(@)" };
const BIG: CType = CType { name: "Big", make: "(Big){.b = 3, .a = (@), .c = {1, 2}}", read: "(Int)(@).a" };
const TYPES: [CType; 8] = [
    INT,
    BIG,
    CType { name: "Wide", make: "((Wide)(@) << 63)", read: "(Int)((@) >> 63)" },
    CType { name: "Real", make: "(Real)((@) & 255)", read: "(Int)(@)" },
    CType { name: "Complex", make: "__builtin_complex(1.0, (double)((@) & 255))", read: "(Int)__imag__(@)" },
    CType { name: "Small", make: "(Small){(@), 2}", read: "(Int)(@).a" },
    CType { name: "Quad", make: "(Quad){1, (@), k, 4}", read: "(@)[1]" },
    CType { name: "Duo", make: "(Duo){k, (@)}", read: "(@)[1]" },
];

const OF_ANY_TYPE: &[&str] = &[
    "({ $x $v; })",
    "({ $x $v; })",
    "({ $x $v; })",
    "({ $T $N = $v; $s $N; })",
    "({ $T $N = $v; $s $N_label: $N; })",
    "($c ? $v : $v)",
    "($c ? $v : $v)",
    "($i, $v)",
    "(k == 5 ? quit() : (void)0, $v)",
    "same$T($v)",
    "(w$T[k & 1] = ({ $T $N = $v; $N; }))",
];
const OF_INT: &[&str] = &[
    "$r",
    "$r",
    "(($c) && $i)",
    "(($c) || !$i)",
    "($i ?: $i)",
    "mix($i)",
    "(k * 3 + $i)",
    "many(1, 2, 3, 4, 5, k, vBig, $i, vReal)",
    "pick(1, $b)",
    "({ Int $N = $i; atom += $N; })",
    "({ Int $N = $i; atom *= $N | 1; })",
    "(bits.high = ({ Int $N = $i; $N; }))",
    "__builtin_expect($i, 1)",
    "sizeof($b)",
    "__builtin_add_overflow($i, -2u, &(Int){0})",
    "__sync_val_compare_and_swap(&(Int){3}, $i, 1)",
    "(Int[3]){[1] = $i}[1]",
    "$h",
];
/// A jump out of a loop's test, `$C`, or of `$I` does not leave it by `break` or `continue`.
const STATEMENTS: &[&str] = &[
    "mix($r);",
    "mix($r);",
    "mix($r);",
    "mix($r);",
    "mix($r);",
    "if ($c) { $s } else { $s }",
    "if ($c) { $s } else { $s }",
    "for (; $C; $I) $B",
    "do $B while ($C);",
    "while ($C) $B",
    "switch ($I & 3) { $s case 0: if (0) { case 1: $s } default: $s }",
    "switch (1) { $s case 0: if (0) { case 1: $s } }",
    "$d",
    "$d",
];
const SCOPES: &[&str] = &[
    "{ __attribute__((cleanup(leave))) Int $N = $i; $s }",
    "{ Int $N[1 + ($i & 3)]; $N[0] = sizeof $N; $s mix($N[0]); }",
];

struct Generator {
    random: Random,
    result: CType,
    names: usize,
    is_in_loop: bool,
    /// Whether the function may have a computed goto, and so no cleanup or variable length.
    is_plain: bool,
}

impl Generator {
    fn one_of(&mut self, templates: &[&str], ty: CType, depth: usize) -> String {
        self.names += 1;
        let name = format!("t{}", self.names);
        expand(self.random.pick(templates), |letter| {
            let (was_in_loop, inner) = (self.is_in_loop, depth.saturating_sub(1 + self.random.below(2)));
            if let 'B' | 'C' | 'I' = letter {
                self.is_in_loop = letter == 'B';
            }
            let text = match letter {
                'N' => name.clone(),
                'T' => ty.name.into(),
                'b' => self.value(BIG, inner),
                'B' => format!("{{ if (fuel-- < 0) goto out; {} }}", self.statement(inner)),
                'c' | 'C' => self.one_of(&["0", "1", "k & $n", "$i & 1", "$i & 1"], ty, depth),
                'd' => self.one_of(if self.is_plain { &["$x"] } else { SCOPES }, ty, depth),
                'h' if self.is_plain => "k".into(),
                'h' => format!("({{ {name}_here: (long)&&{name}_here != 1; }})"),
                'i' | 'I' => self.value(INT, inner),
                'n' => (1 + self.random.below(7)).to_string(),
                'r' => {
                    let other = self.random.pick(&TYPES);
                    other.read.replace('@', &self.value(other, depth.saturating_sub(1)))
                }
                's' => self.statement(inner),
                'v' => self.value(ty, inner),
                _ => self.escape(),
            };
            self.is_in_loop = was_in_loop;
            text
        })
    }

    fn escape(&mut self) -> String {
        let exit = format!("return v{};", self.result.name);
        let mut ways = vec!["goto out;", "goto middle;", &exit, "quit();"];
        if self.is_in_loop {
            ways.extend(["break;", "continue;"]);
        }
        ways.extend(self.is_plain.then_some("goto *(k & 1 ? &&out : &&middle);"));
        let guards = ["", "if (0) ", "if (1) ", "if (k & $n) ", "if (k & $n) ", "if (k == $n) ", "if (k == $n) "];
        self.one_of(&guards, INT, 0) + self.random.pick(&ways)
    }

    fn value(&mut self, ty: CType, depth: usize) -> String {
        match ty.name {
            _ if depth == 0 => format!("v{}", ty.name),
            _ if self.random.percent(60) => self.one_of(OF_ANY_TYPE, ty, depth),
            "Int" => format!("(Int){}", self.one_of(OF_INT, ty, depth)),
            "Wide" | "Quad" | "Duo" if self.random.percent(30) => {
                self.one_of(&["(v$T + $v)", "(v$T * $v)", "(v$T ^ $v)"], ty, depth)
            }
            _ => ty.make.replace('@', &self.value(INT, depth - 1)),
        }
    }

    fn statement(&mut self, depth: usize) -> String {
        self.one_of(if depth == 0 { &["mix($r);"] } else { STATEMENTS }, INT, depth)
    }

    fn function(&mut self, number: usize) -> String {
        (self.result, self.is_plain) = (self.random.pick(&TYPES), self.random.percent(30));
        let (CType { name, read, .. }, first, second) = (self.result, self.statement(5), self.statement(5));
        let body = format!("{first}\nmiddle: if (fuel-- < 0) goto out;\n{second}\nout: return v{name};");
        let declare = |ty: &CType| format!("{0} v{0} = {1}, w{0}[2];\n", ty.name, ty.make.replace('@', "k + 1"));
        let locals: String = TYPES.iter().filter(|ty| body.contains(ty.name)).map(declare).collect();
        let result = read.replace('@', &format!("f{number}(k)"));
        format!(
            "{name} f{number}(Int k) {{\n{locals}{body}\n}}\nstatic void call{number}(Int k) {{ mix({result}); }}\n"
        )
    }
}

pub fn check(seed: u64) -> Checked {
    let mut generator = Generator { random: Random(seed), result: INT, names: 0, is_in_loop: false, is_plain: false };
    let identities: String =
        TYPES.map(|ty| format!("static inline {0} same{0}({0} x) {{ return x; }}\n", ty.name)).concat();
    let functions: String = (0..FUNCTIONS).map(|number| generator.function(number)).collect();
    let call = |number: usize| format!("for (Int k = 0; k < 8; k++) run(call{number}, k);\nreport(\"f{number}\");\n");
    let calls: String = (0..FUNCTIONS).map(call).collect();
    let source = format!("{CHECKSUM}{PRELUDE}{identities}{functions}int main(void) {{\n{calls}}}\n");
    Program::new("escapes", seed, source).compare(&mut generator.random, &[GCC])
}
