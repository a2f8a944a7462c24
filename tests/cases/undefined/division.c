// A division by zero.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: division by zero
#ifdef FIXED
volatile int input = 1;
#else
volatile int input = 0;
#endif

int main(void) {
    int result = 7 / input; // bug
    (void)result;
    return 0;
}
