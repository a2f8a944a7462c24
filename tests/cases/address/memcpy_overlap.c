// A copy whose ranges overlap.
// test: report
// flags: -fsanitize=address
// report: memcpy-param-overlap
#include "../planted.h"
#include <string.h>

int main(void) {
    char text[16] = "overlapping";
    EITHER(memcpy, memmove)(text + 2, text, 8); // bug
}
