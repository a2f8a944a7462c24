// An index is one past the end.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: index 2 out of bounds
#ifdef FIXED
volatile int input = 1;
#else
volatile int input = 2;
#endif

int main(void) {
    int pair[2] = {0}, result = pair[input]; // bug
    (void)result;
    return 0;
}
