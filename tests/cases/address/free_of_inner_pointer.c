// What is freed is not the start of a block.
// test: report
// flags: -fsanitize=address
// report: not malloc()-ed
#include "../planted.h"
#include <stdlib.h>

int main(void) {
    char *block = malloc(16);
    free(block + EITHER(4, 0)); // bug
}
