// Unused values go, even in a cycle; what is observable stays.
// test: output
// flags: -O2 -S -emit-llvm -passes=sroa,dce
// CHECK-LABEL: @cycle(
// CHECK-NOT: mul
// CHECK: load volatile
void cycle(volatile int *flag) { for (int unused = 1; *flag;) unused *= 3; }
