// A slot of a static pool is read after the program has poisoned it.
// test: report
// flags: -fsanitize=address
// report: use-after-poison
#include "../planted.h"
#include <sanitizer/asan_interface.h>

static _Alignas(8) char pool[256];

int main(void) {
    char *name = pool + 64;
    name[0] = 'x';
    ASAN_POISON_MEMORY_REGION(EITHER(name, pool), 64);
    return name[0] == 'y'; // bug
}
