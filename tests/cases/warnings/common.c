// The warnings of -Wall and -Wextra fire on mistakes, and not on their correct twins.
// test: diagnostics
// flags: -Wall -Wextra -Wshadow -Wimplicit-fallthrough
#include <stdio.h>
#include <stdlib.h>

enum color { RED, GREEN };
static int forgotten(void) { return 0; } // warning: unused function
__attribute__((deprecated, warn_unused_result)) int old(void);

int covered(enum color color) {
    switch (color) {
    case RED: return 1;
    case GREEN: abort();
    }
}

int partial(enum color color, int spare) { // warning: unused parameter 'spare'
    switch (color) { // warning: 'GREEN' not handled
    case RED: return 1;
    }
} // warning: does not return a value

void mistakes(int number, unsigned size, const char *text) {
    int idle; // warning: unused variable 'idle'
    int written; // warning: set but not used
    written = 1;
    int never_set, array[2] = {0};
    number += never_set; // warning: uninitialized when used here
    char *mutable = text; // warning: discards qualifiers
    if (number = 2) number++; // warning: without parentheses
    array[3] = 1; // warning: outside the array
    number += 1 << 40; // warning: shift count >= width
    if ((number = 2) && number < size) { // warning: different signs
        int size = number; // warning: shadows
        size == 1; // warning: comparison result unused
    }
    printf("%d %s %lu %.*f\n", number, mutable, sizeof number, 2, 1.0);
    printf("%s\n", number); // warning: does not suit
    scanf("%d %*s %3[]a-z] %hhd %lf", &number, mutable, mutable, &(double){0});
    scanf("%ld", &number); // warning: does not suit
    printf("%s", &number); // warning: does not suit
    array[2] = 1; // warning: outside the array
    number = &array[2] - array;
    number = 3 << 31; // warning: needs more bits
    number = -1 << 2; // warning: shifting a negative
    number = number & 1 | 2; // warning: '&' binds more tightly
    number = number && size || *text; // warning: '&&' binds more tightly
    printf(text); // warning: not a string literal
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    old(); // warning: ignoring return value
#pragma GCC diagnostic pop
    (void)old(); // warning: 'old' is deprecated
    switch (number) {
    case 0:
    case 1: number++; __attribute__((fallthrough));
    case 2: number++;
    default: break; // warning: unannotated fall-through
    }
}

struct packet { char head[2], tail[1]; };

int members(struct packet *packet, int ignored) { // warning: parameter is set but not used
    ignored = packet->tail[9];
    return packet->head[2]; // warning: outside the array
}
