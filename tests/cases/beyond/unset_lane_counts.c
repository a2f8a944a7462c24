// An unset lane comes before the first match, and is one of a product.
// test: report
// flags: -fsanitize=address,memory -msse4.1 -fsanitize-recover=memory
// report: use-of-uninitialized-value
#include "../planted.h"
#include <immintrin.h>
#include <stdio.h>

int main(int argc, char **argv) {
    union { char text[16]; float point[4]; __m128i bytes; __m128 floats; } some;
    some.point[0] = 1.1f, some.point[EITHER(2, 1)] = 0;
    if (__builtin_ctz(_mm_movemask_epi8(_mm_cmpeq_epi8(some.bytes, _mm_setzero_si128()))) == argc) puts(""); // bug
    if (_mm_cvtss_f32(_mm_dp_ps(some.floats, some.floats, 0x31)) == argc) puts(""); // bug
}
