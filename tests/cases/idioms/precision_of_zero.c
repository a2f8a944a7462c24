// A precision of zero prints nothing of a string, which then needs neither a value nor an end.
// test: run
// flags: -fsanitize=thorough -fno-sanitize-recover=all
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments) {
    char unset[8], unended[2] = {'a', 'b'}, text[64];
    char *block = malloc(4);
    snprintf(text, sizeof text, "%.0s|%.s|%*.00s|%.*s|%.1s|%.10s|%s", unset, block, 2, unended, count - 1, unset, unended, "cd", "ef");
    printf("%.0s", block);
    free(block);
    return strcmp(text, "||  ||a|cd|ef");
}
