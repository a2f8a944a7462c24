// An atomic variable is read before anything stores to it.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    atomic_int *count = malloc(sizeof *count);
    EITHER(, atomic_store(count, 0));
    if (atomic_load(count) == 12345) puts("many"); // bug
    free(count);
}
