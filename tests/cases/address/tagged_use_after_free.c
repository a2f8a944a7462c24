// Heap pointers carry tags in the aliasing mode. A fresh tag may equal the old one, so there are many tries.
// test: report
// flags: -fsanitize=hwaddress -fsanitize-hwaddress-experimental-aliasing
// report: tag-mismatch
#include "../planted.h"
#include <stdlib.h>

int main(void) {
    for (int round = 0; round < 100; round++) {
        int *cell = malloc(sizeof *cell);
        EITHER(free(cell), );
        *cell = round; // bug
        EITHER(, free(cell));
    }
}
