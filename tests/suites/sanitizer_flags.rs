//! The rarer sanitizer flags have clang's effects, and the driver finds the runtimes and says where they are.

use sancc_tests::{Checked, Sandbox};

/// Requires that a script prints the same with sancc as `$cc` as with clang.
fn both_print(sandbox: &Sandbox, script: &str, expected: &str) -> Checked {
    ["clang-19", "$CC"].into_iter().try_for_each(|cc| sandbox.expect(&format!("cc={cc}; {script}"), expected))
}

#[test]
fn what_cannot_have_its_effect_is_refused() -> Checked {
    let sandbox = Sandbox::with_files(&[("a.c", "#pragma clang assume_nonnull begin\nint x;")]);
    sandbox
        .expect("$CC -fno-sanitize=cfi,memtag -fno-sanitize-trap=cfi -fsanitize-memory-use-after-dtor -c a.c", "")?;
    for (flags, message) in [
        ("-fsanitize=cfi", "unsupported sanitizer 'cfi'"),
        ("-fno-sanitize=adress", "unsupported sanitizer 'adress'"),
        ("-fsanitize=pointer-compare", "needs '-fsanitize=address'"),
        ("-fsanitize=address -fsanitize-minimal-runtime", "cannot be used with"),
        ("-fsanitize=nullability", "does not support this pragma"),
        ("-mllvm -asan-stack=2", "invalid value '2'"),
    ] {
        sandbox.shell(&format!("$CC {flags} -c a.c")).refused(message)?;
    }
    Ok(())
}

#[test]
fn pointers_into_two_objects_are_reported() -> Checked {
    let source = "#include <stdlib.h>
        int main(int argc, char **argv) { char *a = malloc(8), *b = malloc(8); volatile long sink = (a < a + 4) + (a == b) + (a + 4 - a);
            if (argc == 2) sink = a < b; if (argc == 3) sink = a - b; free(a); free(b); }";
    let script = "export ASAN_OPTIONS=detect_invalid_pointer_pairs=2:symbolize=0
        for flags in '-fsanitize=pointer-compare -O0' '-fsanitize=pointer-subtract -O0' '-fsanitize=pointer-compare,pointer-subtract -O2'; do
            $CC -fsanitize=address $flags main.c; ./a.out
            for words in 1 '1 2'; do (./a.out $words 2>&1 || true) | awk '/ERROR.*invalid-pointer-pair/ { n++ } END { print n + 0 }'; done
        done | xargs";
    Sandbox::with_files(&[("main.c", source)]).expect(script, "1 0 0 1 1 1\n")
}

#[test]
fn the_minimal_runtime_names_only_the_check() -> Checked {
    let source = "__attribute__((returns_nonnull)) char *get(char *text) { return text; }
        int main(int argc, char **argv) { get(argv[argc]); ((void (*)(int *))(argc ? get : 0))(&argc); return argc + 2147483647 > 0; }";
    let script = "for more in '' -fno-sanitize-recover=all; do $cc -w -fsanitize=undefined -fsanitize-minimal-runtime $more main.c
        (./a.out 2>&1 || true) 2> /dev/null | awk '/^ubsan/ { print $2 }'; done | xargs";
    let expected = "nonnull-return function-type-mismatch add-overflow nonnull-return\n";
    both_print(&Sandbox::with_files(&[("main.c", source)]), script, expected)
}

#[test]
fn reports_lose_the_path_components_asked_for() -> Checked {
    let sandbox =
        Sandbox::with_files(&[("main.c", "#line 1 \"/a/b/c.c\"\nint main(int n, char **v) { n += 2147483647; }")]);
    let script = "for count in 0 1 2 9 -1 -2 -9; do $cc -fsanitize=undefined -fsanitize-undefined-strip-path-components=$count main.c
        ./a.out 2>&1 | sed -n 's/:.*runtime error.*//p'; done | xargs";
    both_print(&sandbox, script, "/a/b/c.c a/b/c.c b/c.c c.c c.c b/c.c /a/b/c.c\n")
}

