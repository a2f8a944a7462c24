// The report says where the unset memory came from, through a copy.
// test: report
// flags: -fsanitize=memory -fsanitize-memory-track-origins
// report: use-of-uninitialized-value
// report: created by a heap allocation
#include "../planted.h"
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    double *fresh = EITHER(malloc(16), calloc(2, 8)), *copy = calloc(2, 8);
    copy[argc] = fresh[argc] * 2;
    if (copy[1] > 1) puts("large"); // bug
    free(fresh);
    free(copy);
}
