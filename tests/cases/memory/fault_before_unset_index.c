// The first round's fault comes before the report of a check that could move out of the loop.
// test: report
// flags: -fsanitize=memory
// report: SEGV
#include <stdlib.h>
__attribute__((noinline)) int total(int *first, int *second, int *start, int n) {
    int sum = 0, offset = *start;
    for (int i = 0; i < n; i++) {
        sum += first[i]; // bug
        sum += second[offset + i];
    }
    return sum;
}
int *volatile null, zeros[64];
volatile int count = 64;
int main(void) {
#ifdef FIXED
    return total(zeros, zeros, zeros, count);
#else
    return total(null, zeros, malloc(4), count) == 5;
#endif
}
