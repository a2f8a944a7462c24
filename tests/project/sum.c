// The static library.
#include "sum.h"

int sum(const int *numbers, size_t count) {
    int total = 0;
    while (count > 0) total += numbers[--count];
    return total;
}
