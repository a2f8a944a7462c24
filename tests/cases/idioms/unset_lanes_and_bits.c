// Vectors take in more than a string or a point has, and a bit-field leaves the rest of its byte unset.
// test: run
// flags: -fsanitize=thorough -fno-sanitize-recover=all -msse4.2
#include <immintrin.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    char text[16];
    float point[4];
    struct { unsigned is_last : 1; int number; } header;
    int ends[2];
    strcpy(text, "ab c");
    point[0] = argc, point[1] = 2, point[2] = 3, header.is_last = argc, header.number = 2;
    __m128i bytes = _mm_loadu_si128((void *)text), blank = _mm_cvtsi32_si128(' ');
    if (__builtin_ctz(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128()))) != 4) return 1;
    if (_mm_cmpistri(blank, bytes, 0) != 2 || _mm_cmpestri(blank, 1, bytes, 4, 0) != 2) return 2;
    if (_mm_cvtss_f32(_mm_dp_ps(_mm_loadu_ps(point), _mm_loadu_ps(point), 0x71)) != 14) return 3;
    return pipe(ends) || write(ends[1], &header, sizeof header) != sizeof header;
}
