// A block that is never used is never freed.
// test: report
// flags: -fsanitize=address
// report: detected memory leaks
#include "../planted.h"
#include <stdlib.h>

static void work(void) {
    char *scratch = malloc(100); // bug
    EITHER(, free(scratch));
}

int main(void) {
    for (int round = 0; round < 50; round++) work();
}
