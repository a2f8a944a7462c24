// The lowest int has no negation.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: negation of -2147483648
#include "../planted.h"

int main(void) {
    int lowest = -2147483647 - EITHER(1, 0);
    return -lowest == 0; // bug
}
