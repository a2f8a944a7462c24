// An unset member travels through an argument and a result, and only its use is reported.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"
#include <stdio.h>

struct pair { long known, unknown; };

__attribute__((noinline)) struct pair exchange(struct pair in) { return (struct pair){in.unknown, in.known}; }

int main(int argc, char **argv) {
    struct pair pair;
    pair.known = argc;
    pair = exchange(pair);
    if (pair.unknown == 1) puts("one");
    if (pair.EITHER(known, unknown) == 2) puts("two"); // bug
}
