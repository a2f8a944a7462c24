// The C library's fortified functions learn the sizes of objects, and let correct calls through.
// test: run
// flags: -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -w
#include "check.h"
#include <string.h>

struct record { char name[8]; int number; char tail[1]; };

int main(void) {
    struct record record, *volatile unknown = &record;
    CHECK(__builtin_object_size(record.name + 2, 0) == 14 && __builtin_object_size(record.name + 2, 1) == 6);
    CHECK(__builtin_object_size(unknown->name, 1) == 8 && __builtin_object_size(unknown->tail, 1) == (size_t)-1);
    CHECK(__builtin_object_size(unknown, 2) == 0 && __builtin_object_size(record.name + 9, 1) == 0);
    strcpy(record.name, "seven!!");
    memcpy(unknown->tail, record.name, 1);
    CHECK(record.tail[0] == 's');
    return 0;
}
