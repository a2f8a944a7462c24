// With this flag an unset argument may be passed, and is reported where it decides something.
// test: report
// flags: -fsanitize=memory -fno-sanitize-memory-param-retval
// report: use-of-uninitialized-value
#include "../planted.h"
#include <stdio.h>

static void show(int is_used, int number) {
    if (is_used && number > 3) puts("large"); // bug
}

int main(int argc, char **argv) {
    int unset;
    show(EITHER(argc, !argc), unset);
}
