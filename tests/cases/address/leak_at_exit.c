// At exit(), a block that a local still holds is no leak, and one that it has let go of is.
// test: report
// flags: -fsanitize=address
// report: detected memory leaks
#include "../planted.h"
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int count = argc * 100, *table = malloc(count * sizeof *table); // bug
    long sum = 0;
    for (int i = 0; i < count; i++) table[i] = i;
    for (int i = 0; i < count; i++) sum += table[i];
    printf("%ld\n", sum);
    EITHER(table = NULL, );
    exit(0);
}
