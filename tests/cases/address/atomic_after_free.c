// An atomic update of freed memory.
// test: report
// flags: -fsanitize=address
// report: heap-use-after-free
#include "../planted.h"
#include <stdlib.h>
#include <stdatomic.h>

int main(void) {
    int *count = calloc(1, sizeof *count);
    EITHER(free(count), );
    __atomic_fetch_add(count, 1, __ATOMIC_RELAXED); // bug
    EITHER(, free(count));
}
