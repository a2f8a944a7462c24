// A recovering address check, of any size and alignment, leaves every register as it was.
// test: report
// flags: -fsanitize=address -fsanitize-recover=address
// under-thorough: -fno-sanitize=object-bounds,alignment
// environment: ASAN_OPTIONS=halt_on_error=0
// report: READ of size 4
// report: READ of size 8
// report: READ of size 10
// status: 0
#include <stdlib.h>

#ifdef FIXED
#define SIZE 32
#else
#define SIZE 14
#endif

struct __attribute__((packed)) askew { char before[7]; long value; };
static volatile long seed = 3;

__attribute__((noinline)) static double mixed(char *block, long a, long b, long c, double x, double y) {
    long product = a * b, sum = b + c;
    double scaled = x * y;
    (void)*(volatile short *)(block + 12);
    (void)*(volatile int *)(block + 12); // bug
    (void)((volatile struct askew *)block)->value; // bug
    (void)*(volatile long double *)(block + 16); // bug
    return product * sum + a + b + c + scaled + x + y;
}

int main(void) {
    char *block = calloc(SIZE, 1);
    double result = mixed(block, seed, seed + 1, seed + 2, seed * 0.5, seed * 2.0);
    free(block);
    return result != 12 * 9 + 12 + 9 + 1.5 + 6;
}
