// A definition without a prototype takes promoted arguments.
// test: report
// flags: -w -fsanitize=undefined -fno-sanitize-recover=all
// report: through pointer to incorrect function type
#include "../planted.h"

static int first(letter, weight) char letter; float weight; { return letter; }

int main(void) {
    int (*call)(int, EITHER(float, double)) = (void *)first;
    return call(0, 0); // bug
}
