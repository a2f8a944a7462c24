// A block that a caller still holds is no leak, though another file's function calls exit().
// test: report
// flags: -fsanitize=address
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
static void make(char **block) { *block = malloc(40); }
__attribute__((noinline)) void done(void) { fatal(0); }

__attribute__((noinline)) void take(char **list, int one) {
    char *popped = *list, *filled, *several[3];
    *list = 0;
    make(&filled);
    for (int i = 0; i < 3 * one; i++) several[i] = malloc(8);
    printf("%d", popped == filled);
    done();
    free(popped);
}

__attribute__((noinline)) void work(char **list, int one) {
    char *block = malloc(40); // bug
    printf("%d", block == *list);
    EITHER(block = 0, );
    take(list, one);
}

int main(int argc, char **argv) {
    char *list = malloc(16);
    work(&list, argc);
}
#endif
