// A copy of no bytes is given a null pointer.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: null pointer passed as argument 2
#include "../planted.h"
#include <string.h>

int main(void) {
    char to[4], *from = EITHER(NULL, "");
    memcpy(to, from, 0); // bug
}
