// A call that is proved to do nothing else goes with its unused result; one that may not return stays.
// test: output
// flags: -O2 -S -emit-llvm -passes=cgscc(sroa,dce,function-effects)
int peek(int *p) { return *p; }
int spin(int *p) { while (*p) {} return 0; }

// CHECK-LABEL: @caller(
// CHECK-NOT: @peek
// CHECK: @spin
void caller(int *p) { peek(p); spin(p); }

// Each call has its own return address.
// CHECK: define {{.*}} @place() [[PLACE:#[0-9]+]]
// CHECK: attributes [[PLACE]] = { nounwind uwtable memory(none) nofree }
void *place(void) { return __builtin_return_address(0); }
