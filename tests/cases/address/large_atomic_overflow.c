// libatomic stores a struct in a block that is too small for it.
// test: report
// flags: -fsanitize=address -latomic -w
// report: heap-buffer-overflow
#include "../planted.h"
#include <stdatomic.h>
#include <stdlib.h>

struct head { long top, version; };

int main(void) {
    struct head *shared = malloc(EITHER(8, 16)), first = {1, 2};
    __atomic_store(shared, &first, __ATOMIC_SEQ_CST); // bug
    free(shared);
}
