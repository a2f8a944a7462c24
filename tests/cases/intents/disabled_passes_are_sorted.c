// The passes that a function is spared are sorted and stand once, whichever declaration, flag or crate they come from.
// test: output
// flags: -O1 -fno-unroll-loops -S -emit-llvm -Xclang -disable-llvm-passes -o -
__attribute__((disable_passes("sroa", "redundant-checks"))) void spared(void);
__attribute__((disable_passes("sroa,dce"), disable_passes("inline"))) void spared(void) {}
// CHECK: "disable-dce"="true" "disable-inline"="true" "disable-loop-unroll"="true" "disable-loop-unroll-partly"="true" "disable-redundant-checks"="true" "disable-sroa"="true"
// CHECK-NOT: disable-
