// A float is too large for its integer.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: outside the range
#ifdef FIXED
volatile int input = 255;
#else
volatile int input = 256;
#endif

int main(void) {
    unsigned char result = input + 0.5; // bug
    (void)result;
    return 0;
}
