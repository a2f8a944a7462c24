// A frame that is live at exit() does not show what an inlined callee spilled there.
// test: report
// flags: -fsanitize=address
// report: detected memory leaks
#include "../planted.h"
#include <stdlib.h>
#include <string.h>

static int work(int one) {
    char **holder = malloc(8);
    char *lost = *holder = malloc(40); // bug
    // With every register taken, the pointer is spilled.
    __asm__ volatile("" ::: "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15");
    memset(lost, one, 24);
    EITHER(, free(lost));
    free(holder);
    return one;
}

int main(int argc, char **argv) { exit(work(argc) - 1); }
