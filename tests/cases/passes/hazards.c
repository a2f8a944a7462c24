// Programs that a pass with one assumption too many would break.
// test: run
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

int main(void) {
    if (mixed_atomics(5) != 6) return 1;
    if (long_walk(1) != 2) return 2;
    for (int i = 0; i < 20; i++) discard();
    if (third() * 3 != 1) return 3;
    int cell = 1;
    return carried(&cell, &cell, 5) != 32 ? 4 : 0;
}
