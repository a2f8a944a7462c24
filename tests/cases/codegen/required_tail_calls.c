// A `musttail` call keeps the stack flat at every level, however its arguments and its result travel.
// test: run
// flags: -fstack-protector-strong
// not-by-clang: LLVM 19 overwrites the return address where such a call passes a struct in memory
#include "../language/check.h"

#define TAIL __attribute__((musttail))
// Each frame that stayed would take at least 16 bytes, of a stack of 8 MiB.
enum { STEPS = 1000000 };

struct pair { long first; double second; };
struct large { long values[40]; };

static long down(long count, long sum) {
    if (!count) return sum;
    TAIL return down(count - 1, sum + 1);
}

static int is_odd(unsigned count);
static int is_even(unsigned count) {
    if (!count) return 1;
    [[clang::musttail]] return is_odd(count - 1);
}
static int is_odd(unsigned count) {
    if (!count) return 0;
    TAIL return (is_even(count - 1));
}

static long rotate(long count, long a, long b, long c, long d, long e, long f, char g, long double h) {
    if (!count) return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + h;
    TAIL return rotate(count - 1, g, a, b, c, d, e, f, h + 1);
}

static struct pair in_registers(struct pair pair) {
    if (pair.first == STEPS) return pair;
    TAIL return in_registers((struct pair){pair.first + 1, pair.second + 2});
}

static struct large in_memory(long count, struct large left, struct large right) {
    if (!count) return left;
    right.values[39]++;
    TAIL return in_memory(count - 1, right, left);
}

static long double on_x87(long count, long double sum) {
    if (!count) return sum;
    TAIL return on_x87(count - 1, sum + 1);
}

__attribute__((noinline)) static void fill(char *bytes) { bytes[0] = 1; }

static long total;
typedef void Handler(long count, void *table);
static void dispatch(long count, void *table) {
    char scratch[32];
    fill(scratch);
    total += scratch[0];
    TAIL return ((Handler **)table)[count == 1](count - 1, table);
}
static void finish(long count, void *table) {}

// Every path through these two ends the program, which must not turn their jumps into calls.
static void pong(long count);
static void ping(long count) {
    if (!count) exit(0);
    TAIL return pong(count - 1);
}
static void pong(long count) { TAIL return ping(count); }

static long with_array(long count) {
    volatile long cells[count % 7 + 1];
    if (!(cells[0] = count)) return 5;
    TAIL return with_array(cells[0] - 1);
}

int main(void) {
    CHECK(with_array(STEPS) == 5);
    CHECK(down(STEPS, 0) == STEPS && is_even(STEPS) && on_x87(STEPS, 0) == STEPS);
    CHECK(rotate(7 * STEPS / 4 + 1, 1, 2, 3, 4, 5, 6, 7, 0) == 119 + 7 * STEPS / 4 + 1);
    CHECK(in_registers((struct pair){0, 0}).second == 2 * STEPS);
    CHECK(in_memory(STEPS / 10, (struct large){{1}}, (struct large){{2}}).values[39] == STEPS / 20);
    dispatch(STEPS, (Handler *[]){dispatch, finish});
    CHECK(total == STEPS);
    ping(STEPS);
    return 1;
}
