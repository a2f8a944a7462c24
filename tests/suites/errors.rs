//! An error from the back end names its source line, and a fault of sancc's own is told apart from one.

use sancc_tests::{Checked, Sandbox};

/// Each program is wrong in the line that ends in `// here`, in a way that only the back end finds.
const ASSEMBLY: [(&str, &str); 8] = [
    ("unknown instruction 'bogus'", "int f(void) {\n__asm__(\"nop\\n\\tbogus\"); // here\nreturn 0; }"),
    (
        "unknown instruction 'bogus'",
        "static inline void g(void) {\n__asm__(\"bogus\"); // here\n}\nint f(void) {\ng(); return 0; }",
    ),
    ("undefined label '.Lnowhere'", "int f(void) {\n__asm__(\"jmp .Lnowhere\"); // here\nreturn 0; }"),
    ("no label '7' comes after", "int f(void) {\n__asm__(\"jmp 7f\"); // here\nreturn 0; }"),
    ("does not take", "volatile int n; int f(void) {\n__asm__(\"# %0\" :: \"i\"(n)); // here\nreturn 0; }"),
    ("does not fit in 8 bits", "int f(void) {\n__asm__(\"1: .byte 2f - 1b; .zero 999; 2:\"); // here\nreturn 0; }"),
    ("unknown instruction 'bogus'", "__asm__(\"nop\\nnop\");\n__asm__(\"nop\\nbogus\"); // here\n__asm__(\"nop\");"),
    ("already defined", "__asm__(\"f: ret\");\nint f(void) { // here\nreturn 0; }"),
];

const FRAME: (&str, &str) = (
    "the stack frame is larger than",
    "volatile long n;\n__attribute__((noinline)) int f(void) { // here\nvolatile char a[3L << 30]; a[n] = 1; return a[0]; }",
);

/// Without `-g`, an LTO object does not know these lines.
const OTHERS: [(&str, &str); 2] = [
    (
        "the arguments of a call take more than 1 GiB",
        "struct big { char a[1100 << 20]; } *volatile p; void g(struct big); int f(void) {\nif (p)\ng(*p); // here\nreturn 0; }",
    ),
    ("can hold only zeros", "int f(void) { return 0; }\nint x __attribute__((used, section(\".bss.x\"))) = 1; // here"),
];

fn expect_at_line(command: &str, (message, text): (&str, &str)) -> Checked {
    let text = format!("int f(void);\n{text}\nint main(void) {{ return f(); }}");
    let place = format!("a.c:{}:", 1 + text.lines().position(|line| line.ends_with("// here")).unwrap());
    let is_it = |line: &str| line.starts_with(&place) && line.contains(" error: ") && line.contains(message);
    let sandbox = Sandbox::with_files(&[("a.c", &text)]);
    let outcome = sandbox.shell(command).refused(message)?;
    outcome.require(|outcome| outcome.stderr.lines().any(is_it), &format!("expected it at {place} in\n{text}"))?;
    sandbox.expect("find . -name out", "")
}

#[test]
fn the_back_end_names_the_line() -> Checked {
    for flags in ["-O0", "-O2", "-O0 -g", "-O2 -g", "-O1 -gline-tables-only"] {
        for &case in ASSEMBLY.iter().chain([&FRAME]).chain(&OTHERS) {
            expect_at_line(&format!("$CC {flags} -c a.c -o out"), case)?;
        }
    }
    Ok(())
}

#[test]
fn the_assembler_warns_at_the_line() -> Checked {
    let sandbox = Sandbox::with_files(&[("a.c", "void f(void) {\n    __asm__(\"nop\\n.warning \\\"odd\\\"\");\n}")]);
    sandbox.expect("$CC -c a.c 2>&1", "a.c:2:5: warning: odd\na.c:2:5: note: in line 2 of the assembly text\n")
}

#[test]
fn finding_the_line_repeats_no_warning() -> Checked {
    let sandbox = Sandbox::with_files(&[("a.c", &format!("#warning once\n{}", OTHERS[0].1))]);
    let outcome = sandbox.shell("$CC -c -xc - < a.c").refused("<stdin>:4:")?;
    outcome.require(|outcome| outcome.stderr.matches("warning: ").count() == 1, "expected one warning").map(drop)
}

#[test]
fn the_words_of_a_message_decide_nothing() -> Checked {
    let sandbox = Sandbox::with_files(&[
        ("a.c", "int a = b;\n_Static_assert(0, \"<error>\");\nint f(mystery x);\nint y = f * 2;\nint *z = 1.0;"),
        ("b.c", "void f(void) { __asm__(\".error \\\"x error: y\\\"\"); }"),
    ]);
    sandbox.expect("{ $CC -c a.c 2>&1 || test $? = 1; } | grep ': error: ' | cut -d: -f2 | xargs", "1 2 3 5\n")?;
    sandbox.shell("$CC -c b.c").refused("b.c:1:16: error: x error: y").map(drop)
}

/// Standard error has only the driver's own lines. The details are in the reproducer, which fails again.
fn expect_fault(command: &str, report: &str, details: &str) -> Checked {
    let script = format!(
        "unset RUST_BACKTRACE; export TMPDIR=$PWD; {command} -o out 2> log || echo $?
        test ! -e out; head -1 log; cut -d: -f1,2 log | tail -n +2
        cd $(sed -n 's/.*sancc @arguments. in //p' log); grep -c '{details}' fault
        $CC @arguments 2> /dev/null || echo $?"
    );
    let report = format!("sancc: internal error while {report}. This is a fault in sancc.");
    Sandbox::with_files(&[("a.c", "int main(void) { return 0; }")])
        .expect(&script, &format!("70\n{report}\nsancc: note\nsancc: note\n1\n70\n"))
}

#[test]
fn a_panic_is_our_fault() -> Checked {
    let pass = "in the pass 'trigger-crash' on 'main'";
    expect_fault("$CC -passes=trigger-crash -c a.c", &format!("compiling 'a.c', {pass}"), "a crash was asked for")?;
    let link = "$CC -O1 -flto=thin -c a.c; $CC -passes=trigger-crash a.o";
    expect_fault(link, &format!("linking, {pass}"), "a crash was asked for")
}

#[test]
fn invalid_ir_of_our_own_is_our_fault() -> Checked {
    let report = "compiling 'a.c', in the pass 'trigger-verifier-error'";
    expect_fault("$CC -verify-each -passes=trigger-verifier-error -c a.c", report, "invalid IR after")
}

#[test]
fn a_link_time_back_end_names_the_line() -> Checked {
    for lto in ["-flto=thin", "-flto"] {
        let command = |flags: &str| format!("$CC -O2 {lto} {flags} -c a.c; $CC a.o -o out");
        // A file with top-level assembly is compiled at once.
        for &case in ASSEMBLY.iter().filter(|case| !case.1.starts_with("__asm__")).chain([&FRAME]) {
            expect_at_line(&command(""), case)?;
        }
        expect_at_line(&command("-g"), OTHERS[0])?;
    }
    Ok(())
}

#[test]
fn invalid_ir_of_the_users_is_explained_in_words() -> Checked {
    let text = "declare void @g()\n\ndefine i32 @f(i32 %a) {\nentry:\n  %b = add i32 %c, 1\n  %c = add i32 %a, 1\n  ret i32 %b\n}";
    let script = "$CC -c a.ll 2> log || echo $?; ! grep -E '[{(]' log; cut -d' ' -f1-6 log";
    Sandbox::with_files(&[("a.ll", text)]).expect(script, "1\na.ll:3: error: invalid IR: in @f:\n")
}
