// Prints a digest of every scalar and vector operation over edge values, to be compared with another compiler's.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef __int128 i128;
typedef unsigned __int128 u128;

static uint64_t digest;
static volatile u128 integers[28];
static volatile long double reals[] = {0.0, -0.0, 1, -1, 0.5, 2.75, -100.25, 127, 3e9, 1e19, __builtin_inf(), __builtin_nan("")};
#define COUNT(array) (sizeof array / sizeof *array)

__attribute__((noinline)) static void mix(u128 value) {
    digest = (digest ^ (uint64_t)value) * 0x9e3779b97f4a7c15 + (uint64_t)(value >> 64) + (digest >> 29);
}

__attribute__((noinline)) static void mix_bytes(const void *bytes, size_t size) {
    u128 value = 0;
    memcpy(&value, bytes, size);
    mix(value);
}

static void report(const char *name) { printf("%s %016lx\n", name, digest), digest = 0; }

#define BY(T, constant) \
    if ((T)(constant) != 0 && (T)(constant) != (T)-1) mix(a / (T)(constant)), mix(a % (T)(constant)); \
    mix((T)((u128)a * (T)(constant))), mix(a & (T)(constant)), mix(a < (T)(constant)), mix(a == (T)(constant)); \
    mix((a & (T)(constant)) ? 3 : 4);

