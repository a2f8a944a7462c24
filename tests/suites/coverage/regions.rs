//! Source-based coverage. A line that ends in `//` and a number must have run that often.

use super::report::SOURCE_BASED;
use sancc_tests::{Checked, Sandbox};

const MAIN: &str = r#"#include "shared.h"
#include <pthread.h>
#include <unistd.h>
int wait(int *), library(int);
__attribute__((no_profile_instrument_function)) static int hidden(int x) {
    return x ? 1 : 2;                               // 
}
static int unused(void) { return 1; }               // 0
int dropped(void) { return 1; }                     // 0
__attribute__((const)) static int twice(int x) {    // 2
    return 2 * x;                                   // 2
}
_Noreturn static void leave(void) { __builtin_exit(0); }
static void *spin(void *unused) {
    for (int i = 0; i < 200; i++)
        common(i);                                  // 400
    return 0;                                       // 2
}
int main(void) {
    static void *const targets[] = {&&again};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], 0, spin, 0);    // 2
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], 0);
    int rounds = twice(0) + twice(0) + hidden(0) - 2;
again:
    if (rounds++ < 3)                               // 4
        goto *targets[0];                           // 3
    if (sizeof(int) > 1 ? library(rounds) : 0)      // 1
        leave();                                    // 1
#ifdef NEVER
    rounds++;                                       // 
#endif
    return 1;                                       // 0
}"#;

const FILES: [(&str, &str); 3] = [
    ("main.c", MAIN),
    ("library.c", "#include \"shared.h\"\nint common(int);\nint library(int x) {\n    return common(x); // 1\n}"),
    ("shared.h", "inline int common(int x) {\n    return x + 1; // 401\n}"),
];

/// `wrong` prints the marked lines whose count differs, and then how many are right.
const TOOLS: &str = r#"wrong() {
        llvm-profdata-19 merge *.profraw -o counts; rm *.profraw
        llvm-cov-19 show -show-instantiations=0 -instr-profile counts "$@" | awk -F'|' '/\/\/ / { split($0, parts, "// ")
            sub(/ */, "", $2); if ($2 == parts[2]) right++; else print } END { print right }'
    }
    "#;

fn check(script: &str) -> Checked {
    let marked: usize = FILES.iter().map(|file| file.1.matches("// ").count()).sum();
    let script = format!("{TOOLS} F='{SOURCE_BASED} -fprofile-update=atomic -w'; ({script}) | uniq");
    Sandbox::with_files(&FILES).expect(&script, &format!("{marked}\n"))
}

#[test]
fn with_each_linker_and_kind_of_lto() -> Checked {
    check(
        "for linker in bfd gold lld mold; do for flags in -O0 '-O2 -flto=thin' '-O2 -flto'; do
            $CC $F $flags -ffunction-sections -fdata-sections -Wl,--gc-sections -fuse-ld=$linker main.c library.c; ./a.out; wrong a.out
        done; done",
    )
}

#[test]
fn with_sanitizers_and_through_text() -> Checked {
    check(
        "for flags in -fsanitize=address,undefined -fsanitize=memory -fsanitize=thread -fno-integrated-as -static; do
            $CC $F -O1 $flags main.c library.c; ./a.out; wrong a.out
        done
        $CC $F -S -emit-llvm main.c library.c; $CC $F main.ll library.ll; ./a.out; wrong a.out",
    )
}

#[test]
fn in_a_shared_library_and_beside_clangs_objects() -> Checked {
    check(
        "$CC $F -fPIC -shared library.c -o library.so; $CC $F -O2 -c main.c; $CC $F main.o ./library.so; ./a.out
        wrong a.out -object library.so
        clang-19 $F -c library.c
        for linker in bfd lld-19 mold; do clang-19 $F -fuse-ld=$linker main.o library.o; ./a.out; wrong a.out; done",
    )
}

#[test]
fn sanitizers_do_not_check_the_counters() -> Checked {
    let script = "for kind in address thread memory; do
            $CC -O1 -fsanitize=$kind -fprofile-instr-generate -S -emit-llvm a.c -o - | sed -n '/^define.*@f(/,/^}/p' > body
            grep -c profile.counters body; matches -cE '__(asan|tsan)_(report|read|write|atomic)|__msan_warn|inttoptr' body
        done | xargs";
    Sandbox::with_files(&[("a.c", "void f(void) {}")]).expect(script, "2 0 1 0 2 0\n")
}

#[test]
fn counting_draws_no_report_of_unset_memory() -> Checked {
    let program = "int __llvm_profile_write_file(void);
        __attribute__((noinline)) void litter(void) { volatile char unset[20000]; unset[0] = 0; }
        int main(int count, char **arguments) {
            int unset, both = count && unset, choice = unset ? 6 : 7;
            litter(), __llvm_profile_write_file(), litter();
            return !(choice & 2);
        }";
    Sandbox::with_files(&[("a.c", program)])
        .expect("$CC -w -fsanitize=memory -fprofile-instr-generate a.c; ./a.out 2>&1", "")
}

