// The branch on fresh heap memory has no effect.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"
#include <stdlib.h>

int main(void) {
    int *cell = EITHER(malloc(4), calloc(1, 4)), unused = 0;
    if (*cell) unused = 1; // bug
    free(cell);
}
