// A compound assignment reads a `_Bool` that holds 2.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: load of value 2
#include "../planted.h"
#include <string.h>

int main(void) {
    _Bool changed;
    memset(&changed, EITHER(2, 1), 1);
    changed |= 1; // bug
    return 0;
}
