//! The sanitizers and libFuzzer as a build meets them: flags, lists, runtimes, shared libraries and clang's objects.

use sancc_tests::programs::Program;
use sancc_tests::{Checked, Sandbox, repository, sancc};

/// A shell function that runs a command, and prints the kind of error that it reports.
const KIND: &str = r#"kind() { ("$@" 2>&1 || true) | sed -n 's/^SUMMARY: [A-Za-z]*: \([-a-z]*\).*/\1/p' | head -1; }"#;

#[test]
fn the_last_flag_wins_and_features_tell_the_truth() -> Checked {
    let features = ["address_sanitizer", "memory_sanitizer", "undefined_behavior_sanitizer", "coverage_sanitizer"];
    let sandbox = Sandbox::with_files(&[
        ("features.c", &features.map(|name| format!("__has_feature({name})")).join(" ")),
        ("sum.c", "int sum(int a, int b) { return (a + b) >> b; }"),
    ]);
    for (flags, expected) in [
        ("", "0 0 0 0"),
        ("-fsanitize=address,undefined -fno-sanitize=address", "0 0 1 0"),
        ("-fno-sanitize=address -fsanitize=address", "1 0 0 0"),
        ("-fsanitize=address -fno-sanitize=all -fsanitize=memory,fuzzer", "0 1 0 1"),
    ] {
        sandbox.expect(&format!("$CC {flags} -E -P features.c"), &format!("{expected}\n"))?;
    }
    for (flags, expected) in [
        ("-fsanitize=undefined -fno-sanitize=function", "add_overflow shift_out_of_bounds"),
        ("-fsanitize=integer -fno-sanitize=shift", "add_overflow"),
        (
            "-fsanitize=integer -fno-sanitize-recover=all -fsanitize-recover=shift",
            "add_overflow_abort shift_out_of_bounds",
        ),
        ("-fsanitize=integer -fsanitize-trap=all -fno-sanitize-trap=shift", "shift_out_of_bounds"),
        ("-fsanitize=vptr,return", ""),
    ] {
        let script = format!("$CC {flags} -c sum.c; echo $(nm -u sum.o | sed s/.*__ubsan_handle_//)");
        sandbox.expect(&script, &format!("{expected}\n"))?;
    }
    Ok(())
}

#[test]
fn shared_libraries_are_checked_with_either_form_of_the_runtime() -> Checked {
    let sandbox = Sandbox::with_files(&[
        ("table.c", "int table[4]; int get(int i) { return table[i]; }"),
        ("main.c", "int get(int); int main(int argc, char **argv) { return get(argc + 2); }"),
        (
            "load.c",
            r#"#include <dlfcn.h>
            int main(int argc, char **argv) { return ((int (*)(int))dlsym(dlopen("./libtable.so", RTLD_NOW), "get"))(argc + 2); }"#,
        ),
    ]);
    let script = format!(
        "{KIND}; for runtime in '' -shared-libasan -fsanitize-runtime=gcc; do flags=\"-O2 -fsanitize=address $runtime\"
            $CC $flags -fPIC -shared table.c -o libtable.so; $CC $flags main.c ./libtable.so -o linked; $CC $flags load.c -o loaded
            ./linked; ./loaded; kind ./linked more; kind ./loaded more
        done | uniq -c | xargs"
    );
    sandbox.expect(&script, "6 global-buffer-overflow\n")
}

#[test]
fn two_definitions_of_a_global_are_reported() -> Checked {
    let sandbox = Sandbox::with_files(&[
        ("library.c", "int table[4] = {1};"),
        ("main.c", "int table[8] = {1}; int main(void) {}"),
    ]);
    let script = format!(
        "{KIND}; for sections in '' -fdata-sections; do flags=\"-O2 -fsanitize=address $sections\"
            $CC $flags -fPIC -shared library.c -o library.so; $CC $flags main.c -Wl,--no-as-needed ./library.so; kind ./a.out
        done"
    );
    sandbox.expect(&script, "odr-violation\nodr-violation\n")
}

