// A constant expression has the value the same operations give at run time.
// test: run
static const long folded[] = {
    (_Bool)256, (_Bool)0.25, !0.75, 0.25 && 0.125, 1.25 == 1.75,
    -3u, ~4294967290u, (signed char)768 ? 10 : 20, (unsigned)(short)-2,
};

int main(void) {
    volatile int i256 = 256, i768 = 768;
    volatile double quarter = 0.25;
    volatile unsigned three = 3, high = 4294967290u;
    volatile short minus_two = -2;
    const long computed[] = {
        (_Bool)i256, (_Bool)quarter, !(quarter * 3), quarter && quarter / 2,
        1 + quarter == 2 - quarter,
        -three, ~high, (signed char)i768 ? 10 : 20, (unsigned)minus_two,
    };
    const long expected[] = {1, 1, 0, 1, 0, 4294967293, 5, 20, 4294967294};
    for (int i = 0; i < 9; i++) {
        if (folded[i] != expected[i]) return 10 + i;
        if (computed[i] != expected[i]) return 30 + i;
    }
    const signed char wrapped = (int)200;
    return wrapped == -56 ? 0 : 1;
}
