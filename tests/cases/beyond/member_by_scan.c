// A scanned word runs on into the next member.
// test: report
// flags: -fsanitize=address,object-bounds
// report: intra-object-overflow
#include "../planted.h"
#include <stdio.h>

int main(void) {
    struct { char name[8]; int rights; } user = {0};
    sscanf(EITHER("1 administer", "1 guest"), "%*d %s", user.name); // bug
    return 0;
}
