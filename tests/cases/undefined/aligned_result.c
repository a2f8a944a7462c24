// A function returns a pointer that is less aligned than its attribute promises.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: assumption of 16 byte alignment (with offset of 2 byte)
#include "../planted.h"

__attribute__((assume_aligned(16, 2))) static char *past_header(char *block) { return block + EITHER(1, 2); }

int main(void) {
    _Alignas(16) static char bytes[32];
    return *past_header(bytes); // bug
}
