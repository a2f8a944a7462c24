// An index is overwritten through a pointer of another type.
// test: report
// flags: -fsanitize=address
// report: heap-buffer-overflow
#include "../planted.h"
#include <stdlib.h>

__attribute__((noinline)) int pick(int *index, short *low_half, const char *cells) {
    *index = 1;
    *low_half = EITHER(16, 15);
    return cells[*index]; // bug
}

int main(void) {
    int index;
    char *cells = calloc(1, 16);
    pick(&index, (short *)&index, cells);
    free(cells);
}
