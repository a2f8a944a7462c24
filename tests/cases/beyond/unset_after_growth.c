// What `realloc` adds is unset, and keeps its origin through a copy and past its block.
// test: report
// flags: -fsanitize=address,memory
// report: use-of-uninitialized-value
// report: created by a heap allocation
// report: in grow
#include "../planted.h"
#include <stdlib.h>
#include <string.h>

static short *grow(short *old) { return realloc(old, 40); }

int main(int argc, char **argv) {
    short *numbers = grow(calloc(5, 2));
    char copy[64];
    memcpy(copy + 3, numbers, 38 + argc);
    free(numbers);
    if (copy[3 + EITHER(10, 9)]) return 1; // bug
}
