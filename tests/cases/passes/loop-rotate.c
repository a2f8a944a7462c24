// The test moves to the bottom, behind a guard.
// test: output
// flags: -O2 -S -emit-llvm -passes=sroa,instcombine,simplifycfg,loop-rotate,sroa,instcombine,simplifycfg
void unknown(int);

// CHECK-LABEL: @count(
// CHECK: icmp sgt i32 %0, 0
// CHECK: call void @unknown
// CHECK-NEXT: add nsw
// CHECK-NEXT: icmp slt
// CHECK-NEXT: br i1
void count(int n) { for (int i = 0; i < n; i++) unknown(i); }
