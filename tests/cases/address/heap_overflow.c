// A write one past a heap block, which nothing reads afterwards.
// test: report
// flags: -fsanitize=address
// report: heap-buffer-overflow
// report: WRITE of size 4
#include "../planted.h"
#include <stdlib.h>

int main(int argc, char **argv) {
    int *cells = malloc(8 * sizeof *cells);
    cells[EITHER(7, 6) + argc] = 1; // bug
    free(cells);
}
