// A full member has no terminator, so printing it goes on into the next.
// test: report
// flags: -fsanitize=object-bounds
// report: intra-object-overflow
// report: READ of size 9
#include "../planted.h"
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    struct { char name[4], secret[8]; } account = {"", "1234"};
    strncpy(account.name, EITHER("anna", "ann"), sizeof account.name);
    printf("%d %s\n", argc, account.name); // bug
}
