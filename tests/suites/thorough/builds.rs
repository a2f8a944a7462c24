//! Flags, runtimes, libraries, threads, fuzzers, and how a report ends the program.

use sancc_tests::{Checked, Sandbox};

/// Its argument chooses a bug.
const BUGS: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct { char name[4]; int level; } user;
int use(int which) {
    int *fresh = malloc(8), result = 0;
    if (which == 'u' && fresh[1]) result = puts("set");
    if (which == 'b') for (char *next = user.name; next < user.name + 5; next++) *next = 1;
    if (which == 'a') result = fresh[2];
    free(fresh);
    return result & 0;
}
#ifndef LIBRARY
int main(int argc, char **argv) { return use(*argv[1]); }
#endif
"#;

/// A shell function that runs a command on each bug and on none, and prints the kinds and the lines of the reports.
const KINDS: &str = r#"kinds() { "$@" none; for which in u b a; do
    ("$@" $which 2>&1 || true) | sed -n 's/^SUMMARY: [A-Za-z]*: \([-a-z]*\) [^:]*:\([0-9]*\).*/\1 \2/p'; done | xargs; }"#;
const ALL_FOUND: &str = "use-of-uninitialized-value 7 intra-object-overflow 8 heap-buffer-overflow 9\n";
const FLAGS: &str = "-g -fsanitize=address,memory,object-bounds";

#[test]
fn every_runtime_and_linker_serves_programs_and_their_libraries() -> Checked {
    let sandbox = Sandbox::with_files(&[
        ("bugs.c", BUGS),
        ("hidden.map", "{ global: use; local: *; };"),
        ("linked.c", "int use(int); int main(int argc, char **argv) { return use(*argv[1]); }"),
        (
            "loaded.c",
            r#"#include <dlfcn.h>
            int main(int argc, char **argv) { return ((int (*)(int))dlsym(dlopen("./libbugs.so", RTLD_LAZY), "use"))(*argv[1]); }"#,
        ),
    ]);
    for flags in [
        "-O2 -fuse-ld=mold",
        "-O0 -shared-libasan -fuse-ld=bfd",
        "-O1 -fsanitize-runtime=gcc -flto=thin -fcf-protection",
    ] {
        let script = format!(
            "{KINDS}; cc() {{ $CC {FLAGS} {flags} \"$@\"; }}
            cc -DLIBRARY -fPIC -shared -Wl,--version-script=hidden.map bugs.c -o libbugs.so
            cc -no-pie linked.c ./libbugs.so -o linked; cc loaded.c -o loaded; kinds ./linked; kinds ./loaded"
        );
        sandbox.expect(&script, &ALL_FOUND.repeat(2))?;
    }
    Ok(())
}

#[test]
fn a_report_ends_the_program_as_the_runtime_is_told_to() -> Checked {
    let sandbox = Sandbox::with_files(&[("bugs.c", BUGS)]);
    let script = format!(
        r#"{KINDS}; status() {{ "$@" >output 2>errors && echo 0 || echo $?; }}
        $CC {FLAGS} bugs.c; $CC {FLAGS} -fsanitize-recover=memory,object-bounds bugs.c -o recovers
        (ulimit -s unlimited; kinds ./a.out)
        for which in u b; do
            status ./a.out $which; ASAN_OPTIONS=exitcode=9 status ./a.out $which; ASAN_OPTIONS=abort_on_error=1 status ./a.out $which
            ASAN_OPTIONS=log_path=log-$which status ./a.out $which; test ! -s errors; grep -c SUMMARY log-$which.*
        done 2>/dev/null | xargs
        status ./recovers u; cat output; status ./recovers b; grep -c SUMMARY errors
        $CC -fsanitize=object-bounds -fsanitize-trap=object-bounds bugs.c; ./a.out none; status ./a.out b 2>/dev/null
        for other in thread memory 'undefined -fsanitize-runtime=gcc'; do $CC -fsanitize=object-bounds,$other bugs.c
            status ./a.out b >/dev/null; grep -c 'SUMMARY.*intra-object' errors; done | xargs"#
    );
    sandbox.expect(&script, &format!("{ALL_FOUND}1 9 134 1 1 1 9 134 1 1\n1\nset\n0\n1\n132\n1 1 1\n"))
}

