// A member is reached through a null pointer.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: member access within null pointer
#ifdef FIXED
volatile int input = 1;
#else
volatile int input = 0;
#endif

int main(void) {
    struct box { int item; } box = {0}, *pointer = input ? &box : 0; int result = pointer->item; // bug
    (void)result;
    return 0;
}
