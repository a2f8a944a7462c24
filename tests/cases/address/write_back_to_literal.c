// A character of a string literal is written back unchanged.
// test: report
// flags: -fsanitize=address
// report: SEGV
#include "../planted.h"

__attribute__((noinline)) void normalize(char *text) {
    char letter = text[1];
    text[1] = letter; // bug
}

int main(void) { normalize(EITHER("abc", (char[]){"abc"})); }
