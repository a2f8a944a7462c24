// A function that promises a pointer returns none, to a caller that ignores it.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: null pointer returned from function
#include "../planted.h"

__attribute__((returns_nonnull)) static char *find(char *text) {
    return *text ? text : 0; // bug
}

int main(void) { find(EITHER("", "text")); }
