// An unset value is scaled by a weight that turns out to be zero.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"
#include <stdio.h>

int main(void) {
    int bonus EITHER(, = 1), weight = 0, score = bonus * weight;
    if (score) puts("bonus"); // bug
}
