// Literal types, promotions, the usual conversions, 128-bit integers and the overflow builtins.
// test: run
#include "check.h"
#include <limits.h>

typedef __int128 wide;
typedef unsigned __int128 unsigned_wide;
enum small { LOW, HIGH };
enum large { HUGE_VALUE = 1L << 40, ONE = 1 };
enum __attribute__((packed)) tiny { NEGATIVE = -1 };

int main(void) {
    CHECK(HAS_TYPE(2147483648, long) && HAS_TYPE(0x80000000, unsigned) && HAS_TYPE(1UL + 1LL, unsigned long long));
    CHECK(HAS_TYPE((char)1 << 1L, int) && HAS_TYPE(1U + 1L, long) && HAS_TYPE(ONE, int) && '\377' == -1);
    CHECK(sizeof(enum large) == 8 && sizeof(enum tiny) == 1 && (enum small)-1 > 0);
    volatile unsigned char byte = 200;
    volatile int negative = -7;
    byte += 100;
    CHECK(byte == 44 && negative / 2 == -3 && negative % 2 == -1 && negative >> 1 == -4 && (unsigned)negative >> 28 == 15);
    _Bool flag = 0.25;
    CHECK(flag && !--flag && --flag == 1);
    volatile wide big = (wide)1 << 100;
    CHECK((big * 3 + 5) / big == 3 && -big >> 99 == -2 && (double)big == 0x1p100 && (wide)0x1p100 == big);

    int narrow;
    unsigned long word;
    unsigned_wide huge;
    wide signed_huge;
    CHECK(__builtin_add_overflow(INT_MAX, byte, &narrow) && narrow == INT_MIN + 43);
    CHECK(__builtin_sub_overflow(1UL, 2, &word) && !__builtin_add_overflow(ULONG_MAX, negative, &word));
    CHECK(!__builtin_add_overflow(~(unsigned_wide)0, negative, &huge) && __builtin_mul_overflow(huge, 2, &huge));
    CHECK(!__builtin_mul_overflow((unsigned_wide)1 << 127, -1, &signed_huge) && signed_huge < 0);
    CHECK(__builtin_sub_overflow((unsigned_wide)1, big, &huge));
    CHECK(__builtin_clz(byte) == 26 && __builtin_ctzl(byte) == 2 && __builtin_popcount(negative) == 30);
    CHECK(__builtin_ffs(byte) == 3 && __builtin_clrsb(negative) == 28 && __builtin_parity(byte) == 1);
    CHECK(__builtin_bswap16(byte) == 0x2c00 && __builtin_rotateright8(byte, 3) == 0x85 && __builtin_bitreverse8(byte) == 0x34);
    CHECK(__builtin_addcl(ULONG_MAX, byte, 1, &word) == 44 && word == 1);
    return 0;
}
