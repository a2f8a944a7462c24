// A small comparison, of a size that would be done inline, reads too far.
// test: report
// flags: -fsanitize=address
// report: heap-buffer-overflow
#include "../planted.h"
#include <stdlib.h>
#include <string.h>

int main(void) {
    char *tag = calloc(EITHER(3, 4), 1);
    int differs = memcmp(tag, "\0\0\0", 4); // bug
    free(tag);
    return differs;
}
