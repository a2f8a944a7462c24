// The runtime hands out one byte for a request of none.
// test: report
// flags: -fsanitize=address
// report: heap-buffer-overflow
#include "../planted.h"
#include <stdlib.h>

int main(int argc, char **argv) {
    char *text = calloc(argc - EITHER(1, 0), 1);
    int first = *text; // bug
    free(text);
    return first;
}
