// What holds for one body must not be taken to hold for another that runs in its place.
// test: output
// flags: -O2 -S -emit-llvm -fsanitize=address

// A function that is exempt from a sanitizer is so for the helpers that it must inline.
// CHECK-LABEL: @exempt(
// CHECK-NOT: __asan
// CHECK: ret
__attribute__((always_inline)) static inline long word(long *at) { return *at; }
__attribute__((no_sanitize("address"))) long exempt(long *at) { return word(at); }

// The call goes to the external definition, which may write what the inline one does not.
// CHECK-LABEL: @unused_result(
// CHECK: call {{.*}} @level()
__attribute__((noinline)) inline int level(void) { return 1; }
void unused_result(void) { level(); }
