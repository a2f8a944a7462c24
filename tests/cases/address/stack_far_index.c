// An index lands beyond the redzones of a local array.
// test: report
// flags: -fsanitize=address
// report: stack-buffer-
#include "../planted.h"

int main(int argc, char **argv) {
    int results[4] = {0};
    results[EITHER(200, 2) + argc] = 1; // bug
    return results[argc];
}
