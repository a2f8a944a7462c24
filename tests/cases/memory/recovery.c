// With recovery, each use is reported and the program goes on.
// test: report
// flags: -fsanitize=memory -fsanitize-recover=memory
// report: use-of-uninitialized-value
// report: finished
#include "../planted.h"
#include <stdio.h>

int main(int argc, char **argv) {
    int first EITHER(, = 0), second EITHER(, = 0);
    if (first == 12345) puts("first");   // bug
    if (second == 12345) puts("second"); // bug
    EITHER(fputs("finished\n", stderr), );
}
