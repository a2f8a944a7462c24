// Uninitialized lanes follow their data through intrinsics, and no further.
// test: report
// flags: -fsanitize=memory -msse4.2
// report: use-of-uninitialized-value
#include "../planted.h"
#include <immintrin.h>
#include <stdio.h>

int main(int argc, char **argv) {
    unsigned char bytes[16];
    for (int i = 0; i < 8; i++) bytes[i] = argc + i;
    __m128i half = _mm_loadu_si128((__m128i *)bytes), zero = _mm_setzero_si128();
    __m128i low = _mm_unpacklo_epi8(half, zero), high = _mm_unpackhi_epi8(half, zero);
    __m128i packed = _mm_packus_epi16(_mm_adds_epi16(low, low), _mm_srli_epi16(high, 1));
    __m128i reversed = _mm_shuffle_epi8(packed, _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    if (_mm_movemask_epi8(reversed) & EITHER(0x0080, 0xff00)) puts("large"); // bug
}
