// Both ends of a short copy are sound, and the bytes between are not.
// test: report
// flags: -fsanitize=address
// report: ERROR: AddressSanitizer
#include "../planted.h"
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>
volatile char sink;
int main(void) {
    char *pool = calloc(1, 64), copy[9];
    ASAN_POISON_MEMORY_REGION(pool + 4, 4);
    memcpy(copy, pool + EITHER(0, 8), 9); // bug
    sink = copy[5];
    free(pool);
}
