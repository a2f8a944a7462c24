// A local that is not changed after setjmp keeps its value after longjmp, though it was made from a loop's counter.
// test: run
#include <setjmp.h>

static jmp_buf handler;

__attribute__((noinline)) int needs_handler(int position) { return position == 10; }

__attribute__((noinline)) void step(int position) {
    if (position == 13) longjmp(handler, 1);
}

__attribute__((noinline)) int scan(int position) {
    _Bool was_early = 0;
    for (;; position++) {
        if (needs_handler(position)) {
            was_early = position < 12;
            if (setjmp(handler)) return was_early ? 5 : 9;
        }
        step(position);
    }
}

int main(void) { return scan(7) != 5; }
