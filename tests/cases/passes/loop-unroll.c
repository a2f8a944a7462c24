// A short counted loop disappears.
// test: output
// flags: -O2 -S -emit-llvm -passes=sroa,instcombine,simplifycfg,loop(loop-rotate,loop-unroll),sroa,instcombine,simplifycfg
// CHECK-LABEL: @triangle(
// CHECK-NEXT: bb0:
// CHECK-NEXT: ret i32 10
int triangle(void) { int sum = 0; for (int i = 1; i <= 4; i++) sum += i; return sum; }
