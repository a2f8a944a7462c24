// A read through a null pointer faults, though its value is never used.
// test: report
// flags: -fsanitize=address
// report: SEGV on unknown address
#include "../planted.h"

struct node { struct node *next; int value; };

static int value_of(struct node *node) {
    return node->value; // bug
}

int main(void) {
    struct node last = {EITHER(0, &last), 1};
    value_of(last.next);
}
