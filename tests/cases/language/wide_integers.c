// _BitInt beyond 128 bits, where generated expressions do not take it.
// test: run
// flags: -std=c23 -latomic
#include "check.h"
#include <limits.h>
#include <stdarg.h>

typedef _BitInt(200) wide;
typedef unsigned _BitInt(1000) huge;
static_assert(sizeof(wide) == 32 && alignof(wide) == 8 && sizeof(struct { char a; _BitInt(129) b; }) == 32 && BITINT_MAXWIDTH > 1000);
static_assert(HAS_TYPE(340282366920938463463374607431768211456uwb, unsigned _BitInt(129)) && HAS_TYPE((wide)1 + 1ul, wide));
static_assert(HAS_TYPE(0x80000000000000000000000000000000wb, _BitInt(129)) && HAS_TYPE((wide)1 + (huge)1, huge));
constexpr wide one = 1, high = one << 198;
enum { SMALL = (high >> 196) };

static wide total(int count, ...) {
    va_list list;
    va_start(list);
    wide sum = 0;
    while (count--) sum += va_arg(list, wide);
    return sum;
}

static int kind(wide value) {
    switch (value) {
    case -1: return 1;
    case one << 100: return 2;
    case 0 ... 9: return 3;
    default: return 4;
    }
}

int main(void) {
    huge factorial = 1;
    for (int factor = 2; factor <= 150; factor++) factorial *= factor;
    int digits = 0;
    for (huge rest = factorial; rest; rest /= 10) digits += rest % 10;
    CHECK(digits == 1053 && __builtin_ctzg(factorial) == 146 && (double)factorial == 5.713383956445855e262);

    volatile wide top = high;
    CHECK(total(3, top, -top, one) == 1 && kind(-1) == 1 && kind(top >> 98) == 2 && kind(5) == 3 && kind(top + 5) == 4 && kind(-top) == 4);
    char table[SMALL] = {1, 2, 3, 4}, varying[top >> 196];
    CHECK(table[top >> 197] == 3 && sizeof varying == 4 && 1 << (top >> 197) == 4 && (char *)(wide)table == table);
    CHECK((float)top == __builtin_inff() && (_Float16)(top >> 190) == 256 && (wide)-2.5f16 == -2 && (_Complex double)top == 0x1p198);

    // Just above the middle between two neighbours, and on it.
    CHECK((long double)(top + (top >> 64) + 1) == 0x1p198L + 0x1p135L && (long double)(-top - (top >> 64)) == -0x1p198L);
    CHECK((long double)((unsigned _BitInt(200))top << 1) == 0x1p199L);

    wide product;
    CHECK(__builtin_mul_overflow(top, 2, &product) && product == -top - top && !__builtin_mul_overflow(top, -2, &product));
    CHECK(__builtin_mul_overflow(top, top, &product) && !__builtin_mul_overflow(-top, -top, &factorial) && factorial >> 396 == 1);

    // The bits beyond the width may hold anything.
    union { unsigned _BitInt(130) number; unsigned long words[3]; } open = {.words = {7, 0, ~3ul}};
    CHECK(open.number == 7 && open.number >> 3 == 0 && open.number / 7 == 1 && (huge)open.number == 7 && (double)open.number == 7);
    static const struct fields { char first : 3; wide low : 150; unsigned _BitInt(200) flags : 3; wide last : 200; } fixed = {1, -5, 6, high};
    struct fields fields = {.low = -5, .flags = 14};
    CHECK(fixed.first == 1 && fixed.low == -5 && fixed.flags == 6 && fixed.last == top && fields.flags == 6);
    CHECK((fields.low = top >> 49) == -(top >> 49) && fields.flags++ == 6 && ++fields.flags == 0 && (fields.last -= top) == -top);
    CHECK(fields.low == -(top >> 49) && !fields.first && !fields.flags);
    _Atomic wide shared = top;
    shared += 2;
    CHECK(shared-- == top + 2 && shared == top + 1);
}
