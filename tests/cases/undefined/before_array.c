// A subtraction moves a pointer to before its array.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: index -1 out of bounds
#include "../planted.h"

int main(int argc, char **argv) {
    int cells[4];
    int *before = cells - (argc - EITHER(0, 1)); // bug
}
