// A block that only a never-read global points to has not leaked, until that is overwritten.
// test: report
// flags: -fsanitize=address
// report: detected memory leaks
#include "../planted.h"
#include <stdlib.h>

static void *latest[50];

int main(void) {
    for (int round = 0; round < 50; round++) {
        latest[EITHER(0, round)] = malloc(24); // bug
    }
}
