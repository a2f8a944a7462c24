// A pragma overrules the level and the flags, for its loop alone.
// test: output
// flags: -g -c -o /dev/null -Rpass=vectorize|unroll
// check: CHECK -O1
// check: CHECK -O2
// check: CHECK -Os
// check: CHECK -Oz
// check: CHECK -O2 -fno-vectorize -fno-unroll-loops
#define TWICE(x) (2 * x)
enum { COPIES = 3 };
void called(int);

void shaped(int *a, int n) {
// CHECK: pragmas.c:[[@LINE+2]]:{{.*}} vectorized loop (vectorization width: 8, interleaved count: 2)
#pragma clang loop vectorize_width(TWICE(4)) interleave_count(2)
    for (int i = 0; i < n; i++) a[i] *= 5;
}

void refused(int *a, int n) {
#pragma clang loop vectorize(disable) unroll(disable)
    for (int i = 0; i < n; i++) a[i] += 5;
#pragma nounroll
    for (int i = 0; i < 3; i++) called(i);
}

void counted(int n) {
// CHECK-NOT: pragmas.c:{{2[0-2]}}:
// CHECK: pragmas.c:[[@LINE+2]]:{{.*}} unrolled a loop 3 times
#pragma GCC unroll COPIES
    for (int i = 0; i < n; i++) called(i);
}

void interleaved(int n) {
// CHECK: pragmas.c:[[@LINE+2]]:{{.*}} unrolled a loop 4 times
#pragma clang loop vectorize(disable) interleave_count(4)
    for (int i = 0; i < n; i++) called(i);
}
