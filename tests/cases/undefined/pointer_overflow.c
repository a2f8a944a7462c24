// An offset is applied to a null pointer.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: to null pointer
#ifdef FIXED
volatile int input = 1;
#else
volatile int input = 0;
#endif

int main(void) {
    char pair[2], *result = (input ? pair : 0) + 1; // bug
    (void)result;
    return 0;
}
