// A shift moves a bit into the sign.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: left shift of 2 by 30 places
#ifdef FIXED
volatile int input = 1;
#else
volatile int input = 2;
#endif

int main(void) {
    int result = input << 30; // bug
    (void)result;
    return 0;
}
