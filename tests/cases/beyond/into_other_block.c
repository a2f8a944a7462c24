// An index jumps over the redzone, into a live block.
// test: report
// flags: -fsanitize=object-bounds
// report: heap-buffer-overflow
// report: of a block from malloc, which has 32 bytes
#include "../planted.h"
#include <stdlib.h>

struct cell { long value; };

static void set(struct cell *cells, long index) { cells[index].value = 1; } // bug

int main(void) {
    struct cell *first = malloc(32), *second = malloc(32);
    volatile long index = EITHER(((long)second - (long)first) / 8, 3);
    set(first, index);
    free(first), free(second);
}
