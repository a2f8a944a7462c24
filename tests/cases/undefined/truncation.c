// An implicit conversion loses bits.
// test: report
// flags: -fsanitize=implicit-conversion -fno-sanitize-recover=all
// report: changed the value
#ifdef FIXED
volatile int input = 100;
#else
volatile int input = 300;
#endif

int main(void) {
    signed char result = input; // bug
    (void)result;
    return 0;
}
