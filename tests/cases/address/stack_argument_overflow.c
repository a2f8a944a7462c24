// A struct passed by value is overrun in its callee.
// test: report
// flags: -fsanitize=address
// report: stack-buffer-overflow
#include "../planted.h"

struct row { long cells[4]; };

static long pick(struct row row, int index) { return row.cells[index]; } // bug

int main(int argc, char **argv) { return pick((struct row){{0}}, EITHER(3, 2) + argc); }
