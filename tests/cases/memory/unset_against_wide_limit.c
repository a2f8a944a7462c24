// An unset byte is compared with a limit that, once it is a constant, no byte can reach.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"
#include <stdio.h>

static void test(unsigned char *length, int capacity) {
    if (*length < capacity) puts("fits"); // bug
}

int main(void) {
    unsigned char length EITHER(, = 1);
    test(&length, 256);
}
