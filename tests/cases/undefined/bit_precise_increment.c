// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: cannot be represented in type
#include "../planted.h"

int main(int argc, char **argv) {
    _BitInt(7) counter = EITHER(62, 61) + argc;
    counter++; // bug
}
