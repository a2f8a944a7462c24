// Local symbols that are never written, always get one argument, or are no longer used.
// test: output
// flags: -O2 -S -emit-llvm -passes=globalopt,sroa,instcombine,simplifycfg,globaldce
// CHECK-NOT: @factor
static int factor = 6;

// CHECK-LABEL: define internal {{.*}} @scaled(
// CHECK: ret i32 42
static int scaled(int x) { return x * factor; }
int keep(void) { return scaled(7); }
