//! Functions that may return before they need a frame. They give gcc's results, and at each of their instructions the
//! unwinder finds the caller with its registers.

use crate::compare::{CHECKSUM, GCC, Program, derive};
use sancc_tests::{Checked, Random};

const FUNCTIONS: usize = 30;

/// `stepped` calls a function with the trap flag set, and with its own number in each preserved register.
const HARNESS: &str = r#"
typedef long Function(long a, int b, long *p, long c);
long stepped(long a, int b, long *p, long c, Function *function);
extern char after_call[];
__asm__(".text\nstepped:\n.cfi_startproc\n.cfi_undefined rip\n"
    "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; push %rax\n"
    "mov $3, %ebx; mov $6, %ebp; mov $12, %r12d; mov $13, %r13d; mov $14, %r14d; mov $15, %r15d\n"
    "pushf; orl $256, (%rsp); popf; call *%r8\nafter_call: pushf; andl $-257, (%rsp); popf\n"
    "add %rbx, %rax; add %rbp, %rax; add %r12, %rax; add %r13, %rax; add %r14, %rax; add %r15, %rax\n"
    "pop %rcx; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret\n.cfi_endproc");
void *signal(int, void (*)(int));
int _Unwind_Backtrace(int (*)(void *, void *), void *);
char *_Unwind_GetIP(void *);
long _Unwind_GetGR(void *, int);
static volatile int lost, steps;
static int visit(void *frame, void *found) {
    char *place = _Unwind_GetIP(frame);
    if (place < (char *)stepped || place > after_call + 16) return 0;
    *(int *)found = 1;
    for (int number = 3; number < 16; number += number < 12 ? number : 1) lost += _Unwind_GetGR(frame, number) != number;
    return 1;
}
static void step(int number) { int found = 0; _Unwind_Backtrace(visit, &found); lost += !found; steps++; }
static void try(Function *function, const char *name) {
    signal(5, step);
    for (int round = 0; round < 12; round++) {
        long cells[4] = {round & 3, round * 5 - 20, 7, round >> 2};
        mix(stepped(round % 5 - 1, round % 3, cells, round / 2, function));
        mix(cells[0] + 3 * cells[1] + 5 * cells[2]);
    }
    if (lost) __builtin_trap();
    mix(steps > 0);
    report(name);
}
__attribute__((noinline)) static long other(long a, long b) { return mix(a) + b; }
"#;

fn rules(letter: char) -> &'static [&'static str] {
    match letter {
        'v' => &["a", "b", "c", "x", "y", "p[0]", "p[1]", "p[3]", "2"],
        'e' => &["$v", "$v", "$v + $v", "$v * $v", "$v << (b & 7)", "$v / (b + 1)", "($v < $v)", "(char)$v ^ $v"],
        't' => &["$v", "!$v", "$v < $v", "$v == $v", "$v & 1", "$v > 0 && $v < 3", "!$v || $v == $v"],
        'x' => &[
            "return $e;",
            "return 0;",
            "{ p[2] = $e; return $v; }",
            "goto out;",
            "{ x = $e; goto out; }",
            "return other($v, $v);",
        ],
        'b' => &["if ($t) $x", "if ($t) $x", "if ($t) $x", "x = $e;", "y += $e;", "if ($t) { y = $e; if ($t) $x }"],
        _ => &[
            "x += mix($e);",
            "y = other($e, $v) + $e;",
            "for (int i = 0; i < b; i++) x += mix($v);",
            "if ($t) c += mix($v);",
            "{ volatile long cell = $e; y += cell; }",
            "if ($t) $x",
        ],
    }
}

pub fn check(seed: u64) -> Checked {
    let (mut random, mut functions, mut calls) = (Random(seed), String::new(), String::new());
    for number in 0..FUNCTIONS {
        let (bare, framed) = ("$b\n".repeat(1 + random.below(3)), "$f\n".repeat(1 + random.below(4)));
        let body = derive(
            &mut random,
            &format!("long x = a, y = c;\n{bare}{framed}x += $e + $e;\nout: return $e + x;"),
            rules,
        );
        functions += &format!("long f{number}(long a, int b, long *p, long c) {{\n{body}\n}}\n");
        calls += &format!("try(f{number}, \"f{number}\");\n");
    }
    let mut program =
        Program::new("early-exits", seed, format!("{CHECKSUM}{HARNESS}{functions}int main(void) {{\n{calls}}}\n"));
    program.flags = "-fasynchronous-unwind-tables";
    program.compare(&mut random, &[GCC])
}