#[test]
fn a_function_is_exempt_from_just_what_it_names() -> Checked {
    let sandbox = Sandbox::with_files(&[("bugs.c", BUGS)]);
    for (section, expected) in [
        ("memory", "intra-object-overflow 8 heap-buffer-overflow 9"),
        ("object-bounds", "use-of-uninitialized-value 7 heap-buffer-overflow 9"),
        ("address", "use-of-uninitialized-value 7"),
        ("thorough", ""),
    ] {
        sandbox.write("list", format!("[{section}]\nfun:use\n"));
        let script = format!("{KINDS}; $CC -O1 {FLAGS} -fsanitize-ignorelist=list bugs.c; kinds ./a.out");
        sandbox.expect(&script, &format!("{expected}\n"))?;
    }
    Ok(())
}

#[test]
fn unset_values_cross_files_threads_and_forks() -> Checked {
    let sandbox = Sandbox::with_files(&[
        (
            "other.c",
            "struct two { char set, unset; }; struct two pass(struct two two, char *out) { out[0] = 1; return two; }",
        ),
        (
            "main.c",
            r#"#include <pthread.h>
            #include <stdlib.h>
            #include <sys/wait.h>
            #include <unistd.h>
            struct two { char set, unset; } pass(struct two, char *);
            static void *work(void *which) {
                struct two two; char out[2];
                two.set = 1, two = pass(two, out);
                if (*(char *)which == 'r' ? two.unset : *(char *)which == 'o' ? out[1] : two.set + out[0] != 2) exit(3);
                pthread_exit(0);
            }
            int main(int argc, char **argv) {
                int status; pthread_t threads[4];
                if (fork()) return wait(&status), WEXITSTATUS(status);
                for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, argv[1]);
                for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
            }"#,
        ),
    ]);
    let script = r#"for flags in -O0 '-O2 -flto'; do $CC -g $flags -fsanitize=thorough main.c other.c -pthread; ./a.out none
        for which in r o; do fails ./a.out $which 2>errors; grep -o "allocation of '[a-z]*'" errors; done; done"#;
    sandbox.expect(script, &"allocation of 'two'\nallocation of 'out'\n".repeat(2))
}

#[test]
fn libfuzzer_finds_each_kind_and_saves_its_input() -> Checked {
    let harness = "int use(int); int LLVMFuzzerTestOneInput(const unsigned char *data, unsigned long size) {
        return size > 2 && data[0] == 'G' && data[1] == 'O' ? use(data[2] == WHICH ? WHICH : 0) : 0; }";
    let sandbox = Sandbox::with_files(&[("bugs.c", BUGS), ("harness.c", harness)]);
    let script = r#"for which in u b; do $CC -O2 -g -fsanitize=thorough,fuzzer -DLIBRARY "-DWHICH='$which'" bugs.c harness.c
        if ./a.out -seed=1 -runs=3000000 -close_fd_mask=3 -exact_artifact_path=crash 2>errors; then exit 1; fi
        grep -o '^SUMMARY: [A-Za-z]*: [-a-z]*' errors | tail -1; head -c 3 crash; echo; done"#;
    let expected = "SUMMARY: MemorySanitizer: use-of-uninitialized-value\nGOu\nSUMMARY: AddressSanitizer: intra-object-overflow\nGOb\n";
    sandbox.expect(script, expected)
}

#[test]
fn a_programs_own_function_gets_its_strings_whatever_its_name_and_format() -> Checked {
    let script = r#"for case in 'dprintf|char *text|' 'dprintf|...|' 'fprintf|char *text|' 'fprintf|...|-fno-builtin'; do
            IFS='|' read -r name last flags <<< "$case"
            echo "int $name(void *, const char *, $last); int main(void) { return $name(0, \"%.0s\", \"a\") != 'a'; }" > a.c
            echo "int $name(void *level, const char *format, const char *text) { return *text; }" > b.c
            $CC -w -fno-builtin -c b.c; $CC -w -std=c99 -fsanitize=address $flags a.c b.o; ./a.out; echo same
        done"#;
    Sandbox::default().expect(script, &"same\n".repeat(4))
}
