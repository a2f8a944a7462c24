// Abandoned frames leave no poison behind, and later ones are still guarded.
// test: report
// flags: -fsanitize=address -fsanitize-address-use-after-return=never
// report: stack-buffer-overflow
#include "../planted.h"
#include <stdio.h>
#include <setjmp.h>

static jmp_buf resume;

__attribute__((noinline)) static void abandon(int depth) {
    char guarded[24];
    snprintf(guarded, sizeof guarded, "%d", depth);
    if (depth == 0) longjmp(resume, 1);
    abandon(depth - 1);
}

__attribute__((noinline)) static void fill(int length) {
    char wide[900];
    for (int i = 0; i < length; i++) wide[i] = 0; // bug
}

int main(void) {
    if (!setjmp(resume)) abandon(8);
    fill(EITHER(901, 900));
}
