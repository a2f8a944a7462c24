// An index that is in bounds by its mask can still be in a poisoned part.
// test: report
// flags: -fsanitize=address
// report: use-after-poison
#include "../planted.h"
#include <sanitizer/asan_interface.h>
static _Alignas(8) char pool[256];
int main(int argc, char **argv) {
    ASAN_POISON_MEMORY_REGION(pool + EITHER(0, 8), 64);
    return pool[argc & 255]; // bug
}
