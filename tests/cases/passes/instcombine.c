// Samples of the rules. The property test checks that they keep each value.
// test: output
// flags: -O2 -S -emit-llvm -passes=sroa,instcombine
// CHECK-LABEL: @narrow(
// CHECK-NOT: ext
// CHECK: add i8
void narrow(unsigned char *p) { *p += 3; }

// CHECK-LABEL: @rotate(
// CHECK: @llvm.fshl.i32
unsigned rotate(unsigned x, int n) { return x << n | x >> (32 - n); }

// CHECK-LABEL: @neighbor(
// CHECK: getelementptr i8, ptr %{{[0-9]+}}, i64 8
int neighbor(int *a, int i) { return a[i + 2]; }

// CHECK-LABEL: @powers(
// CHECK: lshr i32 %0, 3
// CHECK: and i32 %1, 15
unsigned powers(unsigned a, unsigned b) { return a / 8 + b % 16; }
