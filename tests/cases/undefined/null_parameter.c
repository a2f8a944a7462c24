// A null pointer is passed for a parameter that itself has the attribute.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: null pointer passed as argument 2
#include "../planted.h"

static void take(char *optional, char *needed __attribute__((nonnull))) {}

int main(void) {
    take(0, EITHER((char *)0, "")); // bug
}
