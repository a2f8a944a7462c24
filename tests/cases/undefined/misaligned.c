// A load through a misaligned pointer.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: misaligned address
#ifdef FIXED
volatile int input = 4;
#else
volatile int input = 1;
#endif

int main(void) {
    int pair[2] = {0}, result = *(int *)((char *)pair + input); // bug
    (void)result;
    return 0;
}
