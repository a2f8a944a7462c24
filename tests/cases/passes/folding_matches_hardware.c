// On edge values, folding floats, conversions and intrinsics gives what the hardware gives. Integer arithmetic is
// the business of the generated expressions.
// test: run
// flags: -w
#include <stdio.h>

static int failures;

// The front end folds no variable, so the first result comes from the optimizer and the second from the hardware.
#define SAME(T, X, Y, expression) { \
        T a = X, b = Y; \
        __auto_type folded = expression; \
        volatile T hidden[] = {X, Y}; \
        a = hidden[0], b = hidden[1]; \
        __auto_type computed = expression; \
        if (folded != computed && (folded == folded || computed == computed)) report(#T " " #X " " #Y " " #expression); \
    }
__attribute__((noinline)) static void report(const char *text) { failures += puts(text); }

#define FLOATS(T, X, Y) \
    SAME(T, X, Y, a + b) SAME(T, X, Y, a - b) SAME(T, X, Y, 1 / (a * b)) SAME(T, X, Y, a / b) SAME(T, X, Y, 1 / -a) \
    SAME(T, X, Y, (a < b) + 2 * (a >= b) + 4 * (a == b) + 8 * !(a > b) + 16 * __builtin_isunordered(a, b)) \
    SAME(T, X, Y, (float)a) SAME(T, X, Y, (double)a) SAME(T, X, Y, (long double)a) SAME(T, X, Y, (__float128)a) \
    SAME(T, X, Y, __builtin_copysign(a, b) + __builtin_fabs(b)) { volatile T x = X, four = 4; if (x == x && x / 4 != x / four) report("/ 4"); }
#define FLOAT_EDGES(T) static void floats_of_##T(void) { \
    FLOATS(T, 0.1, 3) FLOATS(T, -0.0, 0) FLOATS(T, 0x1p-149, 0x1p127) FLOATS(T, 0x1.fffffffffffffp1023, 0x1p-1074) \
    FLOATS(T, __builtin_inf(), -1) FLOATS(T, __builtin_nan(""), 1) \
    SAME(T, -2.9, 0, (int)a) SAME(T, 0x1.8p63, 0, (unsigned long)a) SAME(T, -0x1p100, 0, (__int128)a) SAME(T, 255.9, 0, (unsigned char)a) }
typedef long double extended;
FLOAT_EDGES(float) FLOAT_EDGES(double) FLOAT_EDGES(extended) FLOAT_EDGES(__float128)

#define OVERFLOWS(T, operation) ({ T result; __builtin_##operation##_overflow(a, b, &result); })
#define INTEGERS(T, X, Y) \
    SAME(T, X, Y, OVERFLOWS(T, add) + 2 * OVERFLOWS(T, sub) + 4 * OVERFLOWS(T, mul)) \
    SAME(T, X, Y, (float)a) SAME(T, X, Y, (double)b) SAME(T, X, Y, (long double)a) \
    SAME(T, X, Y, __builtin_clzl(a) + 100 * __builtin_ctz(a) + 10000 * __builtin_popcountl(b)) \
    SAME(T, X, Y, __builtin_bswap64(a) ^ __builtin_bswap16(b) ^ __builtin_bitreverse32(a)) \
    SAME(T, X, Y, __builtin_rotateleft32(a, b) ^ __builtin_rotateright64(a, b) ^ __builtin_rotateleft8(a, b))
#define INTEGER_EDGES(name, T) static void name(void) { \
    INTEGERS(T, 1, 0) INTEGERS(T, -1, -1) INTEGERS(T, 0x7fffffff, 1) INTEGERS(T, 0x7fffffffffffffff, 0x8000000080000000) INTEGERS(T, 127, 33) }
INTEGER_EDGES(bytes, signed char) INTEGER_EDGES(words, unsigned) INTEGER_EDGES(ints, int)
INTEGER_EDGES(longs, long) INTEGER_EDGES(sizes, unsigned long) INTEGER_EDGES(wides, __int128)

typedef short shorts __attribute__((vector_size(16)));
static void lanes_and_pointers(void) {
    SAME(long, -2, 0x7fff, ({ shorts lanes = {1, 2, 3}; lanes[1] = a, lanes[7] = b; lanes[1] * 3L + lanes[7] + lanes[2]; }))
    SAME(long, 4096, -8, (long)((char *)a + b)) SAME(long, 0, 5, ((char *)a == 0) + ((char *)b == 0))
}

// Address arithmetic is regrouped, and small copies and comparisons become loads.
__attribute__((noinline)) static int addresses(char *bytes, long index) {
    int *cells = (int *)bytes;
    short copy;
    __builtin_memset(bytes + 3 + index, 7, 4);
    __builtin_memcpy(&copy, &bytes[index + 2], 2);
    return (bytes + index) - bytes == 1 && cells[index] == 0x07070707 && copy == 0x0700 && bytes + 1 + 2 != bytes + 4 &&
           __builtin_memcmp(bytes + 3, bytes + 7, 2) < 0 && __builtin_memcmp(bytes + 4, bytes + 5, 2) == 0;
}

int main(void) {
    floats_of_float(), floats_of_double(), floats_of_extended(), floats_of___float128();
    bytes(), words(), ints(), longs(), sizes(), wides(), lanes_and_pointers();
    int buffer[4] = {0};
    return failures || !addresses((char *)buffer, 1);
}
