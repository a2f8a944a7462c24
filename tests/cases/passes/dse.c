// A store goes if nothing can read it.
// test: output
// flags: -O2 -S -emit-llvm -passes=sroa,instcombine,simplifycfg,dse
void unknown(void);

// CHECK-LABEL: @overwritten(
// CHECK-NOT: store i32 1
// CHECK: store i32 2
void overwritten(int *p) { *p = 1; p[1] += 1; *p = 2; }

// CHECK-LABEL: @seen_by_call(
// CHECK: store i32 1
void seen_by_call(int *p) { *p = 1; unknown(); *p = 2; }

// CHECK-LABEL: @never_read(
// CHECK-NOT: store
// CHECK: ret
void never_read(int i) { int a[8]; a[i] = 1; unknown(); }
