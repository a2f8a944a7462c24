// The run that is cleared ends in the middle of a member.
// test: report
// flags: -fsanitize=address,object-bounds
// report: intra-object-overflow
#include "../planted.h"
#include <string.h>

int main(int argc, char **argv) {
    struct { char name[8]; int rights, group; } user = {0};
    memset(user.name, 0, argc + EITHER(8, 11)); // bug
    return user.group;
}
