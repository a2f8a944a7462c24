// An allocator returns a pointer that is less aligned than it was asked for.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: assumption of 8 byte alignment
#include "../planted.h"

_Alignas(16) static char pool[32];
__attribute__((alloc_align(2))) static char *take(long size, int alignment) { return pool + EITHER(size, alignment); }

int main(int argc, char **argv) {
    return *take(4, 8 * argc); // bug
}
