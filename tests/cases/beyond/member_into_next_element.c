// The last member of an element has no room behind it.
// test: report
// flags: -fsanitize=address,object-bounds
// report: intra-object-overflow
#include "../planted.h"
#include <string.h>

int main(int argc, char **argv) {
    struct { int id; char name[8]; } users[2] = {0};
    strcpy(users[argc - 1].name, EITHER("long name", "name")); // bug
    return 0;
}
