// An assembly statement writes one field of a local, and the next one decides a branch.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"
#include <stdio.h>

int main(void) {
    struct { int control, status; } state;
    __asm__("movl $0, %0" : "=m"(state.control));
    if (EITHER(state.status, state.control)) puts("set"); // bug
}
