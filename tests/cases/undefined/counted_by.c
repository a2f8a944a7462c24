// An index reaches the count that `counted_by` names, inside the allocation.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: index 2 out of bounds
#include "../planted.h"
#include <stdlib.h>

struct list { long spare; struct { short count; }; struct { int more; int cells[] __attribute__((counted_by(count))); }; };

int main(int argc, char **argv) {
    struct list *lists[] = {calloc(1, 64), 0}, **next = lists;
    int *end = lists[0]->cells + 2;
    lists[0]->count = 2;
    int cell = (*next++)->cells[argc + EITHER(1, 0)]; // bug
    int is_wrong = cell || next != lists + 1 || end != &lists[0]->cells[2];
    free(lists[0]);
    return is_wrong;
}
