// What libatomic loads is as initialized as the object.
// test: report
// flags: -fsanitize=memory -latomic -w
// report: use-of-uninitialized-value
#include "../planted.h"
#include <stdio.h>

int main(void) {
    _Atomic struct head { long top, version; } shared;
    EITHER(, shared = (struct head){1});
    struct head seen = shared;
    if (seen.version) puts("changed"); // bug
}
