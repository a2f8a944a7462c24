// An unset scalar is passed to a function that ignores it.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"

static void ignore(int value) {}

int main(void) {
    int unset EITHER(, = 0);
    ignore(unset); // bug
}
