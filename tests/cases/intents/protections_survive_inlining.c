// A caller that lacks a callee's protection does not inline it; if it must, it takes the protection on.
// test: output
// flags: -O2 -S -emit-llvm
#define EXEMPT disable_passes("instcombine", "simplifycfg")

__attribute__((EXEMPT)) int spared(int x) { return x * 8; }
__attribute__((EXEMPT, always_inline)) static inline int forced(int x) { return x * 16; }

// CHECK-LABEL: @spared(
// CHECK: mul nsw i32 %0, 8
// CHECK-LABEL: @declines(
// CHECK: call {{.*}} @spared
// CHECK: shl
int declines(int x) { return spared(x) * 4; }

// CHECK: define {{.*}} @takes_on({{.*}} [[GROUP:#[0-9]+]]
// CHECK: mul nsw i32 {{.*}}, 16
// CHECK: attributes [[GROUP]] = {{.*}} "disable-instcombine"="true" "disable-simplifycfg"="true"
int takes_on(int x) { return forced(x); }
