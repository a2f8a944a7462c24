// Code that is odd on purpose, or that never runs, draws nothing.
// test: diagnostics
// flags: -Wall -Wextra -Werror
#include <assert.h>
#define ROUNDED(size) (size)
static const unsigned masks[] = {1, 2};

int odd(int number, long word) {
    int later, ignored;
    (void)ignored;
    for (int round = 0; round < 2; round++) {
        if (round) number += later;
        later = round;
    }
    number = ROUNDED(number);
    if (sizeof number > 4) number <<= 40;
    word += sizeof(int) == 8 ? 1 << 40 : 0;
    if (number != masks[0]) return word;
    assert(0);
}
