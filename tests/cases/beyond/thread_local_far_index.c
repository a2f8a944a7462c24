// An index is held to a thread-local array, however far off it is.
// test: report
// flags: -fsanitize=address
// report: global-buffer-overflow
#include "../planted.h"
static _Thread_local int counts[4], others[100];

int main(int argc, char **argv) {
    others[argc]++;
    return counts[argc * EITHER(40, 3)]; // bug
}
