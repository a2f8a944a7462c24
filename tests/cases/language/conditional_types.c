// The type of `?:` where an operand is a bit-field or `nullptr`, and that of a repeated typedef.
// test: run
// flags: -std=gnu23
#include "check.h"

struct options { unsigned timeout : 12, whole : 32; unsigned long narrow : 20; };

typedef int wide __attribute__((aligned(16)));
typedef int wide;
typedef long loose __attribute__((aligned(2)));
typedef long loose;

int main(void) {
    struct options options = {0};
    long timeout = options.timeout ?: -1, narrow = options.narrow ?: -1, whole = options.whole ?: -1;
    long assigned = (options.timeout = 0) ?: -1, last = ((void)0, options.timeout) ?: -1;
    CHECK(timeout == -1 && narrow == -1 && whole == 0xffffffff && assigned == -1 && last == -1);
    CHECK(HAS_TYPE(1 ? nullptr : (void *)0, void *) && HAS_TYPE(1 ? (void *)0 : nullptr, void *));
    CHECK(HAS_TYPE(1 ? nullptr : (const int *)0, const int *) && HAS_TYPE(1 ? nullptr : nullptr, typeof(nullptr)));
    CHECK(_Alignof(wide) == 16 && _Alignof(loose) == 2);
    return 0;
}
