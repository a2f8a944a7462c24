// A fill just before the block is freed.
// test: report
// flags: -fsanitize=address
// report: heap-buffer-overflow
#include "../planted.h"
#include <stdlib.h>
#include <string.h>

int main(void) {
    char *secret = malloc(24);
    memset(secret, 0, EITHER(32, 24)); // bug
    free(secret);
}
