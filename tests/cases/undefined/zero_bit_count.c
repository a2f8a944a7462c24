// The leading zeros of zero are undefined.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: passing zero to clz()
#include "../planted.h"

int main(int argc, char **argv) {
    return __builtin_clz(argc - EITHER(1, 0)) > 40; // bug
}
