// A block that main has handed to the library leaves no stale pointer behind.
// test: report
// flags: -fsanitize=address
// report: detected memory leaks
#include "../planted.h"
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    char *path = malloc(64); // bug
    snprintf(path, 64, "%s.conf", argv[0]);
    puts(path);
    EITHER(, free(path));
}
