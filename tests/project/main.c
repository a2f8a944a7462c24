// Prints 42. With an argument, it reads past an array.
#include "scale.h"
#include "sum.h"
#ifndef STDIO_IS_PRECOMPILED
#include <stdio.h>
#endif

int main(int count, char **arguments) {
    int numbers[] = {1, 2, 3};
    (void)arguments;
    factor = 7;
    printf("%d\n", scale(sum(numbers, 2 + (size_t)count)));
    return 0;
}
