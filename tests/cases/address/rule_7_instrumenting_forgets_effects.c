// An unused call across files keeps the check in its callee, though that is declared pure.
// test: report
// flags: -fsanitize=address -w
// report: heap-buffer-overflow
// unit: -DLIBRARY
// unit: -DMAIN
#include "../planted.h"
#include <stdlib.h>

__attribute__((pure)) int get(int *cells, int i);

#ifdef LIBRARY
int get(int *cells, int i) { return cells[i]; } // bug
#else
int main(int argc, char **argv) {
    int *cells = calloc(4, sizeof *cells);
    get(cells, EITHER(3, 2) + argc);
    free(cells);
}
#endif
