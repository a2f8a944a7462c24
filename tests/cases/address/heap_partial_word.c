// A word that starts inside a block and ends outside it.
// test: report
// flags: -fsanitize=address
// report: heap-buffer-overflow
// report: READ of size 4
#include "../planted.h"
#include <stdlib.h>

int main(void) {
    int *cells = calloc(EITHER(6, 8), 1);
    int second = cells[1]; // bug
    free(cells);
    return second;
}
