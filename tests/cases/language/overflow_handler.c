// -ftrapv's handler hears of each signed overflow, and gives the result.
// test: run
// flags: -ftrapv -ftrapv-handler=overflowed
#include "check.h"

static long seen[4], count;
long overflowed(long left, long right, char operation, char bits) {
    seen[0] = left, seen[1] = right, seen[2] = operation, seen[3] = bits, count++;
    return 42;
}
#define SAW(left, right, operation, bits) (seen[0] == left && seen[1] == right && seen[2] == operation && seen[3] == bits)

int main(void) {
    volatile int most = __INT_MAX__, least = -most - 1;
    volatile long wide = __LONG_MAX__;
    volatile _BitInt(7) narrow = 63;
    volatile short small = 32767;
    CHECK(most - 1 + 1 == most && most + 1u == 1u << 31 && ++small < 0 && count == 0);
    CHECK(most + 1 == 42 && SAW(most, 1, 3, 32));
    CHECK(-least == 42 && SAW(0, least, 5, 32));
    CHECK(wide * 2 == 42 && SAW(wide, 2, 7, 64));
    CHECK(narrow + narrow == 42 && SAW(63, 63, 3, 7));
    _Atomic int shared = most;
    CHECK(++shared == 42 && __builtin_abs(least) == 42 && count == 6);
}
