// Programs that a pass with one assumption too many would break.
// test: run
#include <stdlib.h>

#define APART __attribute__((noinline))
#define TEN(x) x x x x x x x x x x

// Plain and atomic accesses to one local see each other.
APART int mixed_atomics(int x) {
    int cell = x;
    int seen = __atomic_load_n(&cell, __ATOMIC_RELAXED);
    cell = 1;
    __atomic_store_n(&cell, seen + 1, __ATOMIC_RELAXED);
    return cell;
}

// The pointer is still into the array after a hundred loops have stepped it.
APART int long_walk(int steps) {
    char cells[256], *cursor = cells;
    TEN(TEN({ int left = steps; do cursor++; while (--left); }))
    cells[100] = 1;
    *cursor = 2;
    return cells[100];
}

// A call in last position must not leave a value on the x87 stack.
APART long double third(void) { static volatile long double three = 3; return 1 / three; }
APART void discard(void) { third(); }

// The loop carries a value through memory, and the store may hit it.
APART int carried(int *cell, int *other, int rounds) {
    for (int i = 0; i < rounds; i++) *other += *cell;
    return *cell;
}

// Threading the first test splits a phi whose bits the last test asks about.
static volatile int sink;
APART static void one(void) { sink = 1; }
APART static void two(void) { sink = 2; }
APART static int last(void) { return sink; }
APART int split_phi(int way, int u, int v, int w) {
    int bits, test, chosen;
    if (way == 0) one(), bits = 0, test = 1;
    else if (way == 1) two(), bits = 2, test = u;
    else last(), bits = 6, test = v;
    if (test) one(); else two();
    two(), two();
    if (w) two(), chosen = bits; else chosen = last();
    if (chosen == 0) return one(), 10;
    return two(), 20;
}

// Allocated memory takes the type of its latest store.
APART float retyped(void *block, float *view) {
    *(float *)block = 1.5f;
    float seen = *view;
    *(int *)block = 7;
    return seen;
}

// The load is aligned only where the source runs it.
typedef int ints __attribute__((vector_size(16)));
_Alignas(16) char arena[64];
APART int aligned_only(unsigned offset, int rounds, ints step) {
    ints sum = {0};
    offset &= 31;
    for (int i = 0; i < rounds; i++)
        if (offset % 16 == 0) sum += step + *(ints *)(arena + offset);
    return sum[0];
}

int main(void) {
    int *block = calloc(1, sizeof *block);
    if (split_phi(0, 0, 0, 1) != 10) return 5;
    if (retyped(block, (float *)block) != 1.5f) return 6;
    if (aligned_only(3, 5, (ints){1}) != 0) return 7;
    free(block);
    if (mixed_atomics(5) != 6) return 1;
    if (long_walk(1) != 2) return 2;
    for (int i = 0; i < 20; i++) discard();
    if (third() * 3 != 1) return 3;
    int cell = 1;
    return carried(&cell, &cell, 5) != 32 ? 4 : 0;
}
