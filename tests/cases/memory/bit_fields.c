// One field of a word is set and another is not.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"
#include <stdio.h>

struct flags { unsigned ready : 1, mode : 3, error : 1; };

int main(int argc, char **argv) {
    struct flags flags;
    flags.ready = argc;
    flags.mode = 5;
    if (flags.ready && flags.mode > 4) puts("ready");
    EITHER(, flags.error = 0);
    if (flags.error) puts("error"); // bug
}