#[test]
fn the_linker_drops_unused_globals_and_the_rest_keep_their_redzones() -> Checked {
    let source = "int dropped[4] = {1}, table[4]; int main(int argc, char **argv) { return table[argc + 3]; }";
    let script = format!(
        "{KIND}; for linker in bfd mold lld-19; do $CC -O2 -fsanitize=address -fdata-sections -Wl,--gc-sections -fuse-ld=$linker main.c
            kind ./a.out; done | uniq; nm a.out | grep -c -e ' dropped$' -e ' table$'"
    );
    Sandbox::with_files(&[("main.c", source)]).expect(&script, "global-buffer-overflow\n1\n")
}

#[test]
fn an_allocations_stack_is_whole() -> Checked {
    let source = "#include <stdlib.h>\n#define APART __attribute__((noinline))
        APART char *inner(void) { return malloc(1); } APART char *middle(void) { return inner(); } APART char *outer(void) { return middle(); }
        int main(void) { return outer()[1]; }";
    let script = "$CC -O2 -g -fsanitize=address main.c; (./a.out 2>&1 || true) | sed -n '/^allocated/,$p' | grep -o 'in [a-z]* .*main.c' | cut -d' ' -f2 | xargs";
    Sandbox::with_files(&[("main.c", source)]).expect(script, "inner middle outer main\n")
}

