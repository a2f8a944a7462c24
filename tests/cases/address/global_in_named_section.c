// A read goes past a global in a section that no program can walk.
// test: report
// flags: -fsanitize=address
// report: global-buffer-overflow
#include "../planted.h"

__attribute__((section(".fast_data"))) int table[4] = {1};

int main(int argc, char **argv) { return table[EITHER(3, 2) + argc] == 7; } // bug
