// Hints and liberties survive a dump, and change no result.
// test: run
// flags: -ffast-math
#define NOINLINE __attribute__((noinline))
NOINLINE float total(const float *a, int n) {
    float sum = 0;
#pragma clang loop vectorize_width(16) interleave_count(2)
    for (int i = 0; i < n; i++) sum += a[i];
    return sum;
}
NOINLINE void fill(float *a, const float *b, int n) {
#pragma clang loop vectorize(assume_safety)
    for (int i = 0; i < n; i++) a[i] = b[i] + i;
}
NOINLINE int search(const float *a, int n) {
    int i = 0;
#pragma unroll 5
    while (i < n && a[i] < 50) i++;
    return i;
}
int main(void) {
    static float a[100], zeros[100];
    for (int n = 0; n < 100; n++) {
        fill(a, zeros, n);
        if (total(a, n) != n * (n - 1) / 2 || search(a, n) != (n < 50 ? n : 50)) return 1;
    }
}
