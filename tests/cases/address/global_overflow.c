// A read past a global array.
// test: report
// flags: -fsanitize=address
// report: global-buffer-overflow
// report: 'table'
#include "../planted.h"

int table[10];

int main(int argc, char **argv) { return table[EITHER(9, 8) + argc]; } // bug
