// Null is assigned to a `_Nonnull` member.
// test: report
// flags: -w -fsanitize=nullability -fno-sanitize-recover=all
// report: _Nonnull binding to null pointer
#include "../planted.h"

static struct { char *_Nonnull name; } entry;

int main(int argc, char **argv) {
    entry.name = argv[EITHER(argc, 0)]; // bug
}
