// Names, bounds, attributes and tables that few programs have.
// test: run
// flags: -Wno-unknown-attributes
#include "check.h"

[[vendor::directive(declare simd)]] [[unheard_of(any (words) [at] {all} +)]] static int one(void) { return 1; }
__attribute__((availability(macos, introduced = 10.4.1, strict))) static int __cdecl two(void) { return 2; }

static int width(int n, char (*row)[sizeof(short[n])]);
static int width(int n, char (*row)[sizeof(short[n])]) { return sizeof *row; }
static int area(int n, int m, char (*row)[sizeof(char[n][m]) + n]) { return sizeof *row; }

static int jump(int way) {
    static const short offsets[] = {0, &&second - &&first};
    goto *((char *)&&first + offsets[way]);
first:
    return 1;
second:
    return 2;
}

int main(void) {
    int m² = 4, ¼ = 1, \u2460 = 2;
    CHECK(m² + ¼ + ① == 7 && one() + two() == 3);
    int(__stdcall * function)(void) = two;
    CHECK(function() == 2 && width(3, 0) == 6 && area(2, 5, 0) == 12);
    volatile int way = 1;
    CHECK(jump(way) == 2 && jump(!way) == 1);
}
