// The report names the local that was unset, though that would fit in a register.
// test: report
// flags: -fsanitize=memory -fsanitize-memory-track-origins
// report: use-of-uninitialized-value
// report: allocation of 'limit'
#include "../planted.h"
#include <stdio.h>

int main(int argc, char **argv) {
    int limit;
    if (argc > EITHER(5, 0)) limit = 1;
    if (limit > 3) puts("high"); // bug
}
