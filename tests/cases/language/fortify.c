// The C library's fortified functions learn the sizes of objects, and let correct calls through.
// test: run
// flags: -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -w
#include "check.h"
#include <stdio.h>
#include <string.h>

struct message { int length; char text[]; };
struct record { char name[8]; int number; char tail[1]; };

int main(void) {
    struct record record, *volatile unknown = &record;
    CHECK(__builtin_object_size(record.name + 2, 0) == 14 && __builtin_object_size(record.name + 2, 1) == 6);
    CHECK(__builtin_object_size(unknown->name, 1) == 8 && __builtin_object_size(unknown->tail, 1) == (size_t)-1);
    CHECK(__builtin_object_size(unknown, 2) == 0 && __builtin_object_size(record.name + 9, 1) == 0);
    strcpy(record.name, "seven!!");
    memcpy(unknown->tail, record.name, 1);
    CHECK(record.tail[0] == 's');

    // A flexible array runs on into whatever holds its struct.
    union { struct message head; char room[40]; } overlaid;
    struct { struct message head; char room[36]; } followed;
    CHECK(__builtin_object_size(overlaid.head.text, 1) == 36 && __builtin_object_size(followed.head.text, 1) == 36);
    CHECK(sprintf(overlaid.head.text, "%s", "hello") == 5 && snprintf(followed.head.text, 36, "%d", 12) == 2);
    struct { char head[8], body[40]; } framed;
    CHECK(snprintf(framed.body - sizeof framed.head, 8, "%d", 1) == 1 && framed.head[0] == '1');
    CHECK(snprintf(0, 0, "%d", 123) == 3);
    return 0;
}
