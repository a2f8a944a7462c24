// The faulty read is inside a library call whose result is dropped.
// test: report
// flags: -fsanitize=address
// report: heap-use-after-free
#include "../planted.h"
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    char *name = strdup(argv[0]);
    EITHER(free(name), );
    size_t length = strlen(name); // bug
    EITHER(, free(name));
    return argc > 9 ? (int)length : 0;
}
