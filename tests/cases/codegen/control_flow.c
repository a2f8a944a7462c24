// Switches of every shape, computed goto, phis that permute, and values that outlive calls under register pressure.
// test: run
#include <assert.h>
#include <limits.h>
#include <setjmp.h>

#define KEEP __attribute__((noinline))
#define CASES(X) \
    X(LONG_MIN, 1) X(-3, 2) X(-2, 3) X(-1, 4) X(1, 5) X(2, 6) X(100, 7) X(103, 7) X(109, 7) X(130, 7) X(160, 7) \
    X(500, 8) X(501, 8) X(502, 8) X(900, 9) X(902, 10) X(903, 11) X(905, 12) X(1L << 40, 13) X(LONG_MAX, 14)
#define AS_CASE(key, value) case key: return touch(value);
#define AS_TEST(key, value) if (sought == (key)) return value;

static volatile int touched;
KEEP static int touch(int value) { return touched = value; }
KEEP static int by_switch(long key) { switch (key) { CASES(AS_CASE) } return 0; }
KEEP static int by_tests(volatile long sought) { CASES(AS_TEST) return 0; }

KEEP static int by_byte(signed char key) {
    switch (key) {
    case -128: return touch(1);
    case 126: case 127: return touch(2);
    case 1: case 9: case 10: case 32: return touch(3);
    }
    switch (key & 3) {
    case 0: return touch(4);
    case 1: return touch(5);
    case 2: return touch(6);
    }
    return 7;
}

KEEP static long interpret(const unsigned char *code) {
    static const void *const handlers[] = {&&add, &&swap, &&call, &&repeat, &&stop};
    long a = 1, b = 2, trips = 3;
    goto *handlers[*code++];
add: a += b; goto *handlers[*code++];
swap: { long old = a; a = b; b = old; } goto *handlers[*code++];
call: b += touch(10); goto *handlers[*code++];
repeat: if (--trips) code -= 4; goto *handlers[*code++];
stop: return a * 1000 + b;
}

#define EACH(X) X(a, b) X(b, c) X(c, d) X(d, e) X(e, f) X(f, g) X(g, h) X(h, i) X(i, j) X(j, k) X(k, l) X(l, m) X(m, n) \
    X(n, o) X(o, p) X(p, q) X(q, r) X(r, first)
#define DECLARE(name, next) T name = ++seed;
#define SHIFT(name, next) name = next;
#define FOLD(name, next) total = total * 2 + name;
#define ROTATE(name, Type) \
    KEEP static Type name(int turns, int seed) { \
        typedef Type T; \
        EACH(DECLARE) \
        for (int turn = 0; turn < turns; turn++) { \
            T first = a; \
            if (turn % 3 == 0) touch(turn); \
            EACH(SHIFT) \
        } \
        T total = 0; \
        EACH(FOLD) \
        return total; \
    }
ROTATE(rotate_longs, long) ROTATE(rotate_doubles, double) ROTATE(rotate_wide, __int128) ROTATE(rotate_extended, long double)

static jmp_buf place;
KEEP static void escape(long a, long b, long c) { longjmp(place, (int)(a + b + c)); }
KEEP static long survives(long seed) {
    long a = touch(1) + seed, b = touch(2) * seed, c = touch(3) - seed;
    if (setjmp(place)) return a + b * c;
    long x = touch(4), y = touch(5), z = touch(6);
    escape(x + touch(0), y + touch(0), z + touch(0));
    return 0;
}

int main(void) {
    for (long key = -10; key < 1000; key++) assert(by_switch(key) == by_tests(key));
    assert(by_switch(LONG_MIN) == 1 && by_switch(LONG_MAX) == 14 && by_switch(1L << 40) == 13 && !by_switch((1L << 32) + 1));
    assert(by_byte(-128) == 1 && by_byte(127) == 2 && by_byte(32) == 3 && by_byte(65) == 5 && by_byte(-2) == 6 && by_byte(3) == 7);
    assert(interpret((const unsigned char[]){0, 1, 2, 3, 4}) == 25048);
    for (int turns = 0; turns < 20; turns++) {
        long expected = 0;
        for (int index = 0; index < 18; index++) expected = expected * 2 + (index + turns) % 18 + 1 + touch(5);
        assert(rotate_longs(turns, 5) == expected && rotate_doubles(turns, 5) == expected);
        assert(rotate_wide(turns, 5) == expected && rotate_extended(turns, 5) == expected);
    }
    assert(survives(touch(10)) == 11 - 20 * 7);
}
