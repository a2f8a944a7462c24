// test: run
// flags: -funsigned-char
// A function's target comes from its attribute, from a pragma, or from each of its clones in turn.
#include <assert.h>
#include <x86intrin.h>

#define WITH(features) _Pragma(#features)
#define TARGET "avx2"
#pragma clang attribute push(__attribute__((target(TARGET))), apply_to = function)
static inline __m256i doubled(__m256i a) { return _mm256_add_epi32(a, a); }
WITH(clang attribute inner.push)
WITH(clang attribute(__attribute__((section("chosen"))), apply_to = any(variable(is_global))))
int placed = 5;
static int sum(const int *numbers) {
    __m256i all = doubled(_mm256_loadu_si256((const void *)numbers));
    return _mm256_extract_epi32(all, 7) + _mm256_extract_epi32(all, 0);
}
#pragma clang attribute pop
#pragma clang attribute inner.pop
int elsewhere = 6;
extern int __start_chosen[], __stop_chosen[];

typedef int Eight __attribute__((vector_size(32)));
__attribute__((target_clones("default", "popcnt", "avx2", "arch=x86-64-v4"))) int counted(Eight numbers) {
    static int calls;
    numbers += numbers;
    return __builtin_popcount(numbers[7]) + 100 * calls++;
}
__attribute__((target_clones("arch=haswell,default"))) static int factorial(int n) { return n ? n * factorial(n - 1) : 1; }

__attribute__((target("avx"))) static int in_wide_registers(void) {
    __m256 a = _mm256_set1_ps(3), b;
    __asm__("vaddps %1, %1, %0; vextractf128 $1, %0, %x0" : "=x"(b) : "v"(a));
    __asm__("vmovaps %0, %0" : "=x"(b) : "0"(b));
    __asm__ goto("vaddps %0, %0, %0; jmp %l[done]" : "+x"(a) : : : done);
    return 0;
done:
    return b[0] == 6 && b[7] == 0 && a[7] == 6;
}

__attribute__((target("avx512bw,avx512vl"))) static int in_masks(void) {
    __m512i bytes = _mm512_set1_epi8(1);
    __mmask64 low = 0xffffffff, both;
    __asm__("vpaddb %0, %0, %0%{%1%}" : "+v"(bytes) : "Yk"(low) : "k1");
    __asm__("kshiftlq $4, %1, %0" : "=k"(both) : "k"(_mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(2))));
    __asm__("knotq %0, %0" : "=k"(both) : "0"(both));
    return ~both == 0xffffffff0 && _mm_reduce_min_epi8(_mm_set1_epi8(-3)) == -3;
}

static int in_mmx_registers(void) {
    __m64 a = _mm_set1_pi16(3), b = _mm_set1_pi16(4), c;
    __asm__("paddw %2, %1; movq %1, %0; pxor %%mm0, %%mm0" : "=&y"(c), "+y"(a) : "y"(b) : "mm0");
    _mm_empty();
    return c[0] == 0x7000700070007 && a[0] == c[0];
}

static int last_lane(Eight numbers) { return numbers[7]; }
static int aliased(Eight) __attribute__((alias("last_lane")));
__attribute__((target("avx"))) static int through_alias(void) { return aliased((Eight){0, 0, 0, 0, 0, 0, 0, 8}); }

int main(void) {
    int numbers[8] = {1, [7] = 20}, (*volatile address)(Eight) = counted;
    assert(&placed == __start_chosen && __stop_chosen - __start_chosen == 1);
    assert(counted((Eight){1}) == 0 && address((Eight){0, 0, 0, 0, 0, 0, 0, 7}) == 103 && factorial(5) == 120);
    assert(in_mmx_registers() && _castf32_u32(1) == 0x3f800000 && _castu64_f64(_castf64_u64(0.1)) == 0.1);
    assert(!__builtin_cpu_supports("avx2") || (sum(numbers) == 42 && in_wide_registers() && through_alias() == 8));
    assert(!__builtin_cpu_supports("avx512bw") || in_masks());
}
