// A short copy that starts in one local and ends in the next. Optimized, only its two ends are checked.
// test: report
// flags: -fsanitize=address
// report: stack-buffer-overflow
#include "../planted.h"
#include <string.h>

__attribute__((noinline)) int read_lower(char *first, char *second) {
    char copy[16];
    memcpy(copy, (first < second ? first : second) + 2, EITHER(16, 2)); // bug
    return copy[0];
}

void *volatile kept;

int main(void) {
    int first = 0, second = 0;
    kept = &first;
    kept = &second;
    return read_lower((char *)&first, (char *)&second);
}
