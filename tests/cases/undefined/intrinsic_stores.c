// An intrinsic stores through a pointer that is misaligned.
// test: report
// flags: -fsanitize=undefined
// report: store to misaligned address
#include "../planted.h"
#include <x86intrin.h>
_Alignas(16) char bytes[32];

int main(int argc, char **argv) {
    _mm_stream_si32((int *)(bytes + 4), 1);
    __rdtscp((unsigned *)(bytes + EITHER(argc, 4 * argc))); // bug
}
