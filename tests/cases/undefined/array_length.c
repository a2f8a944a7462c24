// A variable array has no elements.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: non-positive value 0
#ifdef FIXED
volatile int input = 1;
#else
volatile int input = 0;
#endif

int main(void) {
    char result[input]; // bug
    (void)result;
    return 0;
}
