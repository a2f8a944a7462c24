//! Code generation and the assembler, beside gcc and GNU as.

use sancc_tests::{CLANG, Outcome, Sandbox, repository};

fn shell(sandbox: &Sandbox, script: &str) -> Outcome {
    sandbox.shell(&format!("T='{}/tests/codegen'\n{script}", repository().display()))
}

fn passes(script: &str) {
    shell(&Sandbox::default(), script).succeeded().unwrap_or_else(|problem| panic!("{problem}"));
}

#[test]
fn operations_give_what_gcc_gives() {
    passes(
        r#"gcc -w "$T/operations.c" -o reference && ./reference >expected
        for flags in -O0 -O2 -Os "-O2 -msse4.2 -mbmi2 -mlzcnt"; do
            $CC -w -verify-each $flags "$T/operations.c" -o ours && ./ours | diff expected -
        done"#,
    );
}

#[test]
fn assembly_operands_are_what_gcc_makes_of_them() {
    passes(
        r#"gcc -w -O2 "$T/constraints.c" -o reference; ./reference >expected
        for flags in -O0 -O2 "-O2 -fPIC"; do
            $CC -w -verify-each $flags "$T/constraints.c" -o ours; ./ours | diff expected -
        done
        $CC -w -O2 -S "$T/constraints.c"; gcc constraints.s -o ours; ./ours | diff expected -"#,
    );
}

/// Each range is tried at its ends, with the number written out and with one that inlining reveals.
#[test]
fn constant_constraints_have_the_ranges_of_gcc() {
    let ranges: [(&str, &[i64], &[i64]); 10] = [
        ("I", &[0, 31], &[-1, 32]),
        ("J", &[0, 63], &[-1, 64]),
        ("K", &[-128, 127], &[-129, 128]),
        ("L", &[0xff, 0xffff, 0xffff_ffff], &[0, 0x100, -1]),
        ("M", &[0, 3], &[-1, 4]),
        ("N", &[0, 255], &[-1, 256]),
        ("O", &[0, 127], &[-1, 128]),
        ("e", &[-0x8000_0000, 0x7fff_ffff], &[-0x8000_0001, 0x8000_0000]),
        ("Z", &[0, 0xffff_ffff], &[-1, 0x1_0000_0000]),
        ("n", &[i64::MAX, -i64::MAX], &[]),
    ];
    let sandbox = Sandbox::default();
    let statements = |constraint: &str, number: i64| {
        let statement = |operand: &str| format!("__asm__(\"# <%0>\" :: \"{constraint}\"({operand}));");
        [statement(&format!("{number}L")), format!("n = {number}L; {}", statement("same(n)"))]
    };
    let write = |body: &str| {
        sandbox.write("a.c", format!("static long same(long n) {{ return n; }}\nvoid f(long n) {{ {body} }}\n"))
    };
    let mut accepted = String::new();
    for (letter, inside, outside) in ranges {
        accepted.extend(inside.iter().flat_map(|&number| statements(letter, number)));
        accepted.extend(
            inside
                .iter()
                .take(1)
                .filter(|_| letter != "n")
                .flat_map(|&number| statements(&format!("{letter}d"), number)),
        );
        for &number in outside {
            accepted.extend(statements(&format!("{letter}d"), number));
            for statement in statements(letter, number) {
                write(&statement);
                let outcome = sandbox.shell("$CC -O2 -c a.c").refused(&format!("the value {number}"));
                let outcome = outcome.unwrap_or_else(|problem| panic!("{problem}"));
                assert!(outcome.stderr.starts_with("a.c:2:"), "{}", outcome.stderr);
            }
        }
    }
    write(&accepted);
    let script =
        "for cc in gcc $CC; do $cc -O2 -S a.c -o - | grep '# <' > $(basename $cc).txt; done; diff gcc.txt sancc*.txt";
    sandbox.shell(script).succeeded().unwrap_or_else(|problem| panic!("{problem}"));
}

#[test]
fn assembler_gives_the_bytes_of_gnu_as() {
    passes(
        r#"as "$T/instructions.s" -o reference.o && $CC -c "$T/instructions.s" -o ours.o
        diff <(objdump -d reference.o | tail -n +4) <(objdump -d ours.o | tail -n +4)"#,
    );
}

