// An unset value goes into an assembly statement.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"

int main(void) {
    unsigned word EITHER(, = 0), swapped;
    __asm__("bswap %0" : "=r"(swapped) : "0"(word)); // bug
    return swapped;
}
