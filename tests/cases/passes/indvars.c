// An int counter that indexes memory is widened.
// test: output
// flags: -O2 -S -emit-llvm -passes=sroa,instcombine,simplifycfg,loop-rotate,sroa,instcombine,simplifycfg,indvars,instcombine
// CHECK-LABEL: @clear(
// CHECK: phi i64
// CHECK-NOT: sext
void clear(int *cells, int n) { for (int i = 0; i < n; i++) cells[i] = i; }
