// An unset value is used as an index.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"

int table[4];

int main(void) {
    unsigned index EITHER(, = 0);
    table[index % 4] = 1; // bug
}
