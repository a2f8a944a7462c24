// A fresh block is held during a call that nothing says will end the program.
// test: report
// flags: -fsanitize=leak
// report: detected memory leaks
// unit: -DOTHER=0
// unit: -DOTHER=1
#include "../planted.h"
#include <stdio.h>
#include <stdlib.h>
void die(int);
_Noreturn void fatal(int);
#if OTHER
void die(int status) { exit(status); }
void fatal(int status) { exit(status); }
#else
__attribute__((noinline)) void work(int one) {
    char *block = malloc(40), *end = one ? calloc(4, 4) : 0;
    snprintf(block, 40, "%d", *end++);
    die(0);
}

int main(int argc, char **argv) {
    EITHER(!!, free)(calloc(3, 8)); // bug
    work(argc);
}
#endif
