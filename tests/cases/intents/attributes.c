// Each transformation happens without its attribute and not with it, also once the code has been inlined.
// test: output
// flags: -O2 -S -emit-llvm
// check: CHECK,SELECT,MERGE,HOIST,TIDY
// check: CHECK,BRANCH,APART,HOIST,TIDY,FUZZING -foptimize-for-fuzzing
// check: CHECK,BRANCH,APART,FUZZING -fsanitize=fuzzer-no-link
// check: CHECK,BRANCH,APART,GUARDED,TIDY -fno-speculative-code-motion
// check: CHECK,SELECT,APART,HOIST,TIDY -frefine-value-range-with-original-var
// check: CHECK,BRANCH,APART,GUARDED --target=bpfel
// check: CHECK,BRANCH,APART,UNTIDY -fno-simplify-cfg
void use(long);

static int larger(int a, int b) { return a > b ? a : b; }
static void in_range(int x) { if (x > 16 && x < 32) use(x); }
static void sometimes(long n, long k) { for (long i = 0; i < n; i++) if (i & 1) use(k * k); }

// CHECK-LABEL: @choice(
// SELECT: select i1
// BRANCH-NOT: select i1
int choice(int a, int b) { return larger(a, b); }

// CHECK-LABEL: @range(
// MERGE: add i32 %0, -17
// APART: icmp sgt i32 %0, 16
// APART: icmp slt i32 %0, 32
void range(int x) { in_range(x); }

// CHECK-LABEL: @loop(
// HOIST: mul
// HOIST: and i64
// GUARDED: and i64
// GUARDED: mul
void loop(long n, long k) { sometimes(n, k); }

// CHECK-LABEL: @jumps(
// TIDY-NOT: br label
// TIDY: ret void
// UNTIDY: br label
void jumps(void) { goto next; next: use(1); }

// FUZZING: attributes #{{.*}} optforfuzzing
