// The error path frees a buffer that the caller frees again.
// test: report
// flags: -fsanitize=address
// report: attempting double-free
#include "../planted.h"
#include <stdlib.h>

static int fill(char *b, int n) {
    if (n < 2) { EITHER(free(b), ); return -1; }
    b[0] = 1;
    return 0;
}

int main(int argc, char **argv) {
    char *b = malloc(32);
    fill(b, argc);
    free(b); // bug
}
