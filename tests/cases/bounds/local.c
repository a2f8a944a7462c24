// A write past a local array that is never read.
// test: report
// flags: -fsanitize=local-bounds
// status: 132
#include "../planted.h"

int main(int argc, char **argv) {
    int cells[4];
    cells[EITHER(3, 2) + argc] = 1;
}
