// A request that cannot be met, or is not understood, draws a warning.
// test: diagnostics
// flags: -O2 -g
void called(int);
void loops(int *a, int n) {
#pragma clang loop vectorize(enable)
    for (int i = 0; i < n; i++) called(i); // warning: loop not vectorized: it makes a call
#pragma clang loop unroll(full)
    for (int i = 0; i < n; i++) called(i); // warning: loop not unrolled
#pragma clang loop distribute(enable) // warning: 'distribute(enable)' is not supported
    for (int i = 0; i < n; i++) a[i]++;
#pragma clang loop vectorize_width(3) // warning: a count of 3 is not supported
    for (int i = 0; i < n; i++) a[i]++;
#pragma unroll // warning: no loop follows
    called(n);
}
void entered_in_the_middle(int *a, int i, int n) {
    if (i & 1) goto middle;
#pragma unroll 4
    for (; i < n; i++) { // warning: loop not unrolled: a jump enters it in the middle
        called(i);
    middle:
        a[i]++;
    }
}
