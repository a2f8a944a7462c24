// GCC's runtime serves where compiler-rt is not installed.
// test: report
// flags: -fsanitize=address -fsanitize-runtime=gcc
// report: stack-buffer-overflow
#include "../planted.h"

int limit = EITHER(301, 300);

int main(void) {
    for (int round = 0; round < 2; round++) {
        int cells[300];
        for (int i = 0; i < limit; i++) cells[i] = i; // bug
    }
}
