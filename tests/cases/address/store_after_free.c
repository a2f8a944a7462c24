// A field is written after its node was freed.
// test: report
// flags: -fsanitize=address
// report: heap-use-after-free
#include "../planted.h"
#include <stdlib.h>

struct node { struct node *next; int live; };

static void release(struct node *n) {
    EITHER(free(n), );
    n->live = 0; // bug
    EITHER(, free(n));
}

int main(void) {
    struct node *n = calloc(1, sizeof *n);
    n->live = 1;
    release(n);
}
