// Each kind of type and scope, for a debugger to print.
#include <stdarg.h>
#include <stdbool.h>
typedef struct node { const char *name; struct node *next; union { int whole; unsigned char bytes[4]; }; int tail[]; } node;
typedef int vector __attribute__((vector_size(16)));
enum sign { NEGATIVE = -1, POSITIVE = 1 };
static node last = {"last", 0, {0x01020304}};
_Thread_local int per_thread = 11;

static int total(int count, ...) {
    va_list list;
    va_start(list, count);
    int sum = 0;
    for (int index = 0; index < count; index++) sum += va_arg(list, int);
    va_end(list);
    return sum;
}

struct large { long parts[4]; };

static long inspect(struct large large, float ratio, int length) {
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, variable[length];
    int (*function)(int, ...) = total;
    struct { signed low : 3; bool flag : 1; } bits = {-2, true};
    enum sign sign = NEGATIVE;
    long double wide = 2.5L;
    _Complex double complex = 1 + 2.0i;
    __int128 huge = (__int128)1 << 100;
    vector lanes = {1, 2, 3, 4};
    _Atomic int shared = 9;
    int shadowed = 1;
    variable[0] = 7, variable[1] = 8;
    {
        int shadowed = 2;
        shadowed += function(2, grid[1][2], last.whole); // inner
    }
    return large.parts[3] + shadowed + per_thread; // outer
}

int main(void) { return inspect((struct large){{1, 2, 3, 4}}, 0.5f, 2) != 16; }
