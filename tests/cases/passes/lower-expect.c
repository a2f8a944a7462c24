// Hints become branch weights, and questions about constants and sizes get their answers.
// test: output
// flags: -O2 -S -emit-llvm -passes=lower-expect,sroa,lower-constant-queries,instcombine
void unknown(void);

// CHECK-LABEL: @hinted(
// CHECK: br i1 {{.*}} !prof [[WEIGHTS:![0-9]+]]
void hinted(int x) { if (__builtin_expect(x, 0)) unknown(); }

// CHECK-LABEL: @sized(
// CHECK: ret i64 7
long sized(int x) { char text[10], *p = text + 3; return __builtin_object_size(p, 0) + __builtin_constant_p(x); }
// CHECK: [[WEIGHTS]] = !{!"branch_weights", i32 1, i32 2000}
