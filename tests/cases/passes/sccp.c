// A value is constant because the path that would change it is never taken.
// test: output
// flags: -O2 -S -emit-llvm -passes=sroa,sccp
// CHECK-LABEL: @stays_one(
// CHECK: ret i32 1
int stays_one(int n) { int x = 1; while (n--) if (x != 1) x = 2; return x; }
