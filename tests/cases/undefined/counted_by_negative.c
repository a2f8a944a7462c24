// A negative count allows no index.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: index 0 out of bounds
#include "../planted.h"

struct list { int count; int cells[] __attribute__((counted_by(count))); };
static struct list list = {EITHER(-1, 1), {0}};

int main(void) {
    return list.cells[0]; // bug
}
