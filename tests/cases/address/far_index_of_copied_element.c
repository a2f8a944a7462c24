// A copy starts far beyond its array, in a neighbour.
// test: report
// flags: -fsanitize=address
// report: stack-buffer-overflow
#include "../planted.h"
struct record { long fields[4]; };
volatile long sink;

int main(int argc, char **argv) {
    struct record table[2] = {0};
    struct record chosen = table[EITHER(9, 0) + argc]; // bug
    sink = chosen.fields[0];
}