/// As with clang, a child also reports what its parent counted before the fork.
#[test]
fn the_file_is_named_by_the_flag_the_environment_or_the_program() -> Checked {
    let program = r#"#include <profile/instr_prof_interface.h>
        int fork(void), wait(int *);
        void marked(void) {}
        int main(int count, char **arguments) {
            if (count > 1) { __llvm_profile_set_filename(arguments[1]); marked(); __builtin_abort(); }
            if (fork()) wait(0);
            marked();
        }"#;
    let script = r#"ulimit -c 0; calls() { llvm-profdata-19 merge -text -o - $1 | awk '/^marked$/ { n = NR + 6 } NR == n'; }
        $CC -fprofile-instr-generate a.c; ./a.out; ./a.out; calls default.profraw
        $CC -fprofile-instr-generate=merged/%m a.c; ./a.out; ./a.out; calls merged
        LLVM_PROFILE_FILE=chosen ./a.out; calls chosen
        ./a.out own 2> /dev/null || calls own
        $CC -fprofile-instr-generate -fcoverage-mapping -fno-coverage-mapping -fno-profile-instr-generate -c a.c
        nm a.o | matches -c llvm"#;
    Sandbox::with_files(&[("a.c", program)]).expect(script, "2\n4\n2\n1\n0\n")
}

#[test]
fn paths_can_be_mapped() -> Checked {
    let script = format!(
        r#"mkdir sub; for flags in -fcoverage-prefix-map=$PWD=/one -ffile-prefix-map=$PWD=/two -fcoverage-compilation-dir=/three \
                -ffile-compilation-dir=/four; do
            $CC {SOURCE_BASED} $flags ./sub/../a.c; ./a.out; llvm-profdata-19 merge default.profraw -o counts
            llvm-cov-19 export -format=lcov a.out -instr-profile counts | grep SF:
        done | xargs"#
    );
    Sandbox::with_files(&[("a.c", "int main(void) {}")])
        .expect(&script, "SF:/one/a.c SF:/two/a.c SF:/three/a.c SF:/four/a.c\n")
}

#[test]
fn what_cannot_be_done_is_refused() -> Checked {
    let sandbox = Sandbox::with_files(&[("a.c", "int main(void) {}")]);
    let refusals = [
        ("-fcoverage-mapping", "'-fcoverage-mapping' needs '-fprofile-instr-generate'"),
        ("-fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc", "'-fcoverage-mcdc' is not supported"),
        ("-fprofile-instr-generate --target=bpfel", "'-fprofile-instr-generate' is not supported on the target"),
        ("--coverage --target=bpfel", "'--coverage' is not supported on the target"),
        ("-fprofile-instr-generate --target=x86_64-apple-macos13", "-fprofile-instr-generate"),
    ];
    for (flags, message) in refusals {
        sandbox.shell(&format!("$CC {flags} -c a.c")).refused(message)?;
    }
    let script = "$CC -S -emit-llvm a.c; $CC -fprofile-instr-generate -c a.ll";
    sandbox.shell(script).refused("'a.ll' is IR, which has no regions to count").map(drop)
}

/// The child counts again what came before the fork. Without that, the counts that are differences would be negative.
#[test]
fn a_child_may_return_from_the_function_that_forked() -> Checked {
    let program = "int fork(void), wait(int *);
        static int spawn(void) { return fork(); }
        int main(void) {
            int sum = 0;                            // 2
            if (spawn() >= 0)
                sum++;                              // 2
            else
                sum--;                              // 0
            wait(0);                                // 2
        }";
    let script = format!("{TOOLS} $CC {SOURCE_BASED} a.c; ./a.out; wrong a.out");
    Sandbox::with_files(&[("a.c", program)]).expect(&script, &format!("{}\n", program.matches("// ").count()))
}

/// clang shows the first two of these lines as run.
#[test]
fn a_block_may_end_in_a_macro_that_jumps() -> Checked {
    let program = "#define LEAVE(x) if (x) { return 1; }
        #define STOP return 2;
        int main(int count, char **arguments) {
            if (count > 1) {
                LEAVE(count > 2)
            }
            if (count > 2) { count++;
                LEAVE(count > 3) }
            if (count > 3) {
                LEAVE(count > 4) // a
            }
            if (count > 4) {
                STOP
            }
            if (count > 0) {
                LEAVE(count > 5)
            }
        }";
    let script = format!(
        r#"$CC {SOURCE_BASED} a.c; ./a.out; llvm-profdata-19 merge default.profraw -o counts
        llvm-cov-19 show a.out -instr-profile counts | awk -F'|' '$1 > 2 && /LEAVE|STOP/ {{ print $2 }}' | xargs"#
    );
    Sandbox::with_files(&[("a.c", program)]).expect(&script, "0 0 0 0 1\n")
}