#[test]
fn assembler_reads_the_corners_as_gnu_as_does() {
    passes(
        r#"as "$T/corners.s" -o reference.o && $CC -c "$T/corners.s" -o ours.o
        show() { objdump -dr $1 | tail -n +4; nm -g $1; }
        diff <(show reference.o) <(show ours.o)"#,
    );
}

#[test]
fn output_of_compilers_assembles() {
    passes(&format!(
        r#"for compiler in gcc {CLANG} $CC; do
            $compiler -O2 -g -fPIC -S "$T/debugged.c" -o program.s && $CC program.s -o program && ./program
            addr2line -e program $(nm program | sed -n 's/ T stop//p') | grep debugged.c:8
        done"#
    ));
}

#[test]
fn bad_assembly_is_refused_at_its_line() {
    let cases = [
        ("frob %eax", "unknown instruction 'frob'"),
        ("addl %rax, %rbx", "invalid operands"),
        ("inc (%rax)", "needs a size suffix"),
        ("movb $256, %al", "invalid operands"),
        ("jmp 1f", "no label '1' comes after"),
        ("a: a:", "already defined"),
        (".byte 1 / 0", "division by zero"),
        (".byte 2f - 1f; 1: .skip 300; 2:", "does not fit in 8 bits"),
        (".long a; a = b; b = a", "defined in terms of itself"),
        (".macro m; m; .endm; m", "nested more than"),
        (".rept 1 << 40; nop; .endr", "expand to more than"),
        (".code16", "is not supported"),
        (".intel_syntax; mov eax, [rax + rbx + rcx]", "too many registers"),
        (".intel_syntax; mov eax, [rax - rbx]", "cannot be used so"),
        (".intel_syntax; mov eax, [rax", "do not match"),
        (".intel_syntax; mov eax, dword ptr 5", "takes no size"),
        (".intel_syntax; a = b; b = a; mov eax, a", "defined in terms of itself"),
        ("mov (%rax,%ebx), %eax", "differ in size"),
        ("vmovaps %zmm0, %zmm1{z}", "invalid operands"),
        (".long 1; .org 2", "cannot move back"),
        (".if 1 2; .endif", "the end of the statement"),
        (".exitm", "outside any macro"),
        (".reloc 99, R_X86_64_NONE", "within a section"),
        (".altmacro; .macro m a; .endm; m <1", "no matching '>'"),
    ];
    for (text, message) in cases {
        let sandbox = Sandbox::default();
        sandbox.write("bad.s", format!("nop\n{text}\n"));
        let outcome = shell(&sandbox, "$CC -c bad.s").refused(message).unwrap_or_else(|problem| panic!("{problem}"));
        assert!(outcome.stderr.starts_with("bad.s:2:") && !sandbox.path("bad.o").exists(), "{}", outcome.stderr);
    }
}

/// Not a case, since clang's build of it calls the resolver.
#[test]
fn an_alias_of_an_ifunc_reaches_what_the_resolver_chose() {
    passes(
        r#"echo 'static int seven(void) { return 7; } static void *choose(void) { return seven; }
            int chosen(void) __attribute__((ifunc("choose"))), global_name(void) __attribute__((alias("chosen")));
            static int local_name(void) __attribute__((alias("chosen")));
            int main(void) { return global_name() != 7 || local_name() != 7; }' > a.c
        $CC a.c && ./a.out && $CC -O2 -flto=thin a.c && ./a.out && $CC -S a.c && gcc a.s && ./a.out"#,
    );
}

#[test]
fn thread_local_models_agree_across_a_library() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "library.c",
        "_Thread_local int shared = 1; static _Thread_local long own[3] = {2, 3, 4};
         __attribute__((tls_model(\"initial-exec\"))) _Thread_local char quick = 5;
         int sum(int index) { return shared++ + own[index]++ + quick++; }",
    );
    sandbox.write(
        "main.c",
        "#include <pthread.h>
         extern _Thread_local int shared; _Thread_local int local[4]; int sum(int);
         static void *work(void *unused) { local[shared] += sum(1); return (void *)(long)(local[1] + local[2] + sum(1) + shared); }
         int main(void) { pthread_t thread; void *result, *own = work(0);
             pthread_create(&thread, 0, work, 0); pthread_join(thread, &result); return own != (void *)24 || result != own; }",
    );
    let script = r#"for level in -O0 -O2; do
        $CC $level -fPIC -shared library.c -o library.so
        for model in -fPIE -fPIC "-fno-pic -no-pie"; do $CC $level $model main.c ./library.so -o program && ./program; done
        $CC $level -fPIC -static main.c library.c -o program && ./program
    done"#;
    shell(&sandbox, script).succeeded().unwrap_or_else(|problem| panic!("{problem}"));
}

/// Not a case, since LLVM 19 does not restore it.
#[test]
fn assembly_may_clobber_the_frame_pointer() {
    passes(
        r#"echo 'int main(int argc, char **argv) { int local = argc;
            __asm__ volatile("xor %%ebp, %%ebp; incl %0" : "+m"(local) :: "rbx", "rbp"); return local - 2; }' > a.c
        for flags in -O0 -O2 "-O2 -fno-omit-frame-pointer"; do $CC -verify-each $flags a.c; ./a.out; done"#,
    );
}

