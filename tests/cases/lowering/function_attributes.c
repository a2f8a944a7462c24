// Flags and attributes become the attributes of each function.
// test: output
// flags: -O1 -fsanitize=address -S -emit-llvm -Xclang -disable-llvm-passes -o -
__attribute__((disable_passes("instcombine"), no_simplify_cfg)) void steered(void) {}
__attribute__((no_sanitize("address"), noinline)) void exempt(void) {}
// CHECK-DAG: {{sanitize_address.*"no-simplify-cfg".*"disable-instcombine"="true"}}
// CHECK-NOT: {{noinline.*sanitize_address}}
