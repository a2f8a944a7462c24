//! Counts of both kinds survive a crash, a sanitizer's report and libFuzzer's time-out, which all look as they did.

use sancc_tests::{Checked, Sandbox};

const FILES: [(&str, &str); 2] = [
    ("endings.c", include_str!("endings.c")),
    ("marked.c", "static volatile int sink;\nvoid marked(void) {\n    sink++;\n}"),
];

/// `counts` prints how often `marked` ran by each kind of counter, and forgets it.
const TOOLS: &str = r#"BOTH='--coverage -fprofile-instr-generate'; ulimit -c 0; export LLVM_PROFILE_FILE=counts/%m.profraw
    counts() {
        echo "$(gcov -t marked.gcda | awk -F: '/sink\+\+/ { print $1 + 0 }')" \
            "$(llvm-profdata-19 merge -text -o - counts | awk '/^marked$/ { n = NR + 6 } NR == n')"
        rm -r *.gcda counts
    }
    ending() { local status=0; "$@" 2> /dev/null || status=$?; echo "$status"; }
    "#;

/// Each ending must give the output and the status of a build without counters.
fn survive(flags: &str, endings: &str) -> Checked {
    let script = format!(
        r#"{TOOLS} $CC -w {flags} endings.c marked.c -o plain; $CC -w {flags} $BOTH -c endings.c marked.c
        $CC {flags} $BOTH endings.o marked.o -o counted
        for name in {endings}; do
            plain=$(ending ./plain $name); counted=$(ending ./counted $name)
            test "$plain" = "$counted" || echo "$name gives '$counted', not '$plain'"
            echo "$name $counted: $(counts)"
        done"#
    );
    let lines = Sandbox::with_files(&FILES).shell(&script);
    let all_survive = |text: &str| text.lines().filter(|line| line.ends_with(": 3 3")).count() == text.lines().count();
    let count = endings.split_whitespace().count();
    lines.require(|it| all_survive(&it.stdout) && it.stdout.lines().count() == count, "counts were lost").map(drop)
}

#[test]
fn a_crash() -> Checked {
    survive("-O1", "null abort divide trap killed overflow thread heap _exit exec none ignored descriptors pointer")
}

#[test]
fn a_fault_whose_signal_is_blocked() -> Checked {
    survive("-O1", "blocked worker unheard waits waits-handled jumps all-but-faults hands-on")
}

#[test]
fn another_signal_or_ending() -> Checked {
    survive("", "term alarm pipe term-raises term-twice term-ignored exec-pointer full")
}

/// As ncurses and Python do, the library takes the signal only if no one else has.
#[test]
fn a_library_without_coverage_finds_the_default_action_and_may_fork() -> Checked {
    let library = "#include <signal.h>
        #include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int is_free(void) { return signal(SIGINT, SIG_DFL) == SIG_DFL; }
        void split(void) { if (fork()) wait(0); else exit(0); }";
    let main =
        "int is_free(void); void marked(void), split(void); int main(void) { marked(), split(); return !is_free(); }";
    let script = format!(
        "{TOOLS} $CC -shared -fPIC library.c -o library.so; $CC $BOTH -c main.c marked.c
        $CC $BOTH main.o marked.o ./library.so; ./a.out; counts"
    );
    // A child's source-based counts include its parent's.
    Sandbox::with_files(&[FILES[1], ("library.c", library), ("main.c", main)]).expect(&script, "1 2\n")
}

#[test]
fn a_child_keeps_its_counts() -> Checked {
    survive("", "child-exits child-execs child-crashes child-returns daemon")
}

#[test]
fn a_crash_that_the_program_handles() -> Checked {
    survive("-O2 -flto=thin -static", "exits raises once returns goes-on again")
}

#[test]
fn a_report_of_compiler_rt() -> Checked {
    survive(
        "-DSANITIZED -fsanitize=address,undefined -fno-sanitize-recover",
        "beyond callback signed leak null abort term",
    )?;
    survive("-DSANITIZED -O1 -fsanitize=memory", "unset returns")
}

#[test]
fn a_report_of_a_race() -> Checked {
    survive("-DSANITIZED -fsanitize=thread", "race abort raises term")
}

#[test]
fn a_report_of_gccs_runtime() -> Checked {
    survive("-DSANITIZED -fsanitize=address -fsanitize-runtime=gcc", "beyond callback leak term")
}

