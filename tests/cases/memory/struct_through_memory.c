// An unset element travels in a struct on the stack.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"

struct block { int cells[20]; };

__attribute__((noinline)) int is_set(struct block block, int index) {
    if (block.cells[index]) return 1; // bug
    return 0;
}

int main(void) {
    struct block block;
    for (int i = 0; i < 19; i++) block.cells[i] = 0;
    return is_set(block, EITHER(19, 18));
}
