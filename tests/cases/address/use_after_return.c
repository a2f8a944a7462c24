// A local's address outlives its function. Once that is inlined, it is a use after scope.
// test: report
// flags: -fsanitize=address
// report: stack-use-after-
#include "../planted.h"

static int *kept;

static void keep(void) {
    EITHER(, static) int local = 0;
    kept = &local;
}

int main(void) {
    keep();
    return *kept; // bug
}
