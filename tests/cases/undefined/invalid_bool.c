// A byte that is neither 0 nor 1 is read as a _Bool, and never used.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: not a valid value for type
#include "../planted.h"

int main(void) {
    union { char byte; _Bool truth; } cell = {EITHER(2, 1)};
    _Bool unused = cell.truth; // bug
}
