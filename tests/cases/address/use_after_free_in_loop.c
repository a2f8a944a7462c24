// The same address is checked in every round, and freed in one of them.
// test: report
// flags: -fsanitize=address
// report: heap-use-after-free
#include "../planted.h"
#include <stdlib.h>

int main(int argc, char **argv) {
    int *cell = calloc(1, sizeof *cell), sum = *cell;
    for (int round = 0; round < 40 * argc; round++) {
        sum += *cell; // bug
        if (round == EITHER(20, 39)) free(cell);
    }
    return sum;
}
