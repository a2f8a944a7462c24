// The unset byte is read inside a library call whose result is dropped.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"
#include <string.h>

int main(void) {
    char word[8];
    memcpy(word, "abc", EITHER(3, 4));
    size_t length = strlen(word); // bug
}
