// That a callee is found never to return must not cost its caller's redzones.
// test: report
// flags: -fsanitize=address
// report: dynamic-stack-buffer-overflow
#include "../planted.h"
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) static void serve(char *line, int size) {
    for (int i = 0; i < size + EITHER(1, 0); i++) line[i] = 'a'; // bug
    printf("%c\n", line[0]);
    exit(0);
}

int main(int argc, char **argv) {
    char line[15 + argc];
    serve(line, sizeof line);
}
