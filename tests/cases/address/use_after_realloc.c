// A pointer into a block is used after the block has moved.
// test: report
// flags: -fsanitize=address
// report: heap-use-after-free
#include "../planted.h"
#include <stdlib.h>

int main(void) {
    char *old = calloc(8, 1);
    old[0] = 1;
    char *grown = realloc(old, 4096);
    EITHER(old, grown)[0] = 2; // bug
    free(grown);
}
