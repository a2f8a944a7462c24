// A float is divided by zero.
// test: report
// flags: -fsanitize=float-divide-by-zero
// report: division by zero
#include "../planted.h"

int main(int argc, char **argv) {
    double mean = 1.0 / (argc - EITHER(1, 0)); // bug
}
