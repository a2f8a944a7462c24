// A load stays behind a call that may not return, though a cycle with two entries puts the call later in the order.
// test: run
#include <stdlib.h>

__attribute__((noinline)) void stop_at_null(int *p) {
    if (!p) exit(0);
}

__attribute__((noinline)) int sum(int *restrict p, int *same, int skips, int n) {
    int total = 0;
    do {
        if (n > skips) goto check;
    read:
        total += *p;
        if (total & 64) {
        check:
            stop_at_null(same);
            goto read;
        }
    } while (--n);
    return total;
}

int *volatile nowhere;

int main(void) { return sum(nowhere, nowhere, 0, 5) + 1; }
