//! Line coverage, as gcov and the tools on top of it read it. A line that ends in `//` and a number must have run that often.

use sancc_tests::{Checked, Sandbox};

const PROGRAM: &str = r#"#include <emmintrin.h>
#include <setjmp.h>
#include <stdlib.h>
#include <unistd.h>
int wait(int *);
static jmp_buf back;
volatile int sink;
__attribute__((const)) static int twice(int x) {    // 6
    return 2 * x;                                   // 6
}
__attribute__((no_profile_instrument_function)) int hidden(int x) {
    return x + 1;                                   // -
}
int unused(void) { return 1; }                      // #####
int nowhere(void);
static int only_for_the_uncalled(void) {            // #####
    return nowhere();                               // #####
}
static int uncalled(void) {                         // #####
    static void *const targets[] = {&&end};
    goto *targets[only_for_the_uncalled()];
end:
    return 0;                                       // #####
}
static inline int spare(void) { return 1; }         // -
static int leaf(int x) { return x; }                // 5
static int hands_on(int x) {
    sink = leaf(x);                                 // 2
    __attribute__((musttail)) return leaf(x);       // 2
}
static void leave(int x) {
    if (x == 2)                                     // 3
        longjmp(back, 1);                           // 1
}
static int interpret(const char *code) {
    static void *const targets[] = {&&add, &&stop};
    int total = 0;                                  // 1
    goto *targets[*code++];
add:
    total++;                                        // 3
    goto *targets[*code++];
stop:
    return total;                                   // 1
}
static void release(int *unused) { sink++; }        // 6
static int guarded(int x) {
    __attribute__((cleanup(release))) int held = 0; // 6
    if (x > 9)
        return 2;                                   // #####
    if (x > 4)
        return 1;                                   // 1
    if (x < 2)
        goto out;                                   // 2
    sink++;                                         // 3
out:                                                // 5
    return 0;                                       // 5
}
static void stacked(int x) {
    switch (x) {                                    // 6
    case 0:                                         // 1
        sink++;                                     // 1
    case 1:                                         // 3
    case 2:                                         // -
        break;                                      // 3
    case 7:                                         // #####
        return;                                     // #####
    default:                                        // 3
        sink--;                                     // 3
    }
}
int main(int count, char **arguments) {
    if (count > 1)                                  // 2
        return 0;                                   // 1
    for (int i = 0; i < 6; i++) {                   // 6
        guarded(i), stacked(i);
        sink = twice(i);                            // 6
        if (i > 1) {                                // 6
            if (sink < 0)                           // 4
                sink = 0;                           // #####
        }
        switch (i % 3) {                            // 6
        case 0:
            continue;                               // 2
        case 1:
            sink = hands_on(i);                     // 2
            break;                                  // 2
        }
        if (i == 5)                                 // 4
            break;                                  // 1
    }
    sink = hidden(interpret("\0\0\0\1")) +          // 1
           leaf(_mm_cvtsi128_si32(_mm_set1_epi32(sink)));
    if (!setjmp(back))
        for (int i = 0;; i++) {
            leave(i);                               // 3
            sink++;                                 // 2
        }
    int child = fork();                             // 1
    if (!child)                                     // 2
        execl(*arguments, "", "again", NULL);       // 1
    wait(0);                                        // 1
    exit(0);                                        // 1
}
"#;

#[test]
fn lines_are_counted_at_every_level() -> Checked {
    let script = r#"for flags in -O0 '-O2 -verify-each' '-O2 -g -flto=thin -fprofile-update=atomic' '-O1 -fsanitize=memory'; do
            rm -f a-a.gcda; $CC --coverage $flags a.c; ./a.out
            for reader in gcov 'llvm-cov-19 gcov'; do
                $reader -t a-a.gcda 2> complaints | awk -F: '/\/\/ / { split($0, parts, "// "); sub(/ */, "", $1)
                    if ($1 == parts[2]) right++; else print } END { print right }'; cat complaints
            done
        done | uniq"#;
    let marked = PROGRAM.matches("// ").count();
    Sandbox::with_files(&[("a.c", PROGRAM)]).expect(script, &format!("{marked}\n"))
}

