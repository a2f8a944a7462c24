// A constant index past a constant table, which folding would answer.
// test: report
// flags: -fsanitize=address
// report: global-buffer-overflow
#include "../planted.h"

static const int primes[3] = {2, 3, 5};

static int prime(int index) { return primes[index]; } // bug

int main(void) { return prime(EITHER(3, 2)) == 4; }
