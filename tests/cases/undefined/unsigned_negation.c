// An unsigned number is negated.
// test: report
// flags: -fsanitize=unsigned-integer-overflow
// report: negation of 1 cannot be represented
#include "../planted.h"

int main(int argc, char **argv) {
    unsigned count = argc - EITHER(0, 1);
    count = -count; // bug
}
