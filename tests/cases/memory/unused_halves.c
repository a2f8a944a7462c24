// An intrinsic's result is unset only by the bits that it reads.
// test: run
// flags: -fsanitize=memory -msse4.2 -mpclmul
#include <assert.h>
#include <immintrin.h>
#include <sanitizer/msan_interface.h>

#define FIRST_UNSET(expression) ({ volatile __typeof__(expression) result = expression; __msan_test_shadow(&result, sizeof result); })

static __m128i unset_at(int byte) {
    __m128i vector = _mm_set1_epi8(1);
    __msan_poison((char *)&vector + byte, 1);
    return vector;
}

__attribute__((target("avx512bw,avx512vl"))) static void tests(void) {
    assert(FIRST_UNSET(_mm_test_epi8_mask(unset_at(9), _mm_set_epi64x(0, -1))) == -1);
    assert(FIRST_UNSET(_mm_testn_epi8_mask(unset_at(9), _mm_set_epi64x(-1, 0))) == 1);
    assert(FIRST_UNSET(_mm_test_epi16_mask(unset_at(9), _mm_set1_epi8(1))) == -1);
    assert(FIRST_UNSET(_mm_test_epi16_mask(_mm_set1_epi8(2), unset_at(9))) == 0);
}

int main(void) {
    __m128i set = _mm_set1_epi8(3);
    assert(FIRST_UNSET(_mm_mul_epu32(unset_at(4), unset_at(15))) == -1);
    assert(FIRST_UNSET(_mm_mul_epi32(set, unset_at(11))) == 8);
    assert(FIRST_UNSET(_mm_clmulepi64_si128(unset_at(8), unset_at(7), 0x10)) == -1);
    assert(FIRST_UNSET(_mm_clmulepi64_si128(unset_at(8), set, 0x01)) == 0);
    assert(FIRST_UNSET(_mm_clmulepi64_si128(set, unset_at(7), 0x01)) == 0);
    assert(FIRST_UNSET(_mm_sll_epi32(set, unset_at(8))) == -1);
    assert(FIRST_UNSET(_mm_sra_epi16(set, unset_at(7))) == 0);
    if (__builtin_cpu_supports("avx512bw")) tests();
}
