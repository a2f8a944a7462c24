// A callee that stays within one local overruns a smaller one, by way of a recursion.
// test: report
// flags: -fsanitize=address
// report: stack-buffer-overflow
#include "../planted.h"

__attribute__((noinline)) static void mark(int *cells, int depth) {
    if (depth > 0) mark(cells + EITHER(1, 0), depth - 1);
    cells[1] = depth; // bug
}

int main(int argc, char **argv) {
    int cells[3];
    mark(cells, argc + 1);
}
