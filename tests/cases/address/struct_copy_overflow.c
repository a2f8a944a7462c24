// A struct is assigned from past the end of its array.
// test: report
// flags: -fsanitize=address
// report: heap-buffer-overflow
#include "../planted.h"
#include <stdlib.h>

struct item { long id, weight, price; };

int main(int argc, char **argv) {
    struct item *items = calloc(2, sizeof *items);
    struct item last = items[EITHER(1, 0) + argc]; // bug
    free(items);
    return last.id;
}
