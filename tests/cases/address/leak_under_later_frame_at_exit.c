// A frame that is live at exit() does not show what an earlier call left in its place.
// test: report
// flags: -fsanitize=address
// report: detected memory leaks
#include "../planted.h"
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) static void work(void) {
    char *lost = malloc(40); // bug
    snprintf(lost, 40, "%p", (void *)work);
    EITHER(, free(lost));
}

static void finish(int one) {
    char line[4096];
    if (one > 1) puts(fgets(line, sizeof line, stdin));
    if (one) exit(0);
}

int main(int argc, char **argv) {
    work();
    finish(argc);
}
