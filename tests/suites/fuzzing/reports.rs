//! Reports name files and lines without any setting, and every setting still holds.

use sancc_tests::{Checked, Sandbox};

/// The threads take turns by relaxed atomics, since `thread` can miss two accesses at the very same time.
const BUGS: &str = "#include <pthread.h>
#include <stdlib.h>
int shared, turn;
static void *race(void *mine) { while (__atomic_load_n(&turn, 0) != !mine) {} shared++, __atomic_store_n(&turn, 1, 0); return 0; }
static inline int look(int *at) { return *at ? 3 : abs(*at); }
int main(int count, char **arguments) {
    int *volatile block = malloc(4);
    pthread_t thread;
    BUG;
    return block = 0, 0;
}";

/// Each with its bug, and the frame that its report must have.
const SANITIZERS: [(&str, &str, &str); 8] = [
    ("address", "look(block + 1)", "look .*bugs.c:5"),
    ("address -shared-libasan", "look(block + 1)", "look .*bugs.c:5"),
    ("address -fsanitize-runtime=gcc", "look(block + 1)", "look .*bugs.c:5"),
    ("address -no-pie -fuse-ld=bfd", "look(block + 1)", "look .*bugs.c:5"),
    ("memory", "if (look(block)) return 0", "(look|main) .*bugs.c:[59]"),
    ("thread", "pthread_create(&thread, 0, race, &turn), race(0), pthread_join(thread, 0)", "race .*bugs.c:4"),
    ("leak", "for (int n = 0; n < 9; n++) block = malloc(4)", "main .*bugs.c:9"),
    ("undefined", "*(volatile int *)(8L * count) = 0", "main .*bugs.c:9"),
];

/// Says which symbolizer the runtime was pointed to.
const CHOSEN: &str = r#"chosen() { fails_somehow "$@"; grep -m 1 -oE 'Using .* at user-specified path: .*|Symbolizer is disabled' log | sed 's|.*: .*/||'; }
    fails_somehow() { if "$@" 2> log; then false; fi; }"#;

#[test]
fn every_runtime_names_lines_with_llvm_and_with_binutils_alone() -> Checked {
    // The system's own llvm-symbolizer cannot be taken away, so a filter denies the program access to it.
    let deny = r#"#include <signal.h>
        #include <string.h>
        #include <sys/ptrace.h>
        #include <sys/user.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(int count, char **arguments) {
            int child = fork(), status, denied = 0;
            if (!child) return ptrace(PTRACE_TRACEME, 0, 0, 0), execv(arguments[1], arguments + 1);
            while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
                struct user_regs_struct now;
                ptrace(PTRACE_GETREGS, child, 0, &now);
                long path[128] = {0};
                for (int n = 0; now.orig_rax == 21 && n < 127; n++) path[n] = ptrace(PTRACE_PEEKDATA, child, now.rdi + 8 * n, 0);
                if (strstr((char *)path, "llvm-symbolizer")) now.rax = -2, denied = 1, ptrace(PTRACE_SETREGS, child, 0, &now);
                int signal = WSTOPSIG(status) == SIGTRAP ? 0 : WSTOPSIG(status);
                ptrace(denied && strstr((char *)path, "addr2line") ? PTRACE_DETACH : PTRACE_SYSCALL, child, 0, signal);
            }
        }"#;
    let sandbox = Sandbox::with_files(&[
        ("bugs.c", BUGS),
        ("deny.c", deny),
        ("own.c", "const char *__ubsan_default_options(void) { return \"print_stacktrace=1\"; }"),
    ]);
    sandbox.shell("$CC deny.c -o deny").succeeded()?;
    SANITIZERS.into_iter().try_for_each(|(sanitizer, bug, frame)| {
        let script = format!(
            "$CC -O1 -g -fsanitize={sanitizer} '-DBUG={bug}' bugs.c own.c -o bugs
            ./bugs 2> log || grep -qE '#[01] .*{frame}' log; ./deny ./bugs 2> log; grep -E -m 1 '#[01] .*{frame}( |$)' log | wc -l"
        );
        sandbox.expect(&script, "1\n")
    })
}

#[test]
fn the_program_and_its_user_have_the_last_word() -> Checked {
    let hook = |part: &str| format!("const char *__{part}_default_options(void) {{ return OPTIONS; }}");
    let sandbox = Sandbox::with_files(&[("bugs.c", BUGS), ("asan.c", &hook("asan")), ("ubsan.c", &hook("ubsan"))]);
    let script = format!(
        r#"{CHOSEN}; export ASAN_OPTIONS=verbosity=2; mkdir bin; ln -s /usr/bin/llvm-symbolizer-19 bin/llvm-symbolizer-own
        build() {{ $CC -g -fsanitize=address '-DBUG=look(block + 1)' bugs.c -o bugs "$@"; }}
        status() {{ ./bugs 2> /dev/null || echo $?; }}
        own=$PWD/bin/llvm-symbolizer-own
        build; {{ chosen ./bugs; ASAN_SYMBOLIZER_PATH=$own chosen ./bugs
        ASAN_OPTIONS+=:external_symbolizer_path=$own chosen ./bugs; ASAN_OPTIONS+=:symbolize=0 chosen ./bugs
        PATH=/nowhere:relative:/odd%p:$PATH chosen ./bugs; }}
        build asan.c ubsan.c '-DOPTIONS="exitcode=42"'; status; chosen ./bugs
        build asan.c "-DOPTIONS=\"external_symbolizer_path=$own\""; chosen ./bugs
        build ubsan.c "-DOPTIONS=\"external_symbolizer_path=$own\"" -fsanitize=undefined; chosen ./bugs"#
    );
    let lines = [
        "llvm-symbolizer-19",
        "llvm-symbolizer-own",
        "llvm-symbolizer-own",
        "Symbolizer is disabled",
        "llvm-symbolizer-19",
        "42",
        "llvm-symbolizer-19",
        "llvm-symbolizer-own",
        "llvm-symbolizer-own",
    ];
    sandbox.expect(&script, &(lines.join("\n") + "\n"))
}

#[test]
fn the_runtime_is_not_credited_to_a_file() -> Checked {
    let sandbox = Sandbox::with_files(&[(
        "fuzz.c",
        "int LLVMFuzzerTestOneInput(char *data, long size) { return data[size + 1]; }",
    )]);
    let script = "$CC -g -fsanitize=address,fuzzer fuzz.c -o fuzz; fails ./fuzz 2> log; grep -m 1 ExecuteCallback log | grep -c '/fuzz+0x'";
    sandbox.expect(script, "1\n")
}