#[test]
fn impossible_inline_assembly_is_refused() {
    let sixteen = ["\"r\"(*p++)"; 16].join(", ");
    let cases = [
        (
            "p[0] = (long)__builtin_frame_address(0); register long r asm(\"rbp\") = 1; asm volatile(\"\" :: \"r\"(r));".to_owned(),
            "holds the frame pointer",
        ),
        (format!("asm volatile(\"\" :: {sixteen});"), "more registers than there are"),
        ("asm volatile(\"\" :: \"i\"(*p));".to_owned(), "does not take a value that is not constant"),
        ("asm volatile(\"frob\");".to_owned(), "unknown instruction 'frob'"),
    ];
    for (body, message) in cases {
        let sandbox = Sandbox::default();
        sandbox.write("bad.c", format!("void f(long *p) {{ {body} }}\n"));
        for level in ["-O0", "-O2"] {
            shell(&sandbox, &format!("$CC {level} -w -c bad.c"))
                .refused(message)
                .unwrap_or_else(|problem| panic!("{problem}"));
        }
    }
}

#[test]
fn ir_that_has_no_conversion_is_refused_at_its_line() {
    let cases = [
        ("%b = sext <4 x i1> %truths to <2 x i64>", "wrong operands or type for 'sext'"),
        ("%b = sext <4 x i1> %v to <4 x i32>", "another type"),
        ("%b = add <4 x i32> %truths, %v", "another type"),
        ("%b = extractvalue { i64, i64 } %a, 0", "another type"),
        ("%b = extractvalue { i64, i64 } poison, 2", "no member 2"),
        ("%b = insertvalue { i64, i64 } poison, i32 1, 0", "another type"),
        ("%b = phi i64 [ 1, %entry ], [ 2, %next ]", "just its block's predecessors"),
        ("%b = add <4 x i1> %truths, %truths", "wrong operands or type for 'add'"),
        ("%b = xor <4 x i32> %v, <i32 1, i32 2>", "another number of lanes"),
        ("%b = shufflevector <4 x i32> %v, <4 x i32> %v, <2 x i32> <i32 0, i32 8>", "must pick"),
        ("%truths = add i64 %a, 1", "defined twice"),
    ];
    for (line, message) in cases {
        let start =
            "define void @f(i64 %a, <4 x i32> %v) {\nentry:\n  %truths = icmp eq <4 x i32> %v, %v\n  br label %next";
        let sandbox = Sandbox::with_files(&[("bad.ll", &format!("{start}\nnext:\n  {line}\n  ret void\n}}"))]);
        let outcome = shell(&sandbox, "$CC -c bad.ll").refused(message).unwrap_or_else(|problem| panic!("{problem}"));
        assert!(outcome.stderr.contains("bad.ll:6:"), "{}", outcome.stderr);
    }
}

#[test]
fn halves_short_vectors_and_wide_integers_travel_as_with_other_compilers() -> sancc_tests::Checked {
    let script = format!(
        r#"source='{}'
        runtime=$(clang-19 -rtlib=compiler-rt -print-libgcc-file-name)
        for other in gcc 'clang-19 -DWITH_CLANG'; do
            flags=${{other/gcc}}; flags=${{flags/clang-19}}
            $other -O1 -w -c "$source" -o callee.o; $other -O1 -w -DCALLER -c "$source" -o caller.o
            for level in -O0 -O2; do
                $CC $level $flags -DCALLER "$source" callee.o; ./a.out; $CC $level $flags "$source" caller.o $runtime; ./a.out
            done
        done"#,
        sancc_tests::repository().join("tests/codegen/rare_types.c").display()
    );
    Sandbox::default().expect(&script, "")
}
