// stpcpy, which the runtime does not intercept, writes past a block.
// test: report
// flags: -fsanitize=address
// report: heap-buffer-overflow
#include "../planted.h"
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    char *path = malloc(EITHER(10, 11));
    int length = stpcpy(path, argc > 5 ? "a" : "0123456789") - path; // bug
    free(path);
    return length != 10;
}
