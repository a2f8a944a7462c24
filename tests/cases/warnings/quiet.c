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

_Noreturn void die(void);
struct handlers { void (*fail)(void) __attribute__((noreturn)); };
enum kind { ONLY, COUNT __attribute__((unused)) };

int through_pointer(struct handlers *handlers) { handlers->fail(); }
int in_argument(void) { odd((die(), 0), 0); }
int in_assertion(int number) { assert(number && 0); }
int assumed(void) { __builtin_assume(0); }
void spare_type(void) { typedef int guard __attribute__((unused)); guard held; }
int endless(int number) { while (number || 1) number++; }
int one_case(void) { switch (sizeof(int)) { case 4: return 1; case 8: return 1 << 40; } }
int spare_enumerator(enum kind kind) { switch (kind) { case ONLY: return 1; } }
int either_grouping(int a, int b) { return a || b && "why"; }

int never_reached(int number) {
    int unset, pair[2] = {0};
    while (0) number <<= 40;
    if (sizeof(int) == 4) return number;
    return pair[5] + number / 0 + unset;
}

_Static_assert(1.0, "any scalar will do");
