// A pointer is less aligned than the program assumes.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: assumption of 16 byte alignment (with offset of 2 byte)
#include "../planted.h"

int main(int argc, char **argv) {
    _Alignas(16) static char bytes[32];
    char *aligned = __builtin_assume_aligned(bytes + argc + EITHER(0, 1), 16, 2); // bug
}
