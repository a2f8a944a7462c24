// A final call is marked, unless the callee may see the caller's frame.
// test: output
// flags: -O2 -S -emit-llvm -passes=sroa,instcombine,simplifycfg,tail-calls
int next(int *);

// CHECK-LABEL: @last(
// CHECK: tail call
// CHECK-NEXT: ret
int last(int *p) { return p ? next(p) : 0; }

// CHECK-LABEL: @shares_frame(
// CHECK-NOT: tail call
int shares_frame(int x) { return next(&x); }
