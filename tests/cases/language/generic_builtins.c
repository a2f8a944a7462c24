// The builtins that take any of several types, and the rarer ones.
// test: run
// flags: -lm
#include "check.h"

#define VECTOR(type, size) typedef type type##s##size __attribute__((vector_size(size)))
typedef signed char byte;
typedef unsigned short half;
VECTOR(int, 16); VECTOR(byte, 16); VECTOR(half, 8); VECTOR(float, 16); VECTOR(double, 32); VECTOR(long, 16);
#define EACH(name, ...) __builtin_elementwise_##name(__VA_ARGS__)

static void lanes(void) {
    volatile ints16 a = {1, -7, __INT_MAX__, -__INT_MAX__ - 1}, b = {2, -9, 5, -1};
    CHECK(EACH(max, a, b)[1] == -7 && EACH(min, a, b)[2] == 5 && EACH(abs, a)[1] == 7 && EACH(abs, a)[3] == a[3]);
    CHECK(EACH(add_sat, a, b)[0] == 3 && EACH(add_sat, a, b)[2] == a[2] && EACH(add_sat, a, b)[3] == a[3]);
    CHECK(EACH(sub_sat, b, a)[3] == a[2] && EACH(sub_sat, a, -b)[2] == a[2] && EACH(bitreverse, a)[3] == 1);
    volatile halfs8 h = {65535, 1, 40000};
    CHECK(EACH(add_sat, h, h)[2] == 65535 && EACH(sub_sat, h, h + 1)[1] == 0 && EACH(max, h, ~h)[2] == 40000);
    volatile bytes16 c = {100, -100, 3};
    volatile longs16 l = {-1, 1l << 40};
    CHECK(EACH(add_sat, c, c)[1] == -128 && EACH(max, l, -l)[0] == 1 && EACH(abs, -l)[1] == l[1]);
    CHECK(__builtin_reduce_add(c) == 3 && __builtin_reduce_min(c) == -100 && __builtin_reduce_max(h) == 65535);
    CHECK(__builtin_reduce_mul(b) == 90 && __builtin_reduce_and(b) == 0 && __builtin_reduce_or(l) == -1);
    CHECK(__builtin_reduce_xor(h) == (65535 ^ 1 ^ 40000) && HAS_TYPE(__builtin_reduce_add(h), half));

    volatile floats16 f = {-2.5, 4, __builtin_nanf(""), 0.5}, g = {1, 9, 3, -1};
    CHECK(EACH(max, f, g)[2] == 3 && EACH(min, g, f)[2] == 3 && EACH(min, f, g)[0] == -2.5 && __builtin_reduce_max(f) == 4);
    CHECK(EACH(abs, f)[0] == 2.5 && EACH(copysign, f, g)[3] == -0.5 && EACH(sqrt, g)[1] == 3 && EACH(fma, f, g, g)[1] == 45);
    CHECK(EACH(floor, f)[0] == -3 && EACH(roundeven, f)[0] == -2 && EACH(round, f)[0] == -3 && EACH(pow, f, g)[3] == 2);
    volatile doubles32 d = {8, 0, 1.5, 16};
    CHECK(EACH(log2, d)[0] == 3 && EACH(cos, d)[1] == 1 && EACH(trunc, d)[2] == 1 && EACH(sqrt, d)[3] == 4);
    CHECK(EACH(max, a[0], 5) == 5 && EACH(ceil, 1.5L) == 2 && EACH(bitreverse, (unsigned _BitInt(5))a[0]) == 16);
    CHECK(__builtin_vectorelements(doubles32) == 4 && __builtin_vectorelements(c) == 16);
}

#define CLASSES(type, smallest, signaling) do { \
    volatile type values[] = {signaling, __builtin_nan(""), -__builtin_inf(), -1, -smallest / 2, -0.0, 0, smallest / 2, smallest, __builtin_inf()}; \
    for (int index = 0; index < 10; index++) { \
        type value = values[index]; \
        CHECK(__builtin_isfpclass(value, 0x155) == (index % 2 == 0) && __builtin_isfpclass(value, 0x3e0) == (index > 4)); \
        CHECK(__builtin_issignaling(value) == (index == 0) && __builtin_iszero(value) == (index == 5 || index == 6)); \
        CHECK(__builtin_issubnormal(value) == (index == 4 || index == 7)); \
    } \
} while (0)

__attribute__((noinline)) static int follows_return_address(void) {
    return ((void **)__builtin_dwarf_cfa())[-1] == __builtin_return_address(0);
}

int main(void) {
    lanes();
    CLASSES(float, __FLT_MIN__, __builtin_nansf(""));
    CLASSES(double, __DBL_MIN__, __builtin_nans(""));
    CLASSES(long double, __LDBL_MIN__, __builtin_nansl(""));
    _Static_assert(__builtin_isfpclass(-0.0, 0x20) && !__builtin_issubnormal(1.0), "");

    volatile int three = 3;
    CHECK(__builtin_powi(2, three) == 8 && __builtin_powif(2, -three) == 0.125 && __builtin_powil(3, three) == 27);
    CHECK(__builtin_sqrtf128(three * three) == 3 && __builtin_ldexpf128(1, three) == 8 && __builtin_nexttowardf(1, three) > 1);
    volatile unsigned _BitInt(11) odd = 12;
    CHECK(__builtin_clzg(odd) == 7 && __builtin_ctzg(odd) == 2 && __builtin_popcountg(odd) == 2 && __builtin_clzg(odd ^ odd, 11) == 11);
    __WCHAR_TYPE__ text[4];
    CHECK(__builtin_wcslen(__builtin_wmemcpy(text, L"abc", 4)) == 3 && __builtin_wmemchr(text, 'c', 3) == text + 2);

    CHECK(__builtin_addressof(text) == &text && __builtin_function_start(main) == main && __builtin_launder(&three) == &three);
    CHECK((long)__builtin_alloca_with_align(three, 8 * 256) % 256 == 0 && follows_return_address());
    volatile float tiny = 1e-20;
    volatile long double long_tiny = 1e-30;
    for (int mode = 3; mode > 0; mode--) {
        __builtin_set_flt_rounds(mode);
        volatile int went_up = (1 + tiny > 1) + (1 + long_tiny > 1), went_down = (1 - tiny < 1) + (1 - long_tiny < 1);
        CHECK(__builtin_flt_rounds() == mode && went_up == 2 * (mode == 2) && went_down == 2 * (mode == 3));
    }
    int shared = -1;
    CHECK(__scoped_atomic_fetch_add(&shared, 2, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM) == -1);
    unsigned highest = 1;
    CHECK(__sync_fetch_and_umax(&highest, -2) == 1 && highest == -2 && __scoped_atomic_load_n(&shared, 0, 0) == 1);
}
