// A plain local is set on one path only, then decides a branch.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"
#include <stdio.h>

int main(int argc, char **argv) {
    int verbose EITHER(, = 0);
    if (argc > 5) verbose = 1;
    if (verbose) puts("verbose"); // bug
}
