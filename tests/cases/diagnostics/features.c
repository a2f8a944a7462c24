// test: diagnostics
// What needs an extension is refused only in a function that is emitted.
#include <immintrin.h>

static inline __m256i unused(__m256i a) { return _mm256_add_epi8(a, a); }
static inline __m256i also_unused(__m256i a) { return unused(a); }
__m256i *narrow;
__m512i *wide;

void plain(void) {
    *narrow = _mm256_add_epi8(*narrow, *narrow); // error: '_mm256_add_epi8' needs 'avx2', which 'plain' is compiled without
}
__attribute__((target("avx512f"))) void foundation(void) {
    *wide = _mm512_abs_epi32(*wide);
    *wide = _mm512_abs_epi8(*wide); // error: needs 'avx512bw'
    *narrow = _mm256_abs_epi64(*narrow); // error: needs 'avx512vl'
}
__attribute__((target("avx512vl,no-evex512"))) void half(void) {
    *narrow = _mm256_abs_epi64(*narrow);
    *wide = _mm512_abs_epi32(*wide); // error: needs 'evex512'
}
__attribute__((target("avxvnni"))) void either(void) { *narrow = _mm256_dpbusd_epi32(*narrow, *narrow, *narrow); }

__attribute__((target("avx"))) __m256i in_register(__m256i);
void caller(void) {
    in_register(*narrow); // error: passing or returning a vector of 32 bytes here needs 'avx'
}
void operands(unsigned short mask) {
    __asm__("" : "+x"(*narrow)); // error: an operand of 32 bytes in a register needs 'avx'
    __asm__("" : : "k"(mask)); // error: needs 'avx512f'
}
