// The kernel's form of the checks, pointed at the ordinary runtime's shadow memory.
// test: report
// flags: -fsanitize=kernel-address -mllvm -asan-mapping-offset=0x7fff8000 -lasan
// report: heap-buffer-overflow
#include "../planted.h"
#include <stdlib.h>

int main(int argc, char **argv) {
    char *block = malloc(8);
    block[EITHER(7, 6) + argc] = 0; // bug
    free(block);
}
