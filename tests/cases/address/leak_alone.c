// The leak checker needs no instrumentation, only that the allocation stays.
// test: report
// flags: -fsanitize=leak
// report: detected memory leaks
#include "../planted.h"
#include <stdlib.h>

int main(void) {
    for (int round = 0; round < 50; round++) {
        char *scratch = malloc(100); // bug
        EITHER(, free(scratch));
    }
}
