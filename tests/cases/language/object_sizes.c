// Object sizes that are known only at run time are exact where they are known at all, and a member's bounds do not
// outlive a cast that leaves the member.
// test: run
// flags: -O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3 -Wno-unused-result
#include "check.h"
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROOM(pointer) __builtin_dynamic_object_size(pointer, 0)
#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

struct link { struct link *next; };
struct item { int key; struct link link; char name[32]; };
struct counted { short count; struct { int spare; long values[] __attribute__((counted_by(count))); }; };
struct open { int length; char text[]; };
extern struct open later;

static char arena[256];
__attribute__((noinline, alloc_size(2, 3))) void *take(struct link by_value, int count, size_t size) { return arena; }

int main(void) {
    volatile int six = 6;
    int count = six;
    char *block = malloc(count), *zeros = calloc(count, 4), *own = take((struct link){0}, count, 3), local[10];
    CHECK(ROOM(block) == 6 && ROOM(zeros + count) == 18 && ROOM(own + 1) == 17 && ROOM(local + count) == 4);
    CHECK(ROOM(block + 7) == 0 && ROOM(block - 1) == 0 && __builtin_object_size(block, 0) == -1ul);
    char *either = six > 5 ? block + 1 : zeros, *fixed = take((struct link){0}, 2, 8), *carved = __builtin_alloca(count);
    CHECK(ROOM(either) == 5 && ROOM(either - 1) == 6 && __builtin_object_size(fixed, 0) == 16 && ROOM(carved) == 6);
    int left = 24;
    for (char *cursor = zeros; left; cursor += 4, left -= 4) {
        CHECK(ROOM(cursor) == left && six);
        memset(cursor, 1, left);
    }

    struct counted *counted = malloc(sizeof *counted + 100);
    counted->count = 3;
    CHECK(ROOM(counted->values) == 24 && ROOM(&counted->values[2]) == 8 && ROOM(&counted->values[count]) == 0);

    struct item item;
    snprintf(container_of(&item.link, struct item, link)->name, 32, "item %d", count);
    strcpy((char *)&item.link + sizeof item.link, "a name of some length");
    CHECK(__builtin_object_size(item.name, 1) == 32 && __builtin_object_size((char *)&item.link, 1) == 8);
    strcpy(later.text, "ab");
    free(block), free(zeros), free(counted);
    return 0;
}

struct open later = {2, "xy"};
