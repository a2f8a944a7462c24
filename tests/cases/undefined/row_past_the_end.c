// The row after the last may be pointed to, but has no elements.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: index 2 out of bounds
#include "../planted.h"

static struct { int grid[2][3]; int after[4]; } board;

int main(int argc, char **argv) {
    int (*end)[3] = &board.grid[argc + 1];
    return board.grid[argc + EITHER(1, 0)][0] + !end; // bug
}
