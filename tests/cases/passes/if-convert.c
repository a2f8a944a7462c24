// A branch around cheap code becomes a select; one around a division or a load stays.
// test: output
// flags: -O2 -S -emit-llvm -passes=sroa,instcombine,simplifycfg,if-convert
// CHECK-LABEL: @cheap(
// CHECK: select
int cheap(int a, int b) { return a > b ? a - b : b; }

// CHECK-LABEL: @may_trap(
// CHECK-NOT: select
int may_trap(int a, int b, int *p) { return (b ? a / b : 0) + (p ? *p : 0); }
