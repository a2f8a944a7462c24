// Operands that do not show in the result are still evaluated, once, and one that is never evaluated may hold a label.
// test: run
// flags: -latomic
#include "check.h"

static int calls;
static int next(void) { return ++calls; }

#define HERE ({ __label__ here; here: (unsigned long)&&here; })

static int dispatch(int opcode) {
    static void *const handlers[] = {&&first, &&second};
    unsigned long caller = 0 ? HERE : 0 && HERE;
    goto *handlers[opcode];
first:
    return caller;
second:
    return 1 || HERE;
}

int main(void) {
    int object = 1, expected = 1, wanted = 3;
    __atomic_compare_exchange_n(&object, &expected, 2, next(), __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    __atomic_compare_exchange(&object, &expected, &wanted, next(), __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    CHECK(calls == 2 && object == 2);

    struct { int low : 5; } items[2][3] = {[0 ... 1][0 ... 2].low = next()};
    CHECK(calls == 3 && items[0][0].low == 3 && items[0][2].low == 3 && items[1][1].low == 3 && items[1][2].low == 3);

    volatile unsigned long size = sizeof(int);
    _Alignas(8) char bytes[16];
    CHECK(__atomic_is_lock_free(size, &object) && __c11_atomic_is_lock_free(size));
    CHECK(__atomic_is_lock_free(8, bytes) && !__atomic_is_lock_free(8, bytes + 1));
    CHECK(__atomic_always_lock_free(4, 0) && __atomic_always_lock_free(4, &object) && !__atomic_always_lock_free(8, bytes));

    CHECK(dispatch(0) == 0 && dispatch(1) == 1);
    return 0;
}
