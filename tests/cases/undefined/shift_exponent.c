// A shift by the type's width.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: shift exponent 32
#ifdef FIXED
volatile int input = 31;
#else
volatile int input = 32;
#endif

int main(void) {
    unsigned result = 1U << input; // bug
    (void)result;
    return 0;
}
