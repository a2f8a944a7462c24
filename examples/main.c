// The result of the faulty call is unused, so an optimizer that knew no better would delete the bug with it.
#include <stdlib.h>

int total(const int *prices, int count);

int main(void) {
    int *prices = calloc(4, sizeof *prices);
    total(prices, 4);
    free(prices);
}
