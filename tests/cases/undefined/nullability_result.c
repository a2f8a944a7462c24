// A function with a `_Nonnull` result returns null, which it may only after being given one.
// test: report
// flags: -w -fsanitize=nullability-return -fno-sanitize-recover=all
// report: null pointer returned
#include "../planted.h"

static char *_Nonnull pick(char *_Nonnull given, char *other) {
    return other; // bug
}

int main(int argc, char **argv) {
    pick(EITHER(argv[0], 0), 0);
}
