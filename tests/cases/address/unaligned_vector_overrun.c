// The report names the kind of bug, though the access starts two granules before the fault.
// test: report
// flags: -fsanitize=address
// report: heap-buffer-overflow
#include "../planted.h"
#include <emmintrin.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    char *bytes = calloc(23 + argc, 1);
    volatile __m128i loaded = _mm_loadu_si128((void *)(bytes + EITHER(9, 8))); // bug
    free(bytes);
}
