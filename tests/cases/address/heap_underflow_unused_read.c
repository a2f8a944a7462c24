// A read before a heap block, whose value is never used.
// test: report
// flags: -fsanitize=address
// report: heap-buffer-overflow
// report: READ of size 2
#include "../planted.h"
#include <stdlib.h>

int main(int argc, char **argv) {
    short *cells = calloc(8, sizeof *cells);
    short unused = cells[EITHER(0, 1) - argc]; // bug
    free(cells);
}
