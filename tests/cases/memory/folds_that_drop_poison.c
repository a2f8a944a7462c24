// Arithmetic decides each of these whatever the unset value is. Each is reported, and one report hides no other.
// test: report
// flags: -fsanitize=memory -fsanitize-recover=memory
// report: use-of-uninitialized-value
// under-thorough: -fno-sanitize=pointer-overflow
// environment: MSAN_OPTIONS=halt_on_error=0
#include "../planted.h"
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    void *fresh = EITHER(malloc(8), calloc(1, 8));
    char *start = *(char **)fresh, *end = start + argc;
    unsigned word = *(unsigned *)fresh, one = 1;
    unsigned char byte = *(unsigned char *)fresh;
    if (end - start == 2) puts(""); // bug
    if (__builtin_popcount(word) > 64) puts(""); // bug
    if (__builtin_ctz(word | 256) == 100) puts(""); // bug
    if (one >> word > 1) puts(""); // bug
    if (byte) puts(""); // bug
    if (byte) puts(""); // bug
    free(fresh);
}
