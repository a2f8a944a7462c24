// The same between two arrays of one frame.
// test: report
// flags: -fsanitize=object-bounds
// report: stack-buffer-overflow
// report: of 'left', which has 16 bytes
#include "../planted.h"
static int get(const int *numbers, long index) { return numbers[index]; } // bug

int main(void) {
    int left[4] = {0}, right[4] = {0};
    volatile long index = EITHER(((long)right - (long)left) / 4, 3);
    return get(left, index);
}
