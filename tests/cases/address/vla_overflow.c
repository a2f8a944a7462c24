// A write past a variable-length array.
// test: report
// flags: -fsanitize=address
// report: dynamic-stack-buffer-overflow
#include "../planted.h"

int main(int argc, char **argv) {
    for (int length = argc + 2; length < 9; length++) {
        int cells[length];
        cells[length - EITHER((length < 8), 1)] = 0; // bug
    }
}
