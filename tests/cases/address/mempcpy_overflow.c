// The runtime has no interceptor for `mempcpy`.
// test: report
// flags: -fsanitize=address -D_GNU_SOURCE
// report: stack-buffer-overflow
#include "../planted.h"
#include <string.h>

int main(int argc, char **argv) {
    char source[32] = "", target[16];
    char *end = mempcpy(mempcpy(target, source, 8), source, EITHER(8, 7) + argc); // bug
    return end != target + 16;
}
