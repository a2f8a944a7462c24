// After `realloc`, a pointer moves by the distance between the blocks.
// test: run
// flags: -fsanitize=object-bounds -w
#include <stdlib.h>

int main(int argc, char **argv) {
    char *start = malloc(8), *next = start + argc, *larger = realloc(start, 100000);
    long distance = larger - start;
    next += distance;
    next[50] = 1;
    free(larger);
}
