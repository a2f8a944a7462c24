// Under _FORTIFY_SOURCE, strcpy writes past a block whose size is known only at run time.
// test: report
// flags: -fsanitize=address -D_FORTIFY_SOURCE=2
// report: heap-buffer-overflow
#include "../planted.h"
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    char *text = malloc(EITHER(1, 10) + argc);
    strcpy(text, argc > 5 ? "a" : "0123456789"); // bug
    free(text);
}
