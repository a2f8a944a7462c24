// A read past a string literal.
// test: report
// flags: -fsanitize=address
// report: global-buffer-overflow
#include "../planted.h"

int main(int argc, char **argv) {
    const char *word = "four";
    return word[EITHER(4, 3) + argc]; // bug
}
