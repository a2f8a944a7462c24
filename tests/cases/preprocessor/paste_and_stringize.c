// Operands of # and ## stay unexpanded, and an empty macro delays a following call.
// test: run
#include <string.h>

#define RAW(...) #__VA_ARGS__
#define COOKED(...) RAW(__VA_ARGS__)
#define JOIN(a, b) a##b
#define LIMIT (4 + 4)
#define NOTHING
#define step_next() done
#define LATER(name) name NOTHING
#define POSTPONE(stem) LATER(stem##_next)()
#define CALL(f, ...) f(0 __VA_OPT__(,) __VA_ARGS__)

static int same_tokens(const char *got, const char *want) {
    for (; *got; got++)
        if (*got != ' ' && *got != *want++) return 0;
    return *want == 0;
}

int main(void) {
    int JOIN(LIMIT, ED) = 3, JOIN(UN, LIMIT) = 4;
    if (LIMITED + UNLIMIT != 7) return 1;
    if (strcmp(RAW(LIMIT), "LIMIT") || strcmp(COOKED(LIMIT), "(4 + 4)")) return 2;
    if (strcmp(RAW(  'q'   "\n" ), "'q' \"\\n\"")) return 3;
    if (JOIN(, 12) + JOIN(3, ) != 15) return 4;
    if (!same_tokens(RAW(POSTPONE( step)), "POSTPONE(step)")) return 5;
    if (!same_tokens(COOKED(POSTPONE( step)), "step_next()")) return 6;
    if (!same_tokens(COOKED(CALL(g, NOTHING) CALL(g, 1)), "g(0)g(0,1)")) return 7;
    return 0;
}
