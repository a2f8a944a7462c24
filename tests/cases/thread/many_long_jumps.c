// Frames that _longjmp abandons do not pile up in the runtime's record of the stack.
// test: run
// flags: -fsanitize=thread
#include <setjmp.h>

static jmp_buf handler;

__attribute__((noinline)) static int descend(int depth) {
    if (depth == 0) _longjmp(handler, 1);
    return descend(depth - 1) + 1;
}

int main(void) {
    for (volatile int round = 0; round < 20000; round++)
        if (!_setjmp(handler)) descend(100);
}
