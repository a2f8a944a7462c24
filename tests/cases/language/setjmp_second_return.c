// After longjmp, the expression around setjmp and unchanged locals still hold their values.
// test: run
#include <setjmp.h>

static jmp_buf resume;
static volatile int attempts, seed = 11;

static void retry(void) {
    volatile char scratch[256];
    for (int i = 0; i < 256; i++) scratch[i] = 0x5a;
    longjmp(resume, ++attempts + scratch[9] - 0x5a);
}

int main(void) {
    int kept = seed * 3;
    if (3 > setjmp(resume)) {
        if (attempts > 10) return 1;
        retry();
    }
    if (attempts != 3) return 2;
    return kept == 33 ? 0 : 3;
}
