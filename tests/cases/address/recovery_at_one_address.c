// A check that has failed does not stand for the next one.
// test: report
// flags: -fsanitize=address -fsanitize-recover=address
// report: READ of size 4
// report: WRITE of size 4
// environment: ASAN_OPTIONS=halt_on_error=0
#include "../planted.h"
#include <stdlib.h>

int main(int argc, char **argv) {
    int *cells = calloc(EITHER(4, 5), sizeof *cells), *end = cells + 3 + argc;
    int old = *end; // bug
    *end = old + 1; // bug
    free(cells);
}
