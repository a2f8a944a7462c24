// A convention belongs to the function's type, wherever the attribute is written.
// test: run
// flags: -g
#include "check.h"

#define MS __attribute__((ms_abi))
#define NONE __attribute__((preserve_none))

typedef long MS Twice(long);
struct three { char bytes[3]; };
struct table { MS long (*first)(long); long(MS *second[2])(long); long (*third)(long) MS; };

Twice twice;
long twice(long number) { return 2 * number; }
static long(MS *chooser(void))(long) { return twice; }
static long *MS same(long *pointer) { return pointer; }
Twice *usual(void), MS *unusual(void);
_Static_assert(HAS_TYPE(chooser, Twice *(*)(void)) && HAS_TYPE(same, long *(MS *)(long *)), "");
_Static_assert(!HAS_TYPE(twice, long (*)(long)) && HAS_TYPE(usual, Twice *(__attribute__((sysv_abi)) *)(void)), "");

static double rest(__builtin_ms_va_list list) {
    double sum = __builtin_va_arg(list, double);
    sum += __builtin_va_arg(list, struct three).bytes[2];
    sum += __builtin_va_arg(list, long double);
    return sum + __builtin_va_arg(list, double);
}

MS __attribute__((force_align_arg_pointer)) static double sum(float first, ...) {
    __builtin_ms_va_list list, copy;
    __builtin_ms_va_start(list, first);
    int whole = __builtin_va_arg(list, int);
    __builtin_ms_va_copy(copy, list);
    __builtin_ms_va_end(list);
    return first + whole + rest(copy);
}

MS __attribute__((noinline)) static __int128 spoils(struct three copy, __int128 wide) {
    *(volatile char *)copy.bytes = 9;
    return wide + copy.bytes[0];
}

typedef NONE long Step(const char *code, long a, long b, long c, long d, long e, long f, long g, long h, long i, long j);
static Step *const steps[2];
NONE static long rotate(const char *code, long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
    __attribute__((musttail)) return steps[*code - '0'](code + 1, b, c, d, e, f, g, h, i, j, a);
}
NONE static long stop(const char *code, long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
    return 100 * a + 10 * i + j;
}
static Step *const steps[2] = {stop, rotate};

__attribute__((preserve_most, noinline)) static void slow_path(long *count) { *count += printf("%s", "") + 1; }

MS __attribute__((const, noinline)) long double next(long double number) { return number + 1; }

int main(void) {
    CHECK(next(1) + next(2) == 5);
    volatile struct table table = {twice, {0, twice}, chooser()};
    CHECK(table.first(1) + table.second[1](2) + table.third(3) == 12 && !same(0));
    struct three three = {{1, 2, 3}};
    CHECK(sum(0.5, 1, 2.0, three, 4.0L, 5.0) == 15.5);
    CHECK(spoils(three, (__int128)1 << 64) == ((__int128)1 << 64) + 9 && three.bytes[0] == 1);
    CHECK(rotate("110", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10) == 423);
    long count = 0;
    for (int round = 0; round < 5; round++) slow_path(&count);
    CHECK(count == 5);
}
