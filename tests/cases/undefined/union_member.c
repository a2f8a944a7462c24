// An array that is not the last member of its union has its bounds.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: index 3 out of bounds
#include "../planted.h"

union value { int small[3]; int open[1]; int large[8]; };

int main(int argc, char **argv) {
    union value value = {.large = {0}};
    int allowed = value.open[argc + 2];
    return allowed + value.small[argc + EITHER(2, 1)]; // bug
}
