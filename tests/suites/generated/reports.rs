//! UBSan's reports amid many live values: each handler gets clang's arguments, and what it overwrites is kept.

use crate::compare::Program;
use sancc_tests::{CLANG, Checked, Random, Sandbox};

/// They print what they are given, and spoil every register that they may.
const HANDLERS: &str = r#"#include <stdio.h>
#include <stdlib.h>
static void report(const char *name, const unsigned *data, unsigned long first, unsigned long second) {
    printf("%s at %u: %lx %lx\n", name, data[2], first, second);
}
static void spoil(void) {
    __asm__ volatile(".irp name,ax,cx,dx,si,di,8,9,10,11\nmovq $-77, %r\\name\n.endr\n"
        ".irp number,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\npcmpeqd %xmm\\number, %xmm\\number\n.endr");
}
#define HANDLER(name, first, second) \
    void __ubsan_handle_##name(void *data, unsigned long a, unsigned long b) { report(#name, data, first, second); spoil(); } \
    void __ubsan_handle_##name##_abort(void *data, unsigned long a, unsigned long b) { report(#name, data, first, second); exit(0); }
HANDLER(add_overflow, a, b) HANDLER(sub_overflow, a, b) HANDLER(mul_overflow, a, b) HANDLER(negate_overflow, a, 0)
HANDLER(shift_out_of_bounds, a, b) HANDLER(implicit_conversion, a, b) HANDLER(float_cast_overflow, a, 0)
HANDLER(type_mismatch_v1, a & 15, 0) HANDLER(pointer_overflow, a, b)
"#;

const CHECKS: &str = "-fsanitize=signed-integer-overflow,shift-exponent,implicit-signed-integer-truncation,float-cast-overflow,alignment,null";

const START: &str = "#include <stdio.h>
typedef int Four __attribute__((vector_size(16)));
_Alignas(16) char bytes[64] = \"pack my box with five dozen liquor jugs, and a few more\";
volatile int sink;
static inline int follow(char *place) {
    return *(int *)place;
}
";

/// A letter in capitals stands for one of the variables of its kind. No two checks share a line.
const STATEMENTS: [&str; 16] = [
    "I = I + I;",
    "I = I - I;",
    "I = I * I;",
    "I = -I;",
    "L = L + L;",
    "L = L * L;",
    "L = (long)I ^ L;",
    "sink = (int)((unsigned)I >> (I & 63));",
    "{ short narrow = I; I ^= narrow; }",
    "sink = (int)D;",
    "D = D * 0.5 + I;",
    "V ^= V >> 1; V[1] = I;",
    "I ^= follow(bytes + (I & 7));",
    "I ^= follow(bytes + 6);",
    "L ^= *(long *)(bytes + (L & 12));",
    "{ int own[2] = {I, I}; I ^= follow((char *)own + 4); }",
];

const KINDS: [(char, &str, usize); 4] = [('I', "int", 7), ('L', "long", 5), ('D', "double", 4), ('V', "Four", 3)];

fn statement(random: &mut Random) -> String {
    let form = random.pick(&STATEMENTS);
    let spell = |letter: char| match KINDS.iter().find(|kind| kind.0 == letter) {
        Some(kind) => format!("{letter}{}", random.below(kind.2)),
        None => letter.into(),
    };
    form.chars().map(spell).collect::<String>() + "\n"
}

fn function(random: &mut Random, number: usize) -> String {
    let names =
        || KINDS.iter().flat_map(|&(letter, ty, count)| (0..count).map(move |index| (ty, format!("{letter}{index}"))));
    let mut text = format!("__attribute__((noinline)) void f{number}(int seed) {{\n");
    for (ty, name) in names() {
        let bits = random.bits() >> random.pick(&[1, 33, 50, 60]);
        text += &format!("{ty} {name} = {{({}){bits}l ^ seed}};\n", if ty == "long" { "long" } else { "int" });
    }
    for _ in 0..4 {
        let head = random.pick(&["", "if (I0 & 1)", "for (unsigned round = 0; round < 3; round++)"]);
        text += &format!("{head} {{\n{}}}\n", (0..1 + random.below(6)).map(|_| statement(random)).collect::<String>());
    }
    // The fewer are live, the more of them are in registers that a call may change.
    let chance = random.pick(&[20, 50, 100]);
    let shown = Vec::from_iter(names().filter(|_| random.percent(chance)));
    let part = |(ty, name): &(&str, String)| {
        if *ty == "Four" { format!(", (double)({name}[1] ^ {name}[3])") } else { format!(", (double){name}") }
    };
    text + &format!("printf(\"{}\\n\"{});\n}}\n", "%a ".repeat(shown.len()), shown.iter().map(part).collect::<String>())
}

pub fn check(seed: u64) -> Checked {
    let mut random = Random(seed);
    let functions: String = (0..24).map(|number| function(&mut random, number)).collect();
    let calls: String = (0..24).map(|number| format!("f{number}(count);\n")).collect();
    let source = format!("{START}{functions}int main(int count, char **words) {{\n{calls}}}\n");
    let sandbox = Sandbox::with_files(&[("program.c", &source), ("handlers.c", HANDLERS)]);
    let other =
        random.pick(&["-O1", "-Os -g", "-O2 -fPIC", "-O2 -mcmodel=large", "-O2 -mavx", "-O2 -fno-omit-frame-pointer"]);
    let script = format!(
        "gcc -c handlers.c
         run() {{ \"$@\" -w -ffp-contract=off {CHECKS} -c program.c; gcc program.o handlers.o; ./a.out; }}
         run {CLANG} > expected; grep -q _overflow expected; run {CLANG} -fno-sanitize-recover=all > first
         for flags in -O0 -O2 '{other}'; do run $CC $flags -verify-each | diff expected -; done
         run $CC -O2 -verify-each -fno-sanitize-recover=all | diff first -"
    );
    Program::new("reports", seed, source).keep_if_failed(sandbox.shell(&script).succeeded().map(drop))
}