#define INTEGER(name, T, U) \
    static void name(void) { \
        enum { BITS = 8 * sizeof(T) }; \
        for (size_t i = 0; i < COUNT(integers); i++) { \
            T a = integers[i], result; \
            BY(T, 2) BY(T, 3) BY(T, 7) BY(T, 10) BY(T, 64) BY(T, 128) BY(T, 255) BY(T, 641) BY(T, -2) BY(T, -7) \
            BY(T, -128) BY(T, 0xff00) BY(T, 0x7fffffff) BY(T, 0x80000000) BY(T, 0xffffffff) BY(T, 1ul << 40) \
            BY(T, 1000000007000000009) BY(T, 1ul << 63) BY(T, (1ul << 63) + 5) \
            mix(a >> 1), mix(a >> (BITS - 1)), mix(a >> (BITS / 2)), mix((T)((U)a << (BITS / 2 + 1))), mix((T)~a); \
            float f = a; double d = a; long double l = a; __float128 q = a; \
            mix_bytes(&f, 4), mix_bytes(&d, 8), mix_bytes(&l, 10), mix_bytes(&q, 16); \
            for (size_t j = 0; j < COUNT(integers); j++) { \
                T b = integers[j]; \
                unsigned count = (unsigned)b % BITS; \
                mix((T)((U)a + (U)b)), mix((T)((U)a - (U)b)), mix((T)((u128)a * (u128)b)), mix(a ^ b), mix(a | b); \
                if (b != 0 && b != (T)-1) mix(a / b), mix(a % b); \
                mix(a >> count), mix((T)((U)a << count)), mix((U)a >> count & 1 ? 5 : 6); \
                mix((U)((U)a << count | (U)a >> (-count % BITS))); \
                mix(a < b), mix(a <= b), mix(a == b), mix(a > b ? a : b), mix(a & b ? a : 9); \
                mix(__builtin_add_overflow(a, b, &result)), mix(result); \
                mix(__builtin_sub_overflow(a, b, &result)), mix(result); \
                mix(__builtin_mul_overflow(a, b, &result)), mix(result); \
            } \
        } \
        report(#name); \
    }
INTEGER(signed8, int8_t, uint8_t) INTEGER(unsigned8, uint8_t, uint8_t)
INTEGER(signed16, int16_t, uint16_t) INTEGER(unsigned16, uint16_t, uint16_t)
INTEGER(signed32, int32_t, uint32_t) INTEGER(unsigned32, uint32_t, uint32_t)
INTEGER(signed64, int64_t, uint64_t) INTEGER(unsigned64, uint64_t, uint64_t)
INTEGER(signed128, i128, u128) INTEGER(unsigned128, u128, u128)

#define REAL(name, T, size) \
    static void mix_##name(T value) { value == value ? mix_bytes(&value, size) : mix(1); } \
    static void name(void) { \
        for (size_t i = 0; i < COUNT(reals); i++) { \
            T a = reals[i], sum = 0; \
            if (a >= 0 && a < 1.8e19) mix((uint64_t)a), mix((u128)a); \
            if (a >= 0 && a < 4e9) mix((uint32_t)a); \
            if (a > -128 && a < 128) mix((int8_t)a), mix((int64_t)a), mix((i128)a); \
            mix_##name(-a), mix_##name((float)a), mix_##name((double)a), mix(!a); \
            for (size_t j = 0; j < COUNT(reals); j++) { \
                T b = reals[j]; \
                mix_##name(a + b), mix_##name(a - b), mix_##name(a * b), mix_##name(a / b); \
                mix(a < b), mix(a <= b), mix(a > b), mix(!(a >= b)), mix(a == b), mix(a != b); \
                mix(__builtin_islessgreater(a, b)), mix(__builtin_isunordered(a, b)), mix(a == b ? i : j); \
                mix_##name(a < b ? a : b), mix_##name(a > b ? a : b), mix_##name(a != b ? a : 3); \
                if (j < 8) mix_##name(sum = j & 1 ? sum + b : b - sum); \
            } \
        } \
        report(#name); \
    }
REAL(single, float, 4) REAL(double_, double, 8) REAL(extended, long double, 10) REAL(quadruple, __float128, 16)

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (W){__VA_ARGS__})
#endif
#define S(...) mix((u128)SHUFFLE(a, b, __VA_ARGS__));
#define SHUFFLES_2 S(1, 0) S(0, 2) S(3, 1) S(2, 1) S(1, 2)
#define SHUFFLES_4 S(3, 2, 1, 0) S(0, 4, 1, 5) S(6, 2, 7, 3) S(1, 0, 7, 4) S(4, 1, 2, 3) S(0, 5, 6, 3) S(2, 2, 2, 2)
#define SHUFFLES_8 S(7, 6, 5, 4, 3, 2, 1, 0) S(0, 8, 1, 9, 2, 10, 3, 11) S(3, 4, 5, 6, 7, 8, 9, 10) S(0, 7, 1, 6, 9, 9, 15, 2)
#define SHUFFLES_16 \
    S(9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9) S(8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31) \
    S(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0) S(1, 30, 2, 3, 17, 5, 5, 20, 0, 31, 8, 9, 10, 16, 7, 22)

#define VECTOR(name, T, U, lanes) \
    static void name(void) { \
        typedef T V __attribute__((vector_size(16))); \
        typedef U W __attribute__((vector_size(16))); \
        for (size_t i = 0; i < COUNT(integers); i++) \
            for (size_t j = 0; j < COUNT(integers); j += 3) { \
                V a = (V)integers[i], b = (V)integers[j]; \
                mix((u128)((W)a + (W)b)), mix((u128)((W)a - (W)b)), mix((u128)((W)a * (W)b)), mix((u128)(a & ~b)); \
                mix((u128)(a / ((b & 63) | 1))), mix((u128)(a >> 3)), mix((u128)((W)a << 5)), mix((u128)(a >> (b & 7))); \
                mix((u128)(a < b)), mix((u128)(a >= b)), mix((u128)(a == b)), mix((u128)(a != b)); \
                SHUFFLES_##lanes \
                mix(a[0]), mix(a[lanes - 1]), a[1] = b[0], a[lanes - 2] = 77, mix((u128)a); \
            } \
        report(#name); \
    }
VECTOR(bytes, int8_t, uint8_t, 16) VECTOR(unsigned_bytes, uint8_t, uint8_t, 16)
VECTOR(words, int16_t, uint16_t, 8) VECTOR(unsigned_words, uint16_t, uint16_t, 8)
VECTOR(longs, int32_t, uint32_t, 4) VECTOR(unsigned_longs, uint32_t, uint32_t, 4)
VECTOR(quads, int64_t, uint64_t, 2) VECTOR(unsigned_quads, uint64_t, uint64_t, 2)

static void float_vectors(void) {
    typedef float F __attribute__((vector_size(16)));
    typedef double D __attribute__((vector_size(16)));
    for (size_t i = 0; i + 3 < COUNT(reals); i++) {
        F a = {reals[i], reals[i + 1], reals[i + 2], reals[i + 3]}, b = {1, 0.5, -2, 127};
        D c = {reals[i], reals[i + 3]}, d = {-1, 127};
        mix((u128)(a < b)), mix((u128)(a >= b)), mix((u128)(a != b)), mix((u128)(c > d)), mix((u128)(c == d));
        for (int lane = 0; lane < 4; lane++) mix_single((a * b - a / b)[lane]), mix_double_((-c + d)[lane & 1]);
    }
    report("float_vectors");
}

static void bits(void) {
    for (size_t i = 0; i < COUNT(integers); i++) {
        uint64_t wide = integers[i];
        uint32_t narrow = wide;
        mix(__builtin_popcountl(wide)), mix(__builtin_popcount(narrow)), mix(__builtin_parityl(wide));
        mix(__builtin_bswap16(narrow)), mix(__builtin_bswap32(narrow)), mix(__builtin_bswap64(wide));
        if (narrow) mix(__builtin_clz(narrow)), mix(__builtin_ctz(narrow)), mix(__builtin_clzl(wide));
    }
    report("bits");
}

int main(void) {
    size_t count = 0;
    for (int width = 8; width <= 128; width *= 2) {
        u128 top = (u128)1 << (width - 1);
        integers[count++] = top, integers[count++] = top - 1, integers[count++] = top + 1025;
    }
    for (int small = -3; small <= 3; small++) integers[count++] = small;
    for (u128 state = 1; count < COUNT(integers);) integers[count++] = state = state * 0xda942042e4dd58b5 * 0x2545f4914f6cdd1d + 1;
    signed8(), unsigned8(), signed16(), unsigned16(), signed32(), unsigned32(), signed64(), unsigned64();
    signed128(), unsigned128(), single(), double_(), extended(), quadruple(), bits();
    bytes(), unsigned_bytes(), words(), unsigned_words(), longs(), unsigned_longs(), quads(), unsigned_quads();
    float_vectors();
}
