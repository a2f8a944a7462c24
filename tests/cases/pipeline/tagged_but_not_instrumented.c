// Lowering sets the attributes, from the flags and from no_sanitize, and instruments nothing.
// test: output
// flags: -O1 -S -emit-llvm -Xclang -disable-llvm-passes -fsanitize=address
// CHECK: define {{.*}} @checked({{.*}} [[CHECKED:#[0-9]+]]
// CHECK-NOT: __asan
// CHECK: define {{.*}} @exempt({{.*}} [[EXEMPT:#[0-9]+]]
// CHECK-NOT: __asan
// CHECK: attributes [[CHECKED]] = {{.*}} sanitize_address
// CHECK: attributes [[EXEMPT]] =
// CHECK-NOT: sanitize_address
int checked(int *pointer) { return *pointer; }
__attribute__((no_sanitize("address"))) int exempt(int *pointer) { return *pointer; }
