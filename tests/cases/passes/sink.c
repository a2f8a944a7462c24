// A value that one path needs is computed on that path.
// test: output
// flags: -O2 -S -emit-llvm -passes=sroa,instcombine,simplifycfg,sink
void unknown(int);

// CHECK-LABEL: @rarely(
// CHECK: br i1
// CHECK: mul
void rarely(int a, int b) { int product = a * b; if (a) unknown(product); }