/// OSS-Fuzz links with clang++, and the harness need not have counters.
#[test]
fn whatever_ends_libfuzzer() -> Checked {
    let harness = "void marked(void), abort(void), *malloc(unsigned long);
        int LLVMFuzzerTestOneInput(const char *data, unsigned long size) {
            marked(), marked();
            for (volatile int spins = *data == 't'; spins;) ;
            if (*data == 'a') abort();
            return *data == 'b' ? data[size] : 0;
        }";
    let script = format!(
        r#"{TOOLS} $CC -fsanitize=address -c harness.c; $CC $BOTH -fPIC -c marked.c; $CC $BOTH -shared marked.o -o marked.so
        clang++-19 -fsanitize=address,fuzzer -fprofile-instr-generate harness.o marked.o -o whole
        $CC -fsanitize=address,fuzzer harness.o ./marked.so -o split
        for input in t a b; do echo $input > $input; done
        export ASAN_OPTIONS=symbolize=0
        for run in 'whole t' 'whole a' 'whole b' 'split a' 'split b'; do echo $(ending ./$run -timeout=1) $(counts); done"#
    );
    let sandbox = Sandbox::with_files(&[FILES[1], ("harness.c", harness)]);
    sandbox.expect(&script, "70 2 2\n77 2 2\n1 2 2\n77 2 2\n1 2 2\n")
}

/// They export nothing to one another. The first has the handlers until it is unloaded.
#[test]
fn a_crash_among_loaded_libraries() -> Checked {
    let main = r#"#include <dlfcn.h>
        int main(int count, char **arguments) {
            void *first = dlopen("./first.so", RTLD_NOW), *second = dlopen("./marked.so", RTLD_NOW);
            ((void (*)(void))dlsym(second, "marked"))();
            if (count > 1) dlclose(first);
            if (count > 2) dlclose(second);
            return *(volatile int *)8;
        }"#;
    let script = format!(
        r#"{TOOLS} echo '{{ global: marked; local: *; }};' > exports; echo 'void first(void) {{}}' > first.c; $CC main.c
        $CC $BOTH -fPIC -c first.c marked.c
        for name in first marked; do $CC $BOTH -shared -Wl,--version-script=exports,--undefined-version,--gc-sections -fuse-ld=lld $name.o -o $name.so; done
        for unloaded in '' 1 '1 2'; do echo $(ending ./a.out $unloaded) $(counts); done"#
    );
    Sandbox::with_files(&[FILES[1], ("main.c", main)]).expect(&script, &"139 1 1\n".repeat(3))
}

/// Its handler needs a megabyte, and is set only after the threads have started.
#[test]
fn the_stacks_for_signals_do_not_show() -> Checked {
    let program = r#"#include <pthread.h>
        #include <signal.h>
        #include <stdio.h>
        #include <sys/resource.h>
        #include <unistd.h>
        static void handle(int signal) {
            volatile char frame[1 << 20];
            for (int at = sizeof frame; at;) frame[at -= 1024] = 1;
        }
        static void *idle(void *unused) { pause(); return 0; }
        int main(void) {
            pthread_attr_t small;
            pthread_t thread;
            stack_t old;
            int started = 0;
            setrlimit(RLIMIT_AS, &(struct rlimit){200 << 20, 200 << 20});
            pthread_attr_init(&small), pthread_attr_setstacksize(&small, 65536);
            while (started < 100 && !pthread_create(&thread, &small, idle, 0)) started++, usleep(500);
            sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, 0);
            raise(SIGUSR1), sigaltstack(0, &old);
            printf("%d %d %zu\n", started, old.ss_flags == SS_DISABLE, old.ss_size);
        }"#;
    Sandbox::with_files(&[("a.c", program)]).expect("$CC --coverage a.c; ./a.out", "100 1 0\n")
}

#[test]
fn a_library_exports_nothing_of_the_runtime() -> Checked {
    let script = "$CC --coverage -fPIC -shared marked.c -o marked.so; nm -Dj --defined-only marked.so";
    Sandbox::with_files(&FILES).expect(script, "marked\n")
}

#[test]
fn the_lines_before_a_fault_have_run() -> Checked {
    let program = "int main(int count, char **arguments) {
            volatile int sink = 1;
            sink = *arguments[1];
            if (sink)
                sink++;
        }";
    let script = "ulimit -c 0; $CC --coverage -c a.c; $CC --coverage a.o; ./a.out 2> /dev/null || echo $?
        gcov -t a.gcda | awk -F: '$2 == 2 || $2 == 3 || $2 == 5 { print $1 }' | xargs";
    Sandbox::with_files(&[("a.c", program)]).expect(script, "139\n1 1 #####\n")
}