#[test]
fn exempt_functions_stay_unchecked_and_their_callers_checked() -> Checked {
    let source = "#include <stdlib.h>\n#include <sanitizer/asan_interface.h>
        __attribute__((no_sanitize(\"address\"))) static int peek(char *cell) { return *cell; }
        static int look(char *cell) { return *cell; }
        __attribute__((no_sanitize_address)) static int delegate(char *cell) { return look(cell); }
        int main(int argc, char **argv) { char *block = calloc(8, 1); ASAN_POISON_MEMORY_REGION(block, 8);
            int seen = argc == 1 ? peek(block) : delegate(block); free(block); return seen; }";
    let script = format!(
        "{KIND}; for level in -O0 -O2 '-O2 -flto'; do $CC $level -fsanitize=address main.c; ./a.out; kind ./a.out more; done"
    );
    Sandbox::with_files(&[("main.c", source)]).expect(&script, &"use-after-poison\n".repeat(3))
}

#[test]
fn coverage_modes_count_what_they_say() -> Checked {
    let sandbox = Sandbox::with_files(&[
        ("two.c", "void act(void); void branch(int x) { if (x) act(); act(); } void other(void) { act(); }"),
        ("allowed", "src:*\nfun:branch"),
        ("ignored", "fun:branch"),
    ]);
    for (flags, count) in [
        ("func,inline-bool-flag", 2),
        ("bb,no-prune,inline-bool-flag", 4),
        ("edge,no-prune,inline-bool-flag", 5),
        ("edge,inline-bool-flag", 4),
        ("edge,inline-bool-flag -fsanitize-coverage-allowlist=allowed", 3),
        ("edge,inline-bool-flag -fsanitize-coverage-ignorelist=ignored", 1),
        ("edge,inline-bool-flag -fsanitize-coverage-ignorelist=ignored -flto=thin -fsanitize-lto-phase=postlink", 1),
    ] {
        let script = format!(
            "$CC -O1 -fsanitize-coverage={flags} -r two.c -o two.o; size -A two.o | awk '/__sancov_bools/ {{ print $2 }}'"
        );
        sandbox.expect(&script, &format!("{count}\n"))?;
    }
    Ok(())
}

#[test]
fn libfuzzer_finds_a_guarded_trap_on_every_pipeline() -> Checked {
    let (sandbox, target) = (Sandbox::default(), repository().join("examples/fuzz_target.c"));
    let pipelines = ["-O0", "-O2", "-O2 -flto=thin"];
    let builds = pipelines
        .iter()
        .flat_map(|pipeline| ["", ",address", ",memory"].map(|other| format!("{pipeline} -fsanitize=fuzzer{other}")));
    let more =
        ["-O2 -fsanitize=fuzzer,undefined", "-O2 -flto=thin -fsanitize=fuzzer,address -fsanitize-lto-phase=postlink"];
    for flags in builds.chain(more.map(String::from)) {
        let script = format!(
            "$CC {flags} '{}'; ./a.out -seed=1 -runs=2000000 2> log || head -c 6 crash-*; rm -f crash-*",
            target.display()
        );
        sandbox.expect(&script, "SEED#1")?;
    }
    Ok(())
}

#[test]
fn the_zlib_example_explores_the_decoder() -> Checked {
    let (zlib, sandbox, flags) = (Program::named("zlib"), Sandbox::default(), "-O2 -g -fsanitize=fuzzer,address");
    let objects = zlib.compile(&sandbox, sancc(), flags)?.join(" ");
    let target = repository().join("examples/fuzz_zlib.c");
    sandbox.run(sancc(), zlib.compile_arguments(flags, &target, "target.o")).succeeded()?;
    let script = format!(
        "$CC {flags} target.o {objects}; ./a.out -seed=1 -runs=20000 -print_coverage=1 2>&1 | grep -c -E '^COVERED_FUNC.* inflate_(fast|table) '"
    );
    sandbox.expect(&script, "2\n")
}

#[test]
fn sanitized_objects_link_with_clangs() -> Checked {
    let shared = "#include <stdarg.h>\nstruct pair { long a, b; }; struct pair make(int, ...); extern int calls[4];\n";
    let sandbox = Sandbox::with_files(&[
        (
            "make.c",
            &format!(
                "{shared}int calls[4]; struct pair make(int n, ...) {{ va_list l; va_start(l, n); calls[n]++; return va_arg(l, struct pair); }}"
            ),
        ),
        (
            "main.c",
            &format!(
                "{shared}int main(int argc, char **argv) {{ struct pair p; p.b = 7; p = make(argc, p); return (argc > 2 ? p.a : p.b) != 7; }}"
            ),
        ),
    ]);
    let build = |sanitizer: &str, run: &str| {
        format!(
            "{KIND}; for split in 'make main' 'main make'; do set -- $split
            clang-19 -O1 -fsanitize={sanitizer} -c $1.c; $CC -O1 -fsanitize={sanitizer} $2.c $1.o; ./a.out 2>&1; {run}; done"
        )
    };
    for sanitizer in ["thread", "safe-stack", "fuzzer-no-link", "hwaddress -fsanitize-hwaddress-experimental-aliasing"]
    {
        sandbox.expect(&build(sanitizer, "echo clean"), "clean\nclean\n")?;
    }
    for (sanitizer, arguments, kind) in [
        ("address", "1 2 3", "global-buffer-overflow"),
        ("undefined", "1 2 3 4", "undefined-behavior"),
        ("memory", "1 2", "use-of-uninitialized-value"),
    ] {
        sandbox.expect(&build(sanitizer, &format!("kind ./a.out {arguments}")), &format!("{kind}\n{kind}\n"))?;
    }
    Ok(())
}

#[test]
fn a_resolver_and_its_helpers_run_before_the_runtime() -> Checked {
    let source = "int table[2] = {1, 2}; static int entry(int index) { return table[index]; }
        static int plain(void) { return 1; } static int fast(void) { return 0; }
        static void *choose(void) { __builtin_cpu_init(); return entry(1) == 2 ? fast : plain; }
        int checksum(void) __attribute__((ifunc(\"choose\")));
        int main(int argc, char **argv) { return checksum() + entry(argc - 1) - 1; }";
    let script = format!(
        "{KIND}; for flags in -O{{0,2}}' -fsanitize='{{thread,memory,address}}; do $CC -g -verify-each $flags chosen.c; ./a.out; done
        kind ./a.out 1 2"
    );
    Sandbox::with_files(&[("chosen.c", source)]).expect(&script, "global-buffer-overflow\n")
}

/// With 32 bytes for each, this recursion would not fit.
#[test]
fn a_small_local_takes_a_small_slot() -> Checked {
    let locals: String = (0..24).map(|number| format!("char c{number} = 0; sink(&c{number}); ")).collect();
    let source = format!(
        "static void keep(char *cell) {{}} void (*volatile sink)(char *) = keep;
        void nest(int depth) {{ {locals} if (depth) nest(depth - 1); }} int main(void) {{ nest(12000); }}"
    );
    let script =
        "ulimit -s 8192; $CC -O2 -fsanitize=address deep.c; ASAN_OPTIONS=detect_stack_use_after_return=0 ./a.out";
    Sandbox::with_files(&[("deep.c", &source)]).expect(script, "")
}

/// The callers of `finish` cannot know that it calls `exit`.
const FOREIGN_EXIT: &str = "#include <stdlib.h>
    int look(const void *pointer) { return pointer != 0; } void make(char **block) { *block = malloc(8); } void finish(void) { exit(0); }";

/// Prints, for each body and each set of flags, how many leaks are reported.
fn leaks_above_a_foreign_exit(bodies: &[&str], all_flags: &str) -> Checked<String> {
    let functions = bodies.iter().enumerate().map(|(index, body)| {
        format!("#if BODY == {index}\n__attribute__((noinline)) void work(int one) {{ {body} finish(); }}\n#endif\n")
    });
    let source = format!(
        "#include <stdlib.h>\nint look(const void *); void make(char **), finish(void); char *global;
        struct node {{ struct node *next; long value; }};\n{}int main(int count, char **words) {{ work(count); }}\n",
        functions.collect::<String>()
    );
    let script = format!(
        "$CC -O2 -c other.c; for body in $(seq 0 {}); do for flags in {all_flags}; do
            $CC $flags -DBODY=$body a.c other.o; (./a.out 2>&1 || true) | matches -c 'SUMMARY.*leaked'
        done | xargs; done",
        bodies.len() - 1
    );
    Ok(Sandbox::with_files(&[("a.c", &source), ("other.c", FOREIGN_EXIT)]).shell(&script).succeeded()?.stdout)
}

#[test]
fn a_copy_that_is_in_scope_holds_its_block_at_a_foreign_exit() -> Checked {
    let bodies = [
        "struct node *head = 0, *tail = 0; for (int count = 0; count < one + 2; count++) {
            struct node *fresh = calloc(1, sizeof *fresh); if (tail) tail->next = fresh; else head = fresh; tail = fresh; }
        look(&head->value);",
        "char *block = malloc(33), *old = block, *older = old + 1; old = block = malloc(9); look(block); look(older);",
        "char *block; make(&block); char *copy = block; block = 0; look(copy);",
        "char *several[3]; for (int index = 0; index <= one; index++) { several[index] = malloc(33); look(several[index]); }",
    ];
    let counts = leaks_above_a_foreign_exit(&bodies, "'-O1 -fsanitize=address' '-O2 -fsanitize=address,undefined'")?;
    assert_eq!(counts, "0 0\n".repeat(bodies.len()));
    Ok(())
}

#[test]
fn a_spilled_pointer_hides_no_leak_in_unoptimized_code() -> Checked {
    let bodies = [
        "char *block = malloc(40); one = block + look(block) == block + look(&global); block = 0;",
        "look(malloc(33));",
        "char *block; make(&block); look(block); block = 0;",
        "global = malloc(33); look(global); global = 0;",
    ];
    assert_eq!(
        leaks_above_a_foreign_exit(&bodies, "-fsanitize=address -fsanitize=thorough")?,
        "1 1\n".repeat(bodies.len())
    );
    Ok(())
}
