// A local's address outlives its function. That is seen without the checks of scopes.
// test: report
// flags: -fsanitize=address -fno-sanitize-address-use-after-scope
// report: stack-use-after-return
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
