// Under -mcx16 an aligned object of 16 bytes needs no library.
// test: run
// flags: -mcx16 -pthread -w
#include "check.h"
#include <pthread.h>
#include <stdatomic.h>

#define STEP ((__int128)1 << 64 | 1)
_Static_assert(__atomic_always_lock_free(16, 0) && !__atomic_always_lock_free(16, (void *)8), "");
struct head { long top, version; };
static _Atomic __int128 total;

static void *add(void *unused) {
    for (int round = 0; round < 20000; round++) total += STEP;
    return 0;
}

int main(void) {
    __int128 plain = STEP;
    CHECK(!__sync_bool_compare_and_swap(&plain, 1, 2) && __sync_val_compare_and_swap(&plain, STEP, -STEP) == STEP);
    CHECK(plain == -STEP);

    _Atomic struct head shared;
    struct head expected = {1, 3};
    atomic_store(&shared, ((struct head){1, 2}));
    CHECK(!atomic_compare_exchange_strong(&shared, &expected, ((struct head){4, 5})) && expected.version == 2);
    CHECK(atomic_compare_exchange_strong(&shared, &expected, ((struct head){4, 5})));
    CHECK(atomic_exchange(&shared, expected).top == 4 && atomic_load(&shared).version == 2);

    pthread_t other;
    pthread_create(&other, 0, add, 0);
    add(0);
    pthread_join(other, 0);
    CHECK(total == 40000 * STEP);
    return 0;
}
