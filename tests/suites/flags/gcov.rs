//! Line coverage, as llvm-cov reads it. A line that ends in `//` and a number must have run that often.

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
int main(int count, char **arguments) {
    if (count > 1)                                  // 2
        return 0;                                   // 1
    for (int i = 0; i < 6; i++) {                   // 6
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
            llvm-cov-19 gcov -t a-a.gcda | awk -F: '/\/\/ / { split($0, parts, "// "); sub(/ */, "", $1)
                if ($1 == parts[2]) right++; else print } END { print right }'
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
        for data in out/b.gcda dump.gcda; do llvm-cov-19 gcov -t $data | awk '/main/ { print $1 }'; done
        $CC -S -emit-llvm a.c; fails $CC --coverage -c a.ll 2>&1"#;
    let expected = "./counts-a.gcda ./dump.gcda ./dump.gcno ./notes-a.gcno ./out/b.gcda ./out/b.gcno\n2:\n1:\n\
        sancc: error: 'a.ll' has no lines for gcov to count\n";
    Sandbox::with_files(&[("a.c", "int main(void) { return 0; }\n")]).expect(script, expected)
}
