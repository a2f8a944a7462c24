// A copy into a local that is never read.
// test: report
// flags: -fsanitize=address
// report: stack-buffer-overflow
#include "../planted.h"
#include <string.h>

int main(int argc, char **argv) {
    char source[32] = "", target[16];
    memcpy(target, source, EITHER(16, 15) + argc); // bug
}
