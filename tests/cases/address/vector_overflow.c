// A vector store is checked, even one that bypasses the cache.
// test: report
// flags: -fsanitize=address
// report: heap-buffer-overflow
#include "../planted.h"
#include <emmintrin.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    __m128i *rows = malloc(EITHER(24, 32));
    _mm_stream_si128(rows + argc, _mm_set1_epi8(argc)); // bug
    free(rows);
}
