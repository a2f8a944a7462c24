// Null is passed for a `_Nonnull` parameter.
// test: report
// flags: -w -fsanitize=nullability -fno-sanitize-recover=all
// report: null pointer passed as argument 2
#include "../planted.h"

typedef char *_Nonnull Text;

static int take(char *_Nullable first, Text second) { return 0; }

int main(int argc, char **argv) {
    return take(0, argv[EITHER(argc, 0)]); // bug
}
