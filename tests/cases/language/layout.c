// Packing, alignment and bit-fields lay records out as the psABI says, and stores leave their neighbours alone.
// test: run
#include "check.h"
#include <stddef.h>

struct straddling { char first; int wide : 20; int more : 20; char last; };
struct __attribute__((packed)) packed { char first : 3; long wide : 63; unsigned __int128 huge : 127; char last; };
struct separated { char first : 1; int : 0; char second : 1; };
#pragma pack(push, 2)
struct limited { char first; long second; };
#pragma pack(pop)
struct raised { char first; _Alignas(32) char second; };
typedef int loose __attribute__((aligned(1)));
typedef int half __attribute__((mode(HI)));

int main(void) {
    CHECK(sizeof(struct straddling) == 8 && sizeof(struct packed) == 26 && sizeof(struct separated) == 5);
    CHECK(offsetof(struct limited, second) == 2 && sizeof(struct raised) == 64 && _Alignof(loose) == 1 && sizeof(half) == 2);
    volatile struct packed packed = {.first = -1, .last = 7};
    packed.wide = -(1L << 62);
    packed.huge = -1;
    packed.huge -= 5;
    CHECK(packed.first == -1 && packed.wide == -(1L << 62) && packed.last == 7);
    CHECK(packed.huge == ((unsigned __int128)1 << 127) - 6);
    struct straddling straddling = {1, -2, 3, 4};
    straddling.more <<= 18;
    CHECK(straddling.first == 1 && straddling.wide == -2 && straddling.more == -(1 << 18) && straddling.last == 4);
    struct raised raised;
    CHECK((size_t)&raised % 32 == 0);
    return 0;
}

typedef int spaced_int __attribute__((aligned(16)));
_Static_assert(sizeof(struct { char first; __typeof__((spaced_int){0} + 0) sum; }) == 8, "a sum is a plain int");
