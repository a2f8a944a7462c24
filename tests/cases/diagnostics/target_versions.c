// test: diagnostics
__attribute__((target("default"))) int version(void) { return 0; }
__attribute__((target("avx2"))) int version(void) { return 2; } // error: a body for each 'target' is not supported

void inside(void) {
#pragma clang attribute push(__attribute__((section("own"))), apply_to = variable(is_global)) // error: not supported within
    static int placed;
#pragma clang attribute pop
}
