// A block from alloca is overrun by one byte.
// test: report
// flags: -fsanitize=address
// report: dynamic-stack-buffer-overflow
#include "../planted.h"
#include <alloca.h>

int main(int argc, char **argv) {
    char *block = alloca(9 + argc);
    block[EITHER(10, 9)] = 0; // bug
}
