// Only a literal null that points to characters may have a number added to it.
// test: report
// flags: -w -fsanitize=undefined -fno-sanitize-recover=all
// report: applying non-zero offset 1 to null pointer
#include "../planted.h"

int main(int argc, char **argv) {
    return !((EITHER(void, char) *)0 + argc); // bug
}
