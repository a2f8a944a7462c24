// A negative number silently becomes a size.
// test: report
// flags: -fsanitize=implicit-conversion
// report: changed the value to 4294967295
#include "../planted.h"

int main(int argc, char **argv) {
    unsigned size = argc - EITHER(2, 1); // bug
}
