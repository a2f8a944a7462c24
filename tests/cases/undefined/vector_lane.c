// A subscript goes past the last lane of a vector.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: index 4 out of bounds
#include "../planted.h"

typedef int Lanes __attribute__((vector_size(16)));

int main(int argc, char **argv) {
    Lanes pair[2] = {0};
    return pair[0][argc + EITHER(3, 2)]; // bug
}
