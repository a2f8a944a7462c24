// A cleanup function reads a local that was declared later, and so has ended already.
// test: report
// flags: -fsanitize=address
// report: stack-use-after-scope
#include "../planted.h"
#include <stdio.h>

static void finish(int **watched) { printf("%d\n", **watched); } // bug

int main(void) {
    int earlier = 1, *watched __attribute__((cleanup(finish))) = 0, later = 1;
    watched = EITHER(&later, &earlier);
}
