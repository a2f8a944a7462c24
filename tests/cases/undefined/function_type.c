// A function is called through a pointer of another type, which the optimizer can see through.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: through pointer to incorrect function type
#include "../planted.h"

static long twice(long number) { return 2 * number; }

int main(void) {
    EITHER(int, long) (*call)(long) = (void *)twice;
    return call(0); // bug
}
