// The C library's inline putc_unlocked reads state that the runtime never saw written.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"
#include <stdio.h>
int main(void) {
    FILE *file = tmpfile();
    int last EITHER(, = 'a');
    for (int i = 0; i < 9000; i++) putc_unlocked('a', file);
    putc_unlocked(last, file); // bug
}
