// A failed search gives -1, which indexes a table whose neighbours the optimizer removes.
// test: report
// flags: -fsanitize=address
// report: global-buffer-overflow
#include "../planted.h"
#include <stdio.h>

static int limits[3] = {10, 20, 30}, counts[4] = {1, 2, 3, 4};

static int find(int key) { return key > EITHER(5, 0) ? 0 : -1; }

int main(int argc, char **argv) {
    counts[argc] = limits[1];
    printf("%d\n", counts[find(argc)]); // bug
}
