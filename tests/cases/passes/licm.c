// Invariant computations and loads leave the loop, unless a store may change them.
// test: output
// flags: -O2 -S -emit-llvm -passes=sroa,instcombine,simplifycfg,loop(loop-rotate,licm)
// CHECK-LABEL: @invariant(
// CHECK: load i32
// CHECK: mul
// CHECK: store float
// CHECK-NOT: load
// CHECK: ret
void invariant(float *out, int *scale, int n) { for (long i = 0; i < n; i++) out[i] = *scale * n; }

// CHECK-LABEL: @aliased(
// CHECK: phi
// CHECK: load i32
void aliased(int *out, int *scale, int n) { for (long i = 0; i < n; i++) out[i] = *scale; }
