// A test may poison the tail of a constant input.
// test: report
// flags: -fsanitize=address
// report: use-after-poison
#include "../planted.h"
#include <sanitizer/asan_interface.h>
static const _Alignas(8) char input[64] = "abc";
int main(void) {
    const char *text = input;
    ASAN_POISON_MEMORY_REGION(text + 8, 56);
    return text[EITHER(9, 7)]; // bug
}
