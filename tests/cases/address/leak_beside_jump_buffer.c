// setjmp does not save a caller's pointer in a buffer that outlives it.
// test: report
// flags: -fsanitize=address
// report: detected memory leaks
#include "../planted.h"
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
jmp_buf on_error;
__attribute__((noinline)) void parse(void) { if (!setjmp(on_error)) puts("parsing"); }

__attribute__((noinline)) void load(void) {
    char *text = calloc(1, 40); // bug
    parse();
    puts(text);
    EITHER(, free(text));
}

int main(void) { load(); }
