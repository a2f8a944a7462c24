// memcpy gets ranges that overlap, through parameters that promise otherwise.
// test: report
// flags: -fsanitize=address
// report: memcpy-param-overlap
#include "../planted.h"
#include <stdlib.h>
#include <string.h>

void copy_header(char *restrict to, const char *restrict from) { memcpy(to, from, 8); } // bug

int main(void) {
    char *packet = calloc(1, 32);
    copy_header(packet, packet + EITHER(2, 8));
    free(packet);
}
