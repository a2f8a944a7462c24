// `<=` in a fill loop writes past a local array that could live in registers.
// test: report
// flags: -fsanitize=address
// report: stack-buffer-overflow
// report: 'a' (line
#include "../planted.h"
#include <stdio.h>

int main(int argc, char **argv) {
    int a[4];
    for (int i = 0; i EITHER(<=, <) 4; i++) a[i] = argc + i; // bug
    printf("%d\n", a[0] + a[3]);
}
