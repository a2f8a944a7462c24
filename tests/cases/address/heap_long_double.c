// An access whose size is no power of two.
// test: report
// flags: -fsanitize=address
// report: AddressSanitizer
// report: WRITE of size 10
#include "../planted.h"
#include <stdlib.h>

int main(void) {
    long double *cell = malloc(EITHER(8, 16));
    *cell = 1.5L; // bug
    free(cell);
}
