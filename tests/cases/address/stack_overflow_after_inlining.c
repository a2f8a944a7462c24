// A constant index is out of bounds only once the callee is inlined.
// test: report
// flags: -fsanitize=address
// report: stack-buffer-overflow
#include "../planted.h"

static void set(char *bytes, int index) { bytes[index] = 1; } // bug

int main(void) {
    char name[5];
    set(name, EITHER(5, 4));
}