#[test]
fn notes_and_counts_go_beside_the_object() -> Checked {
    let script = r#"mkdir out elsewhere
        $CC -ftest-coverage a.c -o notes; ./notes; $CC -fprofile-arcs a.c -o counts; ./counts
        $CC -coverage -c a.c -o out/b.o; $CC --coverage out/b.o -o out/b; (cd elsewhere; ../out/b; ../out/b)
        $CC --coverage -S -emit-llvm a.c -o dump.ll; $CC --coverage dump.ll -o again; ./again
        find . -name '*.gc*' | LC_ALL=C sort | xargs
        for data in out/b.gcda dump.gcda; do gcov -t $data | awk '/main/ { print $1 }'; done
        $CC -S -emit-llvm a.c; fails $CC --coverage -c a.ll 2>&1"#;
    let expected = "./counts-a.gcda ./dump.gcda ./dump.gcno ./notes-a.gcno ./out/b.gcda ./out/b.gcno\n2:\n1:\n\
        sancc: error: 'a.ll' has no lines for gcov to count\n";
    Sandbox::with_files(&[("a.c", "int main(void) { return 0; }\n")]).expect(script, expected)
}

#[test]
fn lcov_gcovr_and_meson_need_no_option() -> Checked {
    let files = [
        ("a.c", "int main(int count, char **arguments) {\n    if (count > 1)\n        return 1;\n    return 0;\n}"),
        ("meson.build", "project('a', 'c')\ntest('a', executable('a', 'a.c'))"),
    ];
    let script = r#"$CC --coverage a.c; ./a.out
        lcov -q --rc lcov_branch_coverage=1 -c -d . -o a.info; grep -E '^(DA|FNDA|BRDA):' a.info | xargs
        gcovr --csv 2>&1 | tail -1 | cut -d, -f2,3,5,6; rm *.gc??
        meson setup -Db_coverage=true build > log; meson test -C build > log; ninja -C build coverage-text > log
        awk '/TOTAL/ { print $2, $3 }' build/meson-logs/coverage.txt"#;
    Sandbox::with_files(&files)
        .expect(script, "FNDA:1,main DA:1,1 DA:2,1 BRDA:2,0,0,0 BRDA:2,0,1,1 DA:3,0 DA:4,1\n4,3,2,1\n4 3\n")
}

#[test]
fn runs_add_up_unless_the_source_has_changed() -> Checked {
    let program = "void __gcov_dump(void), __gcov_reset(void);
        void marked(void) {}
        int main(void) { marked(), __gcov_reset(), marked(), __gcov_dump(), marked(); }";
    let script = r#"calls() { gcov -t a.gcda | awk -F: '/void marked/ { print $1 + 0 }'; }
        $CC --coverage -c a.c; gcc --coverage a.o; for run in {1..20}; do ./a.out & done; wait; calls
        echo 'void other(void) {}' >> a.c; $CC -fprofile-arcs -ftest-coverage -c a.c; $CC a.o -lgcov; ./a.out; calls
        GCOV_PREFIX=moved/here GCOV_PREFIX_STRIP=99 ./a.out; find moved -type f
        GCOV_PREFIX=/dev/null GCOV_PREFIX_STRIP=99 ./a.out 2>&1 | uniq"#;
    let expected = "40\n2\nmoved/here/a.gcda\ncoverage: cannot write the counts to /dev/null/a.gcda\n";
    Sandbox::with_files(&[("a.c", program)]).expect(script, expected)
}

/// The version is taken from gcc's runtime. llvm-cov reads the formats of all these releases.
#[test]
fn the_format_is_that_of_the_installed_gcc() -> Checked {
    let script = r#"for pair in 9:*49A 11:R41B 14:*24B; do
            gcc=gcc/${pair%:*}; mkdir -p $gcc; echo "..${pair#*:}.." > $gcc/libgcov.a
            $CC --gcc-install-dir=$gcc --coverage -c a.c; $CC a.o; ./a.out
            echo "$(head -c8 a.gcda)" $(llvm-cov-19 gcov -t a.gcda | awk -F: '/main/ { print $1 }'); rm a.gcda
        done"#;
    Sandbox::with_files(&[("a.c", "int main(void) {}")]).expect(script, "adcg*49A 1\nadcgR41B 1\nadcg*24B 1\n")
}
