// The average of no values is computed, and then not used.
// test: report
// flags: -fsanitize=address
// report: FPE
#include "../planted.h"

int main(int argc, char **argv) {
    int average = 100 / (argc - EITHER(1, 0)); // bug
    (void)average;
}
