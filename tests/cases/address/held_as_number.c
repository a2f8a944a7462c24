// A number or a union can hold a block at exit().
// test: report
// flags: -fsanitize=address
// report: detected memory leaks
#include "../planted.h"
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
union value { long number; char *text; };
static uintptr_t handle(void) { return (uintptr_t)malloc(40); } // bug
static union value boxed(void) { return (union value){.text = malloc(24)}; }

int main(void) {
    EITHER(, uintptr_t kept =) handle();
    union value also = boxed();
    puts("");
    exit(0);
}
