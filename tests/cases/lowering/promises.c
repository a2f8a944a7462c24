// Lowering marks what C promises, and withholds it when a flag takes the promise back.
// test: output
// flags: -O2 -S -emit-llvm -Xclang -disable-llvm-passes -o -
// check: CHECK
// check: WRAP -fwrapv -fno-strict-aliasing
void use(int *);
static inline int unused(void) { return 1; }

int element(int *restrict array, int index) {
    int local = array[index + 1];
    use(&local);
    return local;
}
// CHECK-NOT: @unused
// CHECK: @element(ptr {{.*}}noalias
// CHECK: llvm.lifetime.start
// CHECK: add nsw i32
// CHECK: getelementptr inbounds
// CHECK: load i32, {{.*}} !tbaa
// CHECK: llvm.lifetime.end
// WRAP: @element
// WRAP-NOT: {{nsw|inbounds|!tbaa}}
