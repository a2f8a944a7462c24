// Under _FORTIFY_SOURCE, memset initializes its bytes and no others.
// test: report
// flags: -fsanitize=memory -D_FORTIFY_SOURCE=2
// report: use-of-uninitialized-value
#include "../planted.h"
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    char buffer[32];
    memset(buffer, 0, argc + 8);
    if (buffer[EITHER(9, 8)]) puts("set"); // bug
}
