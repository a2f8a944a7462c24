// The frames that a `longjmp` abandons are retired at once, in every size. Those above it live on.
// test: report
// flags: -fsanitize=address
// report: stack-use-after-return
#include "../planted.h"
#include <setjmp.h>

static jmp_buf handler;
static char *volatile abandoned, *volatile outer;

#define LEVEL(size, next) static void level_##size(void) { char text[size] = "a"; abandoned = text; next; }
LEVEL(1, longjmp(handler, 1))
LEVEL(100, level_1())
LEVEL(3000, level_100())
LEVEL(60000, level_3000())

static int attempt(void) {
    if (!setjmp(handler)) level_60000();
    return *outer + EITHER(*abandoned, 0); // bug
}

int main(void) {
    char text[100] = {0};
    outer = text;
    // More than there are frames of the largest size, so none may leak.
    for (int round = 0; round < 100; round++) text[1] += attempt();
    return text[1];
}