#[test]
fn globals_and_locals_can_go_without_redzones() -> Checked {
    let source = "#include <sanitizer/asan_interface.h>\n#include <stdio.h>
        char global[4];
        int main(int argc, char **argv) { char local[4], varying[argc];
            printf(\"%d%d%d\\n\", __asan_address_is_poisoned(global + 4), __asan_address_is_poisoned(local + 4), __asan_address_is_poisoned(varying + 1)); }";
    let sandbox = Sandbox::with_files(&[("main.c", source)]);
    let script = "for flag in -asan-stack=1 -asan-globals=0 -asan-stack=0; do $cc $more -fsanitize=address -mllvm $flag main.c; ./a.out; done | xargs";
    both_print(&sandbox, script, "111 011 100\n")?;
    sandbox.expect(&format!("cc=$CC; more='-O2 -flto=thin -fsanitize-lto-phase=postlink'; {script}"), "111 011 100\n")
}

#[test]
fn two_definitions_are_reported_without_indicators() -> Checked {
    let sandbox = Sandbox::with_files(&[
        ("library.c", "int table[4] = {1};"),
        ("main.c", "int table[4] = {1}; int main(void) {}"),
    ]);
    let script = "for form in -f -fno-; do flags=\"-fsanitize=address ${form}sanitize-address-use-odr-indicator\"
        $cc $flags -fPIC -shared library.c -o library.so; $cc $flags main.c -Wl,--no-as-needed ./library.so
        nm library.so | awk '/__odr_asan/ { print \"indicator\" }'; (./a.out 2>&1 || true) | grep -c 'ERROR.*odr-violation'; done | xargs";
    both_print(&sandbox, script, "indicator 1 1\n")
}

#[test]
fn ignore_lists_are_dependencies_until_taken_back() -> Checked {
    let sandbox =
        Sandbox::with_files(&[("a.c", "int get(int *p) { return *p; }"), ("first", "fun:get"), ("second", "fun:none")]);
    let script = "for more in '' '-fno-sanitize-ignorelist -fsanitize-ignorelist=second'; do
        $cc -fsanitize=address -fsanitize-ignorelist=first $more -MD -c a.c; grep -o -w -e first -e second a.d
        nm a.o | awk '/__asan_report/ { print \"checked\" }'; done | xargs";
    both_print(&sandbox, script, "first second checked\n")
}

#[test]
fn a_list_of_the_first_version_has_regular_expressions() -> Checked {
    let names = ["quick", "slow", "quicker", "old_1", "old_x", "lazy_one"];
    let source = names.map(|name| format!("int {name}(int a) {{ return a + 1; }}\n")).concat();
    let list = "#!special-case-list-v1\n[(signed|unsigned)-integer-*]\nfun:(quick|slow)\nfun:old_[0-9]+\nfun:lazy*\n[thread]\nfun:*";
    let sandbox = Sandbox::with_files(&[("a.c", &source), ("list", list), ("bad", "#!special-case-list-v1\nfun:(")]);
    let script = "$cc -fsanitize=signed-integer-overflow -fsanitize-ignorelist=list -S a.c
        awk '/^[a-z_0-9]*:/ { name = $1 } /call.*__ubsan/ { print name }' a.s | xargs";
    both_print(&sandbox, script, "quicker: old_x:\n")?;
    sandbox.shell("$CC -fsanitize-ignorelist=bad -c a.c").refused("line 2: invalid pattern").map(drop)
}

#[test]
fn coverage_modes_can_be_taken_from_the_fuzzer() -> Checked {
    let sandbox = Sandbox::with_files(&[("a.c", "int f(int a) { if (a == 77) return 1; return 0; }")]);
    let script = "for more in '' -fno-sanitize-coverage=trace-cmp '-fno-sanitize-coverage=trace-cmp -fsanitize-coverage=trace-cmp'; do
        $cc -fsanitize=fuzzer-no-link $more -c a.c; nm a.o | awk '/const_cmp/ { n++ } END { print n + 0 }'; done | xargs";
    both_print(&sandbox, script, "1 0 1\n")
}

#[test]
fn coverage_traces_accesses_and_describes_control_flow() -> Checked {
    let sandbox = Sandbox::with_files(&[
        (
            "a.c",
            "void act(void); void copy(short *to, char *from, void (*then)(void)) { if ((*to = *from)) act(); then(); act(); }",
        ),
        (
            "main.c",
            r#"#include <stdio.h>
            void copy(short *, char *, void (*)(void)); void act(void) {} char from; short to;
            void __sanitizer_cov_load1(char *at) { printf("load %d\n", at == &from); }
            void __sanitizer_cov_store2(short *at) { printf("store %d\n", at == &to); }
            void __sanitizer_cov_cfs_init(void **at, void **end) {
                int is_entry = *at == copy, blocks = 0, edges = 0, direct = 0, indirect = 0;
                for (; at < end; at++, blocks++) {
                    while (*++at) edges++;
                    while (*++at) direct += *at == act, indirect += *at == (void *)-1;
                }
                printf("flow %d %d %d %d %d\n", is_entry, blocks, edges, direct, indirect);
            }
            int main(void) { copy(&to, &from, act); }"#,
        ),
    ]);
    let script = "$cc -c main.c; for mode in trace-loads trace-stores control-flow; do flag=-fsanitize-coverage=bb,trace-pc-guard,$mode
        $cc -O1 $flag -c a.c; $cc $flag a.o main.o; ./a.out; done";
    both_print(&sandbox, script, "load 1\nstore 1\nflow 1 3 3 2 1\n")
}

#[test]
fn the_runtimes_paths_can_be_asked_for() -> Checked {
    let script = "for name in asan-x86_64.a asan.a asan-x86_64.so fuzzer_no_main-x86_64.a; do
            path=$($CC -print-file-name=libclang_rt.$name); test -f $path; test $(dirname $path) = $($CC -print-runtime-dir)
        done; $CC -print-file-name=libclang_rt.none.a";
    Sandbox::default().expect(script, "libclang_rt.none.a\n")
}

#[test]
fn a_system_root_hides_no_runtime_and_a_missing_cxx_library_is_named() -> Checked {
    let sandbox = Sandbox::with_files(&[("main.c", "int main(void) {}")]);
    let script = "mkdir -p root/usr/lib root/lib gcc/lib/gcc/x86_64-linux-gnu/7; cp $(dirname $($CC -print-libgcc-file-name))/crt*.o gcc/lib/gcc/*/7
        ln -s /usr/lib/x86_64-linux-gnu root/usr/lib; ln -s /usr/lib/x86_64-linux-gnu root/lib; ln -s /lib64 root
        $CC --sysroot=$PWD/root -fsanitize=memory main.c; ./a.out";
    sandbox.expect(script, "")?;
    sandbox.shell("$CC --gcc-toolchain=gcc -fsanitize=fuzzer main.c").refused("the package libstdc++-7-dev").map(drop)
}
