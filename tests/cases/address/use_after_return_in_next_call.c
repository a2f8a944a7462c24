// Each call keeps its local's address, and the next reads through it. Inlined, the local would be live again.
// test: report
// flags: -fsanitize=address
// report: stack-use-after-return
#include "../planted.h"
#include <stdio.h>

static int *previous;

static void step(int input) {
    EITHER(, static) int value;
    value = input;
    if (previous) printf("%d\n", value - *previous); // bug
    previous = &value;
}

int main(int argc, char **argv) {
    for (int i = 0; i <= argc; i++) step(i);
}
