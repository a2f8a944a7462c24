// Coverage counts none of the sanitizer's branches, and the sanitizer checks none of coverage's accesses.
// test: output
// flags: -O2 -S -emit-llvm -fsanitize=memory -fsanitize-coverage=inline-8bit-counters,no-prune
// CHECK: [1 x i8] zeroinitializer{{.*}}section "__sancov_cntrs"
// CHECK-LABEL: define {{.*}} @read(
// CHECK: load i8, ptr @.sancov.part
// CHECK-NEXT: add i8
// CHECK-NEXT: store i8
// CHECK: call void @__msan_warning
int read(int **pointer) { return **pointer; }
