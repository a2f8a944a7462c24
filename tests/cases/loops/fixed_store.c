// A store to one address changes what a later round loads, even if only the last round's load is used.
// test: run
#define NOINLINE __attribute__((noinline))
NOINLINE int hand_on(int *last, int *a, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) *last = a[i], sum += i * i;
    return sum;
}
NOINLINE int read_last(int *a, int n) {
    int last = 0;
    for (int i = 0; i < n; i++) last = a[i], a[32] += i;
    return last;
}
// The other loads see each store to the place, though its own loads are gone.
NOINLINE void raise_cell(int *cell, int *a, int n) {
    for (int i = 0; i < n; i++)
        if (*cell < a[i] + a[n - 1 - i]) *cell = a[i] + a[n - 1 - i];
}
volatile int count = 33;
int main(void) {
    int a[33], b[33] = {0};
    for (int i = 0; i < 33; i++) a[i] = i;
    hand_on(&a[32], a, count);
    if (a[32] != 31 || read_last(b, count) != 496) return 1;
    raise_cell(&a[1], a, count);
    return a[1] != 93;
}
