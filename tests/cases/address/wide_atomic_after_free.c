// A 16-byte compare-and-swap works on freed memory.
// test: report
// flags: -fsanitize=address -mcx16
// report: heap-use-after-free
#include "../planted.h"
#include <stdlib.h>

int main(void) {
    __int128 *head = calloc(1, sizeof *head);
    EITHER(free(head), );
    __sync_val_compare_and_swap(head, 0, 1); // bug
    EITHER(, free(head));
}
