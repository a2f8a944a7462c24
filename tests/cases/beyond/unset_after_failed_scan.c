// `sscanf` sets only as many as it says.
// test: report
// flags: -fsanitize=address,memory
// report: use-of-uninitialized-value
// report: allocation of 'height'
#include "../planted.h"
#include <stdio.h>

int main(void) {
    int width, height;
    sscanf(EITHER("3 by 4", "3 4"), "%d %d", &width, &height);
    if (width != 3) return 1;
    if (height != 4) return 1; // bug
}
