// A constant zero is added to a null pointer. Adding to a literal null only makes a pointer of a number.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: applying zero offset to null pointer
#include "../planted.h"

int main(int argc, char **argv) {
    char *number = (char *)0 + argc;
    char *body = argv[EITHER(argc, 0)] + 0; // bug
    return body == number;
}
