// What an assembly statement writes counts as initialized, and no more than that.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int *pair = malloc(2 * sizeof *pair), local;
    __asm__("movl $0, %0; movl $0, %1" : "=m"(pair[0]), "=r"(local));
    if (local + pair[EITHER(1, 0)]) puts("set"); // bug
    free(pair);
}
