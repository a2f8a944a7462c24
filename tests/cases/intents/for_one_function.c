// Each intent can be asked for by one function, and leaves its neighbors as they were.
// test: output
// flags: -O2 -S -emit-llvm
void use(void);
#define BODY (int x, int y) { if (x > 16 && x < 32) use(); return x > y ? x : y; }

// CHECK-LABEL: @fuzzing(
// CHECK-NOT: {{select|-17}}
__attribute__((optimize_for_fuzzing)) int fuzzing BODY
// CHECK-LABEL: @unsimplified(
// CHECK-NOT: {{select|-17}}
__attribute__((no_simplify_cfg)) int unsimplified BODY
// CHECK-LABEL: @unspeculated(
// CHECK-NOT: {{select|-17}}
__attribute__((no_speculative_code_motion)) int unspeculated BODY
// CHECK-LABEL: @original(
// CHECK-NOT: -17
// CHECK: select
__attribute__((refine_value_range_with_original_var)) int original BODY
// CHECK-LABEL: @plain(
// CHECK: -17
// CHECK: select
int plain BODY
