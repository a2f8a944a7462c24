// memcpy is given a pointer that does not suit its own type.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: load of misaligned address
#include "../planted.h"
#include <string.h>

int main(int argc, char **argv) {
    _Alignas(int) char bytes[8] = {0};
    int word;
    memcpy(&word, (EITHER(int, char) *)(bytes + argc), sizeof word); // bug
    return word;
}
