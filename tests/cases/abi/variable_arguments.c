// Every class of argument reaches `va_arg`, in registers and after they have run out.
// test: run
#include "../language/check.h"
#include <stdarg.h>

struct mixed { double real; char bytes[3]; };
struct floats { float x, y, z; };
struct large { _Alignas(32) long words[3]; };
struct empty {};

static void take(int rounds, ...) {
    va_list original, list;
    va_start(original, rounds);
    va_copy(list, original);
    while (rounds--) {
        struct mixed mixed = va_arg(list, struct mixed);
        va_arg(list, struct empty);
        CHECK(mixed.real == 1.5 && mixed.bytes[2] == 3 && va_arg(list, __int128) == (__int128)5 << 64);
        CHECK(va_arg(list, struct floats).z == 6 && va_arg(list, long double) == 7);
        CHECK(va_arg(list, struct large).words[2] == 8 && va_arg(list, _Complex float) == 9i && va_arg(list, int) == 10);
    }
    va_end(list);
    va_end(original);
}

#define ROUND (struct mixed){1.5, {1, 2, 3}}, (struct empty){}, (__int128)5 << 64, (struct floats){4, 5, 6}, 7.0L, \
    (struct large){{0, 0, 8}}, 9.0fi, (char)10

int main(void) {
    take(4, ROUND, ROUND, ROUND, ROUND);
    return 0;
}
