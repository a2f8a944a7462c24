// What counts is what `snprintf` writes, and not the room that it is promised.
// test: report
// flags: -fsanitize=object-bounds -D_FORTIFY_SOURCE=0
// report: intra-object-overflow
// report: WRITE of size 5
#include "../planted.h"
#include <stdio.h>

static struct { char code[4]; int price; char note[40]; } item;

int main(int argc, char **argv) {
    snprintf(item.code, 20 + argc, "%d", argc + EITHER(999, 99)); // bug
    return item.price;
}
