// What cannot be reached is.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: reached an unreachable program point
#include "../planted.h"

int main(int argc, char **argv) {
    if (argc == EITHER(1, 2)) __builtin_unreachable(); // bug
}
