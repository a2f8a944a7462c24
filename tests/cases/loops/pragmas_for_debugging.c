// This level changes no loop, and says so.
// test: diagnostics
// flags: -Og -g
void add(int *a, int n) {
#pragma clang loop vectorize(enable)
    for (int i = 0; i < n; i++) a[i]++; // warning: loop not vectorized
#pragma nounroll
    for (int i = 0; i < n; i++) a[i]++;
}
