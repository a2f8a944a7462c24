// A read past a block whose size is known only at run time.
// test: report
// flags: -fsanitize=local-bounds
// status: 132
#include "../planted.h"
#include <stdlib.h>

int main(int argc, char **argv) {
    return ((char *)calloc(argc, 8))[EITHER(8, 7)];
}
