// A pool declares its memory unset, and later counts on what it held.
// test: run
// flags: -fsanitize=thorough -fno-sanitize-recover=all
#include <sanitizer/msan_interface.h>

int main(void) {
    char pool[40] = "kept", copy[40];
    __msan_poison(pool, sizeof pool);
    __builtin_memcpy(copy, pool + 1, 30);
    if (__msan_test_shadow(pool, 40) != 0 || __msan_test_shadow(copy + 2, 5) != 0) return 1;
    __msan_unpoison(pool, 8), __msan_unpoison(copy, 8);
    return __msan_test_shadow(pool, 40) != 8 || pool[3] != 't' || copy[2] != 't';
}
