// Atomic objects of every shape, and the three families of builtins.
// test: run
// flags: -latomic
#include "check.h"
#include <stdatomic.h>

struct triple { char bytes[3]; };
struct pair { long first, second; };
_Thread_local int own = 5;

int main(void) {
    atomic_uchar small = 250;
    _Atomic double real = 1.5;
    _Atomic _Bool flag = 1;
    CHECK((small += 10) == 4 && small-- == 4 && (small *= 3) == 9 && (real *= 2) == 3 && flag++ && flag);
    int numbers[4] = {0}, *plain = numbers;
    int *_Atomic pointer = numbers;
    CHECK(atomic_fetch_add(&pointer, 2) == numbers && ++pointer == numbers + 3);
    CHECK(__atomic_add_fetch(&plain, sizeof(int), __ATOMIC_RELAXED) == numbers + 1);
    unsigned char expected = 1;
    CHECK(!atomic_compare_exchange_strong(&small, &expected, 2) && expected == 9);
    CHECK(atomic_compare_exchange_strong(&small, &expected, 2) && small == 2);
    CHECK(__sync_val_compare_and_swap(&own, 5, 6) == 5 && !__sync_bool_compare_and_swap(&own, 5, 7));
    CHECK(__sync_nand_and_fetch(&own, 3) == ~2 && __atomic_fetch_max(&own, 4, __ATOMIC_SEQ_CST) == ~2 && own == 4);
    _Atomic struct triple odd = (struct triple){{1, 2, 3}};
    CHECK(atomic_exchange(&odd, (struct triple){{4}}).bytes[2] == 3 && atomic_load(&odd).bytes[0] == 4);
    _Alignas(16) struct pair wide = {1, 2}, seen;
    __atomic_load(&wide, &seen, __ATOMIC_ACQUIRE);
    atomic_flag lock = ATOMIC_FLAG_INIT;
    CHECK(seen.second == 2 && !atomic_flag_test_and_set(&lock) && atomic_flag_test_and_set(&lock));
    return 0;
}
