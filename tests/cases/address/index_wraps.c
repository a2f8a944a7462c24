// A position wraps around, and the index that it gives is far outside the block.
// test: report
// flags: -fsanitize=address
// report: AddressSanitizer
#include "../planted.h"
#include <limits.h>
#include <stdlib.h>

__attribute__((noinline)) void mark(char *window, int start, int count) {
    for (int i = 0, position = start; i < count; i++, position++) window[(long)position - start] = 1; // bug
}

int main(int argc, char **argv) {
    char *window = malloc(8);
    mark(window, INT_MAX - EITHER(0, 8) - argc, 4);
    free(window);
}
