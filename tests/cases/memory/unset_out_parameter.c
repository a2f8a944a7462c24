// The failure path leaves the out-parameter unset and the caller branches on it.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"
#include <stdio.h>

static int parse(int argc, int *out) {
    EITHER(, *out = 0);
    if (argc < 2) return -1;
    *out = 42;
    return 0;
}

int main(int argc, char **argv) {
    int v;
    parse(argc, &v);
    if (v == 42) puts("answer"); else puts("other"); // bug
}
