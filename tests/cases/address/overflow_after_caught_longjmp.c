// A jump wipes the redzones of the function that catches it, which must not hold its callees' locals.
// test: report
// flags: -fsanitize=address
// report: stack-buffer-overflow
#include "../planted.h"
#include <setjmp.h>
#include <stdio.h>

static jmp_buf on_error;

static void fail(void) { longjmp(on_error, 1); }

static void describe(int length) {
    char text[8];
    for (int i = 0; i < length; i++) text[i] = 'e';
    text[length] = 0; // bug
    putchar(text[0]);
}

int main(int argc, char **argv) {
    if (!setjmp(on_error)) fail();
    describe(EITHER(7, 6) + argc);
}
