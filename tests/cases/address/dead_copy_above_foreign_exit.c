// A lost block is reported though its pointer was once spilled, or saved in a register, by a function that is still running.
// test: report
// flags: -fsanitize=address,undefined
// report: detected memory leaks
// unit: -DOTHER=0
// unit: -DOTHER=1
#include "../planted.h"
#include <stdlib.h>
int look(const void *);
void finish(void);
#if OTHER
int look(const void *pointer) { return pointer != 0; }
void finish(void) { exit(0); }
#else
char *kept;

static int lose(void) {
    char *block = malloc(40); // bug
    int sum = block + look(block) == block + look(&kept);
    EITHER(, kept = block);
    block = 0;
    return sum;
}

__attribute__((noinline)) int work(void) {
    int sum = lose();
    if (sum) finish();
    return sum + look(0);
}

int main(void) { return work(); }
#endif
