// With recovery, the program goes on after a report with its values intact.
// test: report
// flags: -fsanitize=address -fsanitize-recover=address
// report: heap-buffer-overflow
// report: heap-use-after-free
// report: sum 6
// environment: ASAN_OPTIONS=halt_on_error=0
#include "../planted.h"
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    char *block = calloc(8, 1);
    int first = argc + 1, second = argc + 3;
    volatile char seen = block[EITHER(8, 7)]; // bug
    free(block);
    EITHER(seen = block[0], ); // bug
    EITHER(fprintf(stderr, "sum %d\n", first + second), );
}
