// A constant string does not fit.
// test: report
// flags: -fsanitize=address
// report: stack-buffer-overflow
#include "../planted.h"
#include <string.h>

int main(void) {
    char word[EITHER(20, 21)];
    strcpy(word, "exactly twenty bytes"); // bug
}
