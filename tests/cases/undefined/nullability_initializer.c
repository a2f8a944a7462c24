// Null initializes a `_Nonnull` local.
// test: report
// flags: -w -fsanitize=nullability -fno-sanitize-recover=all
// report: _Nonnull binding to null pointer
#include "../planted.h"

int main(int argc, char **argv) {
    _Nonnull char *name = argv[EITHER(argc, 0)]; // bug
}
