// A retry loop that is entered in the middle tests its budget in every round, and so gives up after three tries.
// test: run
#include <stdlib.h>

int budget = 3, tries;

__attribute__((noinline)) void note(void) { __asm__ volatile(""); }

__attribute__((noinline)) int attempt(void) {
    if (++tries > 100) exit(1);
    return 0;
}

__attribute__((noinline)) int run(int is_urgent, int is_large) {
    int rounds;
    if (is_urgent) goto retry;
    if (is_large) {
        note();
        rounds = 2;
    } else {
        rounds = 1;
    }
    if (rounds) {
    retry:
        if (budget-- == 0) return -1;
        note();
    }
    if (!attempt()) goto retry;
    return 0;
}

int main(void) { return run(0, 0) != -1 || tries != 3; }
