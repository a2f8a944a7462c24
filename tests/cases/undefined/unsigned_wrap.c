// An unsigned count goes below zero.
// test: report
// flags: -fsanitize=unsigned-integer-overflow
// report: unsigned integer overflow: 1 - 2
#include "../planted.h"

int main(int argc, char **argv) {
    unsigned left = argc;
    left -= EITHER(2, 1); // bug
}
