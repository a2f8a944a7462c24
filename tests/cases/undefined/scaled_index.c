// An index is so large that its count of bytes wraps to a small one.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: overflowed to
#include "../planted.h"

int main(int argc, char **argv) {
    int cells[4], *start = cells;
    int *moved = start + (EITHER(0x4000000000000000, 0) + argc); // bug
}
