// An unset member travels among variable arguments.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"
#include <stdarg.h>

struct pair { int first, second; };

static int count(int unused, ...) {
    va_list list;
    va_start(list, unused);
    double total = va_arg(list, double) + va_arg(list, long double);
    for (int i = 0; i < 7; i++) total += va_arg(list, int);
    struct pair pair = va_arg(list, struct pair);
    va_end(list);
    if (total != 10 || pair.first) return 1;
    if (pair.second) return 2; // bug
    return 0;
}

int main(void) {
    struct pair pair;
    pair.first = 0;
    EITHER(, pair.second = 0);
    return count(0, 1.0, 2.0L, 1, 1, 1, 1, 1, 1, 1, pair);
}
