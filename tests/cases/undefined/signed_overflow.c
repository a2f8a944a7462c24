// A signed sum leaves its range.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: signed integer overflow
#ifdef FIXED
volatile int input = 0;
#else
volatile int input = 1;
#endif

int main(void) {
    int result = 2147483647 + input; // bug
    (void)result;
    return 0;
}
