// The check of a misaligned word sees one granule, and so says nothing of its last byte.
// test: report
// flags: -fsanitize=address
// under-thorough: -fno-sanitize=object-bounds,alignment
// report: heap-buffer-overflow
#include "../planted.h"
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    unsigned char *data = calloc(1, EITHER(8, 12)), *cursor = data + 3 + argc;
    uint64_t word = *(uint64_t *)cursor;
    int last = cursor[7]; // bug
    printf("%d %d\n", (int)word, last);
    free(data);
}
